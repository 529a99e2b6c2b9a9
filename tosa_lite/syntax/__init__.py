"""Reading and writing MLIR text."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.ir.locations import Source
from tosa_lite.ir.verifier import verify
from tosa_lite.syntax.attribute_writer import KEEP_ALL, Elision
from tosa_lite.syntax.context import new_context
from tosa_lite.syntax.legacy import explain_legacy_op
from tosa_lite.syntax.source import as_utf8, source_of
from tosa_lite.syntax.writer import Writer


def read_source(source: Source, context: Context | None = None) -> ModuleOp:
    from tosa_lite.syntax.reader import Reader  # not at start-up: an ONNX model needs no grammar

    module = Reader(source, context or new_context()).module()
    verify(module, explain_legacy_op)
    return module


def parse(text: str | bytes, name: str = "<string>", context: Context | None = None) -> ModuleOp:
    """Reads and verifies a module in any spelling."""
    data = text.encode("utf-8", "backslashreplace") if isinstance(text, str) else text
    return read_source(source_of(as_utf8(data, name), name), context)


def to_chunks(
    module: ModuleOp,
    syntax: str | None = None,
    *,
    generic: bool = False,
    debuginfo: bool = False,
    elision: Elision = KEEP_ALL,
) -> Iterator[bytes | memoryview]:
    """The text in pieces, so that weights are never copied."""
    return Writer(module, syntax, generic=generic, debuginfo=debuginfo, elision=elision).chunks()


def to_text(
    module: ModuleOp, syntax: str | None = None, *, generic: bool = False, debuginfo: bool = False
) -> str:
    chunks = to_chunks(module, syntax, generic=generic, debuginfo=debuginfo)
    return b"".join(chunks).decode("utf-8", "surrogateescape")


__all__ = ["new_context", "parse", "read_source", "to_chunks", "to_text"]
