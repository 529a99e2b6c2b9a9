"""MLIR's string literals and names. Whatever a user's text holds, it stays inside its quotes."""

import re
from collections.abc import Iterable

_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]")
_ESCAPE = re.compile(rb"\\(?:([0-9a-fA-F]{2})|(.))", re.DOTALL)
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)


def _escape(match: re.Match[str]) -> str:
    if match[0] == "\\":
        return "\\\\"
    return "".join(f"\\{byte:02X}" for byte in match[0].encode("utf-8", "surrogateescape"))


def quote(text: str) -> str:
    return f'"{_NEEDS_ESCAPE.sub(_escape, text)}"'


def bare_or_quoted(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else quote(name)


def _unescape(match: re.Match[bytes]) -> bytes:
    if match[1]:
        return bytes([int(match[1], 16)])
    if match[2] not in _NAMED_ESCAPES:
        raise ValueError("unknown escape in string literal")
    return _NAMED_ESCAPES[match[2]]


def unescape(body: str) -> str:
    """The text between a literal's quotes. Bytes that are not UTF-8 become lone surrogates."""
    if "\\" not in body:
        return body
    raw = _ESCAPE.sub(_unescape, body.encode("utf-8", "surrogateescape"))
    return raw.decode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """For messages: control characters cannot move a terminal's cursor or start a new line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)


def suggestion(
    word: str, choices: Iterable[str], prefix: str = "", *, likeness: float = 0.6
) -> str:
    """The end of a message about an unknown word: the closest choice, if any is alike enough."""
    from difflib import get_close_matches

    closest = get_close_matches(word, list(choices), n=1, cutoff=likeness)
    return f"; did you mean '{prefix}{closest[0]}'?" if closest else ""
