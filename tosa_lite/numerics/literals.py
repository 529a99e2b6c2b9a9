"""Numbers as MLIR prints them, digit for digit, so that CHECK lines written for it match."""

from __future__ import annotations

import math
from array import array
from functools import cache

from tosa_lite.numerics.elements import F64, Element
from tosa_lite.numerics.encoding import pack, unpack

_SHORT_DIGITS = 6
_FULL_DIGITS = {"f32": 9, "f64": 17}  # six digits tell all values of the narrower types apart
_LLVM_BITS, _LLVM_DIGITS = 196, 59  # its fraction for the bits in a decimal digit
_MAX_PADDING_ZEROS = 3
_MAX_PLACES_OF_SHORT = 10  # 2**-9 already has seven significant digits


def literals(raw: bytes, element: Element) -> list[str]:
    values = unpack(raw, element)
    if element.kind == "bool":
        return ["true" if value else "false" for value in values]
    if not element.is_float:
        return list(map(str, values))
    texts = []
    for index, value in enumerate(values):
        text = _decimal(value, element)
        if text is None:
            start = index * element.byte_width
            text = _hexadecimal(raw[start : start + element.byte_width])
        texts.append(text)
    return texts


def float_literal(value: float, element: Element) -> str:
    return _decimal(value, element) or _hexadecimal(pack([value], element))


def _hexadecimal(raw: bytes) -> str:
    return f"0x{int.from_bytes(raw, 'little'):X}"


def _decimal(value: float, element: Element) -> str | None:
    """Six digits if they read back right, else all digits if that text has a point."""
    if not math.isfinite(value):
        return None
    sign, magnitude = ("-", -value) if value < 0 else ("", value)
    numerator, denominator = magnitude.as_integer_ratio()
    places = denominator.bit_length() - 1
    if places < _MAX_PLACES_OF_SHORT and float(short := f"{value:.5e}") == value:
        return short.replace("e", "0e")
    exact = numerator * _power_of_five(places)  # magnitude = exact / 10**places
    all_digits, bits = str(exact), exact.bit_length()
    digits, point = _rounded(all_digits, bits, places, _SHORT_DIGITS)
    count = _FULL_DIGITS.get(element.name)
    if count is not None:
        read_back = float(f"0.{digits}e{point}")
        if (read_back if element is F64 else array("f", (read_back,))[0]) != magnitude:
            full = _plain_or_scientific(*_rounded(all_digits, bits, places, count), count)
            return sign + full if "." in full else None
    return f"{sign}{digits[0]}.{digits[1:].ljust(_SHORT_DIGITS, '0')}{_exponent(point - 1)}"


@cache
def _power_of_five(exponent: int) -> int:
    return 5**exponent


@cache
def _exponent(power: int) -> str:
    return f"e{power:+03}"


@cache
def _digits_cut(bits: int, count: int) -> int:
    """LLVM cuts a number to a bit budget before it rounds, which may leave no digit to round by."""
    budget = math.ceil(count * _LLVM_BITS / _LLVM_DIGITS)
    return max((bits - budget) * _LLVM_DIGITS // _LLVM_BITS, 0)


def _rounded(all_digits: str, bits: int, places: int, count: int) -> tuple[str, int]:
    """At most `count` digits d, and the p with which 0.d * 10**p is near the number."""
    digits, length = all_digits[:count], len(all_digits)
    if length - _digits_cut(bits, count) > count and all_digits[count] >= "5":
        digits = str(int(digits) + 1)
        length += len(digits) - count  # 999999 has become 1000000
    return digits.rstrip("0"), length - places


def _plain_or_scientific(digits: str, point: int, count: int) -> str:
    if point >= len(digits):
        if point - len(digits) <= _MAX_PADDING_ZEROS and point <= count:
            return digits.ljust(point, "0")
    elif point > 0:
        return f"{digits[:point]}.{digits[point:]}"
    elif 1 - point <= _MAX_PADDING_ZEROS:
        return f"0.{'0' * -point}{digits}"
    return f"{digits[0]}.{digits[1:] or '0'}E{point - 1:+}"
