"""From a file's bytes to the text that the reader sees."""

from __future__ import annotations

import codecs
import re
from binascii import unhexlify
from collections.abc import Iterator

from tosa_lite.ir.diagnostics import Diagnostic, ParseError
from tosa_lite.ir.locations import Origin, Source

_WIDE_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    b"ML\xefR": "is MLIR bytecode; turn it into text with the mlir-opt that wrote it",
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    b"PK\x03\x04": "is a zip archive, not a program",
}
_LFS_POINTER = b"version https://git-lfs"
_RARE_LINE_BREAKS = tuple(c.encode() for c in "\x85\u2028\u2029\f\v")
_SPLIT_MARKER = rb"(?m)^[ \t]*// -----(?!-).*\n?"
_HEX_STRING = re.compile(rb'"0x[0-9a-fA-F]{1024}')
_CHECKED_AT_ONCE = 1 << 18


def _refuse(name: str, reason: str) -> ParseError:
    return ParseError(Diagnostic("error", f"the file {reason}", Origin(Source(name))))


def check_not_a_pointer(data: bytes, name: str) -> None:
    if data.startswith((_LFS_POINTER, codecs.BOM_UTF8 + _LFS_POINTER)):
        raise _refuse(name, "is a Git LFS pointer, not the model; fetch it with 'git lfs pull'")


def as_utf8(data: bytes, name: str) -> bytes:
    """Text in any Unicode encoding and with any line breaks, as UTF-8 with line feeds."""
    for magic, reason in _NOT_TEXT.items():
        if data.startswith(magic):
            raise _refuse(name, reason)
    encoding = next((encoding for mark, encoding in _WIDE_ENCODINGS if data.startswith(mark)), None)
    if encoding is None and re.match(rb"(?:[^\0]\0){4}|(?:\0[^\0]){4}", data):
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    if encoding is not None:
        try:
            data = data.decode(encoding).encode()
        except UnicodeError:
            raise _refuse(name, f"is not valid {encoding.upper()}; save it as UTF-8") from None
    check_not_a_pointer(data, name)
    if b"\0" in data:
        raise _refuse(name, "holds NUL bytes, so it is not MLIR text")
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
    kept = searched = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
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
