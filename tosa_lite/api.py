"""The functions that `tosa_lite` exports."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite import formats
from tosa_lite.checking import runners
from tosa_lite.formats.files import read_file, write_files
from tosa_lite.formats.reading import read_module
from tosa_lite.ir.diagnostics import Diagnostic, reporting_to
from tosa_lite.ir.verifier import verify, verify_after
from tosa_lite.numerics import Array
from tosa_lite.pipelines.parsing import parse_pipeline, steps_of
from tosa_lite.syntax import new_context
from tosa_lite.syntax import parse as _parse
from tosa_lite.syntax import to_text as _to_text


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Building IR makes many objects and little garbage, so the cycle collector only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def parse(text: str, *, name: str = "<string>", context: Context | None = None) -> ModuleOp:
    """Reads and verifies MLIR text in any spelling. Errors call the text `name`."""
    with _collector_paused():
        return _parse(text, name, context)


def load(
    path: str | PathLike[str],
    *,
    context: Context | None = None,
    input_shapes: Mapping[str, Sequence[int]] | None = None,
) -> ModuleOp:
    """Reads and verifies an MLIR, ONNX or TOSA file. `input_shapes` fixes ONNX inputs' sizes."""
    path = Path(path)
    with _collector_paused():
        return read_module(read_file(path), path, str(path), context, input_shapes)


def optimize(
    module: ModuleOp,
    passes: str | Sequence[ModulePass] = "canonicalize",
    *,
    check: bool | str = False,
    context: Context | None = None,
) -> list[Diagnostic]:
    """Runs passes in place, and returns their warnings and remarks.

    `passes` reads as `--pass-pipeline` does: "decompose,canonicalize{max-bins=64}", "target=tosa".
    With `check`, true or a backend's name, `CheckError` is raised if the results have changed.
    """
    steps = steps_of(parse_pipeline(passes) if isinstance(passes, str) else passes)
    context = context or new_context()
    diagnostics: list[Diagnostic] = []
    with _collector_paused():
        verify(module)
        original = module.clone() if check else None
        with reporting_to(diagnostics.append):
            for step in steps:
                step.apply(context, module)
        verify_after(module, steps)
    if original is not None:
        from tosa_lite.checking.check import Check

        with reporting_to(diagnostics.append):
            Check(
                original, steps, context, runners.DEFAULT if check is True else str(check)
            ).against(module)
    return diagnostics


def evaluate(
    module: ModuleOp,
    inputs: Sequence[Array] = (),
    *,
    function: str | None = None,
    backend: str = runners.DEFAULT,
) -> list[Array]:
    """Runs `function`, or else `main` or the only one, on a list of arrays."""
    return runners.backend(backend).run(module, inputs, function)


def to_text(
    module: ModuleOp, syntax: str | None = None, *, generic: bool = False, debuginfo: bool = False
) -> str:
    """`syntax` is "quoted", "attr-dict" or "keyword"; by default, that of the module's source."""
    with _collector_paused():
        return _to_text(module, syntax, generic=generic, debuginfo=debuginfo)


def save(
    module: ModuleOp,
    path: str | PathLike[str],
    *,
    format: str | None = None,
    syntax: str | None = None,
    generic: bool = False,
) -> None:
    """Writes a file whole or not at all, in `format` or else the one that its extension names."""
    path = Path(path)
    name = format or formats.output_format(path)
    with _collector_paused():
        write_files(path, formats.serialize(module, name, path, syntax=syntax, generic=generic))
