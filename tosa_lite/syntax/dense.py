"""The inside of `dense<...>` and `array<...>`, read a list at a time. All raise ValueError."""

from __future__ import annotations

import re
from binascii import unhexlify
from collections.abc import Sequence

from tosa_lite.ir.constants import Constant, HexText
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.encoding import pack
from tosa_lite.syntax.scanner import INTEGER, parse_integer

_SPACES = b" \t\n\f\v"
_DECIMAL = b"0123456789+-.eE,[]" + _SPACES
_ALL_BUT_PUNCTUATION = bytes(set(range(256)) - set(b"[],"))
_BRACKETS_TO_SPACES = bytes.maketrans(b"[]", b"  ")
_FLOAT = r"[-+]?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?"
_TRUTH = {"true": 1, "false": 0, "1": 1, "0": 0, "-1": 1}
_WORDS_AT_ONCE = 1 << 20  # bytes of a long list that are split into words together


def constant_from_list(body: str, tensor: Tensor) -> Constant:
    """A nested list, one value for all elements, or nothing for none."""
    data = _plain(body)
    punctuation = data.translate(None, _ALL_BUT_PUNCTUATION)
    if not punctuation:
        if data.strip():
            raw = _elements(data, tensor.element)
            return Constant(tensor, raw if tensor.size else b"")
        if tensor.size:
            raise ValueError(f"expected {tensor.size} elements for {tensor}, but found none")
    elif not _is_laid_out(data, punctuation, tensor.dims):
        raise ValueError(f"the elements are not nested and counted as {tensor} requires")
    elif tensor.size:
        return Constant(tensor, _elements(data.translate(_BRACKETS_TO_SPACES), tensor.element))
    return Constant(tensor, b"")


def bytes_from_list(body: str, element: Element) -> bytes:
    """Values with commas between them."""
    return _elements(_plain(body), element)


def constant_from_hex(digits: HexText, tensor: Tensor) -> Constant:
    element, count = tensor.element, len(digits) // 2
    if element.kind == "bool" and count != tensor.size:
        return Constant(tensor, _unpacked_bits(unhexlify(digits), tensor.size))
    if count not in (element.byte_width, tensor.byte_size):
        raise ValueError(f"{tensor} takes {tensor.byte_size} bytes, but the hex string has {count}")
    if not tensor.size:
        return Constant(tensor, b"")
    if count == element.byte_width or isinstance(digits, bytes):
        return Constant(tensor, unhexlify(digits))
    return Constant(tensor, digits=digits)


def _unpacked_bits(raw: bytes, size: int) -> bytes:
    """Up to LLVM 21, i1 is written eight to a byte."""
    if raw in (b"\x00", b"\x01", b"\xff"):
        return bytes([raw[0] & 1])
    if len(raw) != (size + 7) // 8:
        raise ValueError(f"{size} truth values cannot be read from {len(raw)} bytes")
    bits = f"{int.from_bytes(raw, 'little'):0{size}b}".encode()[::-1][:size]
    return bits.translate(bytes.maketrans(b"01", b"\x00\x01"))


def _plain(body: str) -> bytes:
    if "/" in body or not body.isascii():
        body = re.sub(r"//[^\n]*|[\s\ufeff]", " ", body)
    return body.encode("ascii", "replace")


def _is_laid_out(data: bytes, punctuation: bytes, shape: Shape) -> bool:
    """Compares the brackets and commas with those that the shape calls for."""
    expected = b""
    for size in reversed(shape):
        if size * (len(expected) + 1) > len(punctuation):
            return False
        expected = b"[" + ((expected + b",") * size)[:-1] + b"]"
    if punctuation != expected:
        return False
    if 0 in shape:
        return data.translate(None, _SPACES) == expected
    rank = expected.count(b"[")
    if rank == len(shape) and data.startswith(b"[" * rank) and data.endswith(b"]" * rank):
        return True
    # No value may stand before an opening bracket or after a closing one.
    tight = b"," + data.translate(None, _SPACES) + b","
    return not (re.search(rb"\[(?<![,\[]\[)", tight) or re.search(rb"\][^,\]]", tight))


def _elements(data: bytes, element: Element) -> bytes:
    if len(data) <= _WORDS_AT_ONCE:
        return _words(data, element)
    parts, start = [], 0
    while (end := data.find(b",", start + _WORDS_AT_ONCE)) >= 0:
        parts.append(_words(data[start:end], element))
        start = end + 1
    return b"".join([*parts, _words(data[start:], element)])


def _words(data: bytes, element: Element) -> bytes:
    words = data.split(b",")
    if element.kind != "bool" and not data.translate(None, _DECIMAL):
        try:
            values = list(map(float if element.is_float else int, words))
        except ValueError:
            pass  # the slow way names the word
        else:
            return pack(values, element) if element.is_float else _pack_integers(values, element)
    return b"".join(scalar_bytes(word.decode().strip(), element) for word in words)


def scalar_bytes(word: str, element: Element) -> bytes:
    """One literal. For a float, hex digits are its bits."""
    if element.kind == "bool" and word in _TRUTH:
        return bytes([_TRUTH[word]])
    if element.is_float and re.fullmatch(_FLOAT, word):
        return pack([float(word)], element)
    if element.kind != "bool" and re.fullmatch(INTEGER, word):
        value = parse_integer(word)
        if not element.is_float:
            return _pack_integers([value], element)
        if word[0] != "-" and value < 1 << element.bits:
            return value.to_bytes(element.byte_width, "little")
    raise ValueError(f"'{word[:40]}' is not a value of {element}")


def _pack_integers(values: Sequence[float], element: Element) -> bytes:
    signless = element.name[0] == "i" and element.name != "index"  # takes 255 for -1, as in MLIR
    highest = (1 << element.bits) - 1 if signless else element.highest
    for value in (min(values), max(values)):
        if not element.lowest <= value <= highest:
            raise ValueError(f"{str(value)[:40]} is out of range for {element}")
    return pack(values, element)
