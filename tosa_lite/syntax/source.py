"""From a file's bytes to the text that the reader sees."""

from __future__ import annotations

import re
from binascii import unhexlify
from collections.abc import Iterator
from json import detect_encoding

from tosa_lite.ir.diagnostics import Diagnostic, ParseError
from tosa_lite.ir.locations import Origin, Source

_RARE_LINE_BREAKS = tuple(c.encode() for c in "\x85\u2028\u2029\f\v")
_SPLIT_MARKER = rb"(?m)^[ \t]*// -----(?!-).*\n?"
_HEX_STRING = re.compile(rb'"0x[0-9a-fA-F]{1024}')
_CHECKED_AT_ONCE = 1 << 18
_OPENING_BYTES = 4096
_FORMATS = "MLIR text, an ONNX model or a .tosa file"


def refusal(name: str, reason: str) -> ParseError:
    """`reason` continues the sentence "the file ..."."""
    return ParseError(Diagnostic("error", f"the file {reason}", Origin(Source(name))))


def opening_text(data: bytes) -> str:
    """The start of a file as text, from which to tell what it holds."""
    return data[:_OPENING_BYTES].decode(detect_encoding(data), "replace")


def as_utf8(data: bytes, name: str, expected: str = _FORMATS) -> bytes:
    """Text in any Unicode encoding and with any line breaks, as UTF-8 with line feeds."""
    encoding = detect_encoding(data)
    if encoding != "utf-8":
        try:
            data = data.decode(encoding, "surrogateescape").encode("utf-8", "surrogateescape")
        except UnicodeError:
            raise refusal(
                name, f"is not valid {encoding.upper()} text; expected {expected}"
            ) from None
    if b"\0" in data:
        raise refusal(name, f"holds NUL bytes, so it is not text; expected {expected}")
    if b"\r" in data:
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    if data.find(b"\n", 0, -1) < 0:  # elsewhere these are white space, or part of a comment
        for line_break in _RARE_LINE_BREAKS:
            data = data.replace(line_break, b"\n")
    return data


def split(data: bytes, name: str) -> Iterator[Source]:
    """The parts between `// -----` lines, which keep their line numbers."""
    line = 1
    for part in re.split(_SPLIT_MARKER, data):
        yield source_of(part, name, line)
        line += part.count(b"\n") + 1


def source_of(data: bytes, name: str, first_line: int = 1) -> Source:
    """Weights in hex are checked and cut out here, and are never decoded unless they are used."""
    source = Source(name, first_line=first_line)
    view, pieces, length = memoryview(data), [], 0
    kept = searched = 0
    while match := _HEX_STRING.search(data, searched):
        start, end = match.start() + len('"0x'), data.find(b'"', match.end())
        if end < 0:
            break
        if _is_hex(view[start:end]):
            pieces.append(str(view[kept:start], "utf-8", "surrogateescape"))
            length += len(pieces[-1])
            source.blobs[length] = view[start:end]
            kept = end
        searched = end
    source.text = "".join([*pieces, str(view[kept:], "utf-8", "surrogateescape")])
    return source


def _is_hex(digits: memoryview) -> bool:
    try:
        for start in range(0, len(digits), _CHECKED_AT_ONCE):
            unhexlify(digits[start : start + _CHECKED_AT_ONCE])
    except ValueError:
        return False
    return True
