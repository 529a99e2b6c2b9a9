"""Numbers as MLIR prints them, digit for digit, so that CHECK lines written for it match."""

from __future__ import annotations

import math
from array import array

from tosa_lite.numerics.elements import F64, Element
from tosa_lite.numerics.encoding import pack, unpack

_SHORT_DIGITS = 6
_FULL_DIGITS = {"f32": 9, "f64": 17}  # six digits tell all values of the narrower types apart
_MAX_PADDING_ZEROS = 3
_MAX_PLACES_OF_SHORT = 10  # 2**-9 already has seven significant digits


def literals(raw: bytes, element: Element) -> list[str]:
    values = unpack(raw, element)
    if element.kind == "bool":
        return ["true" if value else "false" for value in values]
    if not element.is_float:
        return list(map(str, values))
    width = element.byte_width
    return [
        _decimal(value, element) or _hexadecimal(raw[n * width : (n + 1) * width])
        for n, value in enumerate(values)
    ]


def float_literal(value: float, element: Element) -> str:
    return _decimal(value, element) or _hexadecimal(pack([value], element))


def _hexadecimal(raw: bytes) -> str:
    return f"0x{int.from_bytes(raw, 'little'):X}"


def _decimal(value: float, element: Element) -> str | None:
    """Six digits if they read back right, else all digits if that text has a point."""
    if not math.isfinite(value):
        return None
    numerator, denominator = abs(value).as_integer_ratio()
    places = denominator.bit_length() - 1
    if places < _MAX_PLACES_OF_SHORT and float(short := f"{value:.5e}") == value:
        return short.replace("e", "0e")
    sign = "-" if value < 0 else ""
    exact = numerator * 5**places  # value = exact / 10**places
    digits, exponent = _leading_digits(exact, -places, _SHORT_DIGITS)
    count = _FULL_DIGITS.get(element.name)
    if count is not None:
        read_back = float(f"{sign}{digits}e{exponent}")
        if (read_back if element is F64 else array("f", (read_back,))[0]) != value:
            full = _plain_or_scientific(exact, -places, count)
            return sign + full if "." in full else None
    return f"{sign}{digits[0]}.{digits[1:]:0<6}e{exponent + len(digits) - 1:+03}"


def _leading_digits(number: int, exponent: int, count: int) -> tuple[str, int]:
    # LLVM cuts the number to a bit budget before it rounds, which sometimes rounds down.
    excess = (number.bit_length() - (count * 196 + 58) // 59) * 59 // 196
    if excess > 0:
        number, exponent = number // 10**excess, exponent + excess
    excess = len(str(number)) - count
    if excess > 0:
        number, exponent = (number // 10 ** (excess - 1) + 5) // 10, exponent + excess
    text = str(number)
    digits = text.rstrip("0")
    return digits, exponent + len(text) - len(digits)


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
