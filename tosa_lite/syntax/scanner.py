"""A cursor over MLIR text. It always rests at the start of a token."""

from __future__ import annotations

import re
from typing import NoReturn

from tosa_lite.ir.assembly import OpReader
from tosa_lite.ir.diagnostics import Diagnostic, ParseError
from tosa_lite.ir.limits import MAX_NESTING
from tosa_lite.ir.locations import Origin, Source
from tosa_lite.ir.strings import unescape
from tosa_lite.numerics.elements import Element

# The ASCII ranges repeat what \s and \w say, since a bitmap is searched faster than a category.
_BLANKS = r"[ \n\s\ufeff]*+"
SPACE = rf"{_BLANKS}(?://[^\n]*+{_BLANKS})*+"
IDENTIFIER = r"[^\W\d][a-z0-9_$.\w]*+"
SUFFIX = r"[a-z0-9_$.\w-]++"  # what follows %, ^, # or !
INTEGER = r"-?(?:0x[0-9a-fA-F]{1,32}|[0-9]{1,40})"
STRING = r'"((?:[^"\\\n]++|\\.)*+)"'

_space = re.compile(SPACE).match
_identifier = re.compile(f"({IDENTIFIER}){SPACE}").match
_assignment = re.compile(f"({IDENTIFIER}) = {SPACE}").match
_string = re.compile(STRING + SPACE).match
_integer = re.compile(rf"({INTEGER})(?![\w.]){SPACE}").match
_bracket = re.compile(rf"{STRING}|->|[<>()\[\]{{}}\"]").search
_STARTS_LONGER_TOKENS = frozenset("{abcdefghijklmnopqrstuvwxyz")
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}


def parse_integer(text: str) -> int:
    return int(text, 16 if "x" in text else 10)


class Scanner(OpReader):
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.depth = 0
        self.pos = 0
        self.move_to(0)

    def move_to(self, pos: int) -> None:
        self.pos = _space(self.text, pos).end()  # type: ignore[union-attr]

    def position(self) -> int:
        return self.pos

    def fail(self, message: str, at: int | None = None) -> NoReturn:
        if at is None and self.pos >= len(self.text):
            message, at = f"{message}, but the file ends", len(self.text.rstrip())
        origin = Origin(self.source, self.pos if at is None else at)
        raise ParseError(Diagnostic("error", message, origin))

    def descend(self) -> None:
        """Call before reading something that may nest, and lower `depth` again after it."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"nesting is deeper than the limit of {MAX_NESTING}")

    def peek(self, token: str) -> bool:
        if not self.text.startswith(token, self.pos):
            return False
        if token == "{":
            return not self.text.startswith("{-#", self.pos)
        return not token[0].isalpha() or _identifier(self.text, self.pos)[1] == token  # type: ignore[index]

    def accept(self, token: str) -> bool:
        text, pos = self.text, self.pos
        if not text.startswith(token, pos) or (
            token[0] in _STARTS_LONGER_TOKENS and not self.peek(token)
        ):
            return False
        self.pos = _space(text, pos + len(token)).end()  # type: ignore[union-attr]
        return True

    def identifier(self) -> str | None:
        match = _identifier(self.text, self.pos)
        if match is None:
            return None
        self.pos = match.end()
        return match[1]

    def string(self) -> str:
        start, match = self.pos, _string(self.text, self.pos)
        if match is None:
            self.fail("expected '\"' to end the string" if self.peek('"') else "expected a string")
        self.pos = match.end()
        try:
            return unescape(self.source.original(*match.span(1)))
        except ValueError as error:
            self.fail(str(error), start)

    def key(self) -> str:
        name = self.identifier()
        if name is None and not self.peek('"'):
            self.fail("expected a name")
        return self.string() if name is None else name

    def entry_name(self) -> tuple[str, bool]:
        match = _assignment(self.text, self.pos)
        if match is None:
            return super().entry_name()
        self.pos = match.end()
        return match[1], True

    def symbol(self) -> str:
        if not self.peek("@"):
            self.fail("expected a symbol name that starts with '@'")
        self.pos += 1
        return self.key()

    def integer(self, element: Element) -> int:
        match = _integer(self.text, self.pos)
        if match is None:
            self.fail("expected an integer")
        value = parse_integer(match[1])
        if not element.lowest <= value <= element.highest:
            self.fail(f"integer is out of range for {element}")
        self.pos = match.end()
        return value

    def balanced(self) -> str:
        """The text from the opening bracket at the cursor to its partner, both included."""
        start, closers = self.pos, []
        match = _bracket(self.text, start)
        while match is not None:
            token = match[0]
            if token in _CLOSERS:
                closers.append(_CLOSERS[token])
            elif len(token) == 1 and not self.text.startswith(">=", match.start()):
                if closers.pop() != token:
                    self.fail(f"unbalanced '{token}'", match.start())
                if not closers:
                    self.move_to(match.end())
                    return self.source.original(start, match.end())
            match = _bracket(self.text, match.end())
        self.fail(f"this '{self.text[start]}' is never closed", start)

    def saw_spelling(self, spelling: str) -> None:
        self.source.spelling = self.source.spelling or spelling
