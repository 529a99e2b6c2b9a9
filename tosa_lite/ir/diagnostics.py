"""Errors, warnings and remarks, each with its position."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto
from typing import Literal, NamedTuple

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Operation

from tosa_lite.ir.locations import Origin, origin_of
from tosa_lite.ir.strings import printable

Severity = Literal["error", "warning", "remark", "note"]

_EXCERPT_MARGIN = 120
_MAX_MESSAGE = 2000


class Kind(Enum):
    """What a diagnostic is about, for the code that sorts them. Its wording is only for people."""

    OTHER = auto()
    DYNAMIC_SHAPE = auto()  # an op needs sizes that are not known
    FOREIGN_OP = auto()  # the target has no such operator
    SIGNATURE = auto()  # a function's arguments or results do not suit the target


class Diagnostic(NamedTuple):
    severity: Severity
    message: str
    origin: Origin | None = None
    on_request: bool = False  # shown only under --remarks
    kind: Kind = Kind.OTHER

    def __str__(self) -> str:
        place = "" if self.origin is None else f"{self.origin}: "
        message = self.message
        if len(message) > _MAX_MESSAGE:
            message = message[:_MAX_MESSAGE] + "..."
        heading = printable(f"{place}{self.severity}: {message}")
        if self.origin is None or self.origin.offset < 0:
            return heading
        return f"{heading}\n{_excerpt(self.origin)}"


def _excerpt(origin: Origin) -> str:
    text, offset = origin.source.text, origin.offset
    start, end = origin.source.line_start(offset), text.find("\n", offset)
    end = len(text) if end < 0 else end
    before = text[max(start, offset - _EXCERPT_MARGIN) : offset]
    after = text[offset : min(end, offset + 3 * _EXCERPT_MARGIN)].rstrip("\r")
    before = printable(("..." if offset - start > _EXCERPT_MARGIN else "") + before)
    after = printable(after + ("..." if end - offset > 3 * _EXCERPT_MARGIN else ""))
    indent = "".join(c if c == "\t" else " " for c in before)
    return f"{before}{after}\n{indent}^"


def name_of(op: Operation) -> str:
    return op.op_name.data if isinstance(op, UnregisteredOp) else op.name


def about(
    op: Operation,
    message: str,
    severity: Severity = "error",
    *,
    on_request: bool = False,
    kind: Kind = Kind.OTHER,
) -> Diagnostic:
    """`message` continues the sentence "'tosa.add' op ..."."""
    sentence = f"'{name_of(op)}' op {message}"
    return Diagnostic(severity, sentence, origin_of(op.location), on_request, kind)


class Error(Exception):
    """Bad input, or work that cannot be done. `diagnostics` says where and why."""

    def __init__(self, *problems: Diagnostic | str) -> None:
        super().__init__(*problems)
        self.diagnostics = [Diagnostic("error", p) if isinstance(p, str) else p for p in problems]

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class ParseError(Error):
    """The input cannot be read."""


class VerifyError(Error):
    """The program is malformed, or is not valid for its target."""


class EvaluationError(Error):
    """The program cannot be run, or cannot be run on these inputs."""


class CheckError(Error):
    """A program gives other results after its passes than before."""


class UsageError(Error):
    """An unknown pass, option or format was asked for."""


class MissingExtraError(Error):
    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(
            f"{purpose} needs the '{extra}' extra: in tosa-lite's folder, pip install '.[{extra}]'"
        )


class Invalid(Exception):
    """Raised by a shape rule. The message continues the sentence "'tosa.add' op ..."."""


Handler = Callable[[Diagnostic], None]
_handler: ContextVar[Handler | None] = ContextVar("tosa_lite_diagnostics", default=None)


@contextmanager
def reporting_to(handler: Handler | None) -> Iterator[None]:
    """Sends the warnings and remarks of the work inside to `handler`, or drops them."""
    token = _handler.set(handler)
    try:
        yield
    finally:
        _handler.reset(token)


def report(diagnostic: Diagnostic) -> None:
    handler = _handler.get()
    if handler is not None:
        handler(diagnostic)
