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
    magnitude = abs(value)
    numerator, denominator = magnitude.as_integer_ratio()
    places = denominator.bit_length() - 1
    if places < _MAX_PLACES_OF_SHORT and float(short := f"{value:.5e}") == value:
        return short.replace("e", "0e")
    sign = "-" if value < 0 else ""
    exact = numerator * _power_of_five(places)  # value = exact / 10**places
    digits, exponent = _leading_digits(exact, -places, _SHORT_DIGITS)
    count = _FULL_DIGITS.get(element.name)
    if count is not None:
        read_back = float(f"{digits}e{exponent}")
        if (read_back if element is F64 else array("f", (read_back,))[0]) != magnitude:
            full = _plain_or_scientific(exact, -places, count)
            return sign + full if "." in full else None
    return f"{sign}{digits[0]}.{digits[1:]:0<6}e{exponent + len(digits) - 1:+03}"


@cache
def _power_of_five(exponent: int) -> int:
    return 5**exponent


@cache
def _cut(bits: int, count: int) -> tuple[int, int]:
    """How many digits LLVM cuts off a number before it rounds to `count`, and 10 to that power.

    It goes by the number's bits, and so sometimes leaves no digit to round by.
    """
    budget = math.ceil(count * _LLVM_BITS / _LLVM_DIGITS)
    digits = max((bits - budget) * _LLVM_DIGITS // _LLVM_BITS, 0)
    return digits, 10**digits


def _leading_digits(number: int, exponent: int, count: int) -> tuple[str, int]:
    cut, divisor = _cut(number.bit_length(), count)
    number //= divisor
    text = str(number)
    if (excess := len(text) - count) > 0:
        text = str((number // 10 ** (excess - 1) + 5) // 10)  # half up
        cut += excess
    digits = text.rstrip("0")
    return digits, exponent + cut + len(text) - len(digits)


def _plain_or_scientific(number: int, exponent: int, count: int) -> str:
    digits, exponent = _leading_digits(number, exponent, count)
    whole_digits = exponent + len(digits)
    if exponent >= 0:
        if exponent <= _MAX_PADDING_ZEROS and whole_digits <= count:
            return digits + "0" * exponent
    elif whole_digits > 0:
        return f"{digits[:whole_digits]}.{digits[whole_digits:]}"
    elif 1 - whole_digits <= _MAX_PADDING_ZEROS:
        return f"0.{'0' * -whole_digits}{digits}"
    return f"{digits[0]}.{digits[1:] or '0'}E{whole_digits - 1:+}"
