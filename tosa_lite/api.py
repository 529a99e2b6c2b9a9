"""The functions that `tosa_lite` exports."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from tosa_lite import formats
from tosa_lite.checking import runners
from tosa_lite.evaluation.meanings import Meanings, using_meanings
from tosa_lite.evaluation.signature import entry_function
from tosa_lite.formats import io_spec
from tosa_lite.formats.files import read_file, write_files
from tosa_lite.formats.reading import read_module
from tosa_lite.ir.approximations import StatedErrors, collecting_errors
from tosa_lite.ir.diagnostics import Diagnostic, UsageError, reporting_to
from tosa_lite.ir.usage import expect, expect_list, instance_of, misuse
from tosa_lite.ir.verifier import verify, verify_after
from tosa_lite.numerics import Array, np
from tosa_lite.pipelines.parsing import is_target, parse_pipeline, steps_of, without_fallback
from tosa_lite.syntax import new_context
from tosa_lite.syntax import parse as _parse
from tosa_lite.syntax import to_text as _to_text

Passes = str | ModulePass | Sequence[str | ModulePass]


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


def _expect_module(module: object) -> None:
    expect("module", module, ModuleOp, "a ModuleOp, such as parse and load give")


def _expect_context(context: object) -> None:
    expect("context", context, Context | None, "an xDSL Context")


def _path(path: str | PathLike[str]) -> Path:
    if not isinstance(path, str | PathLike) or not isinstance(fspath(path), str):
        raise misuse("path", "a str or a Path", path)
    return Path(path)


def _shapes(input_shapes: Mapping[str, Sequence[int]] | None) -> dict[str, Sequence[int]] | None:
    if input_shapes is None:
        return None
    expect("input_shapes", input_shapes, Mapping, "a dict from names to shapes")
    return {
        name: expect_list(f"the sizes of {name!r}", sizes, instance_of(Integral), "an integer")
        for name, sizes in input_shapes.items()
    }


def _passes(passes: Passes) -> list[ModulePass]:
    wanted = "a pass's name or an instance of ModulePass"
    given = [passes] if isinstance(passes, str | ModulePass) else passes
    found: list[ModulePass] = []
    for each in expect_list("passes", given, instance_of(str | ModulePass), wanted):
        found += parse_pipeline(each) if isinstance(each, str) else [each]
    return found


def _check_backend(check: bool | str) -> str | None:
    expect("check", check, bool | str | None, "true, false or a backend's name")
    if not check:
        return None
    name = runners.DEFAULT if check is True else check
    runners.backend(name)  # an unknown one must fail before the module is changed
    return name


def _run_steps(steps: Sequence[ModulePass], context: Context, module: ModuleOp) -> None:
    for step in steps:
        step.apply(context, module)
    verify_after(module, steps)


def parse(text: str | bytes, *, name: str = "<string>", context: Context | None = None) -> ModuleOp:
    """Reads and verifies MLIR text in any spelling. Errors call the text `name`."""
    expect("text", text, str | bytes, "a str (load reads a file)")
    expect("name", name, str | PathLike, "a str")
    _expect_context(context)
    with _collector_paused():
        return _parse(text, str(name), context)


def load(
    path: str | PathLike[str],
    *,
    context: Context | None = None,
    input_shapes: Mapping[str, Sequence[int]] | None = None,
) -> ModuleOp:
    """Reads and verifies an MLIR, ONNX or TOSA file. `input_shapes` fixes ONNX inputs' sizes."""
    path, shapes = _path(path), _shapes(input_shapes)
    _expect_context(context)
    with _collector_paused():
        return read_module(read_file(path), path, str(path), context, shapes)


def optimize(
    module: ModuleOp,
    passes: Passes = "canonicalize",
    *,
    check: bool | str = False,
    check_report: bool = False,
    context: Context | None = None,
    meanings: Meanings | None = None,
) -> list[Diagnostic]:
    """Runs passes in place, and returns their warnings and remarks.

    `passes` reads as `--pass-pipeline` does: "decompose,canonicalize{max-bins=64}", "target=tosa".
    It may also be a list of such texts and of passes.
    With `check`, true or a backend's name, `CheckError` is raised if the results have changed.
    `check_report` adds a remark for each tensor that was compared.
    `meanings` lets the check run ops that have none of their own.
    """
    _expect_module(module)
    _expect_context(context)
    steps, backend = steps_of(_passes(passes)), _check_backend(check)
    context = context or new_context()
    expect("check_report", check_report, bool, "true or false")
    if check_report and not check:
        raise UsageError("check_report reports on check, which was not asked for")
    diagnostics: list[Diagnostic] = []
    stated: StatedErrors = {}
    with reporting_to(diagnostics.append), using_meanings(meanings), collecting_errors(stated):
        with _collector_paused():
            verify(module)
            original = module.clone() if backend else None
            _run_steps(steps, context, module)
        if original is not None and backend:
            from tosa_lite.checking.check import Check

            Check(
                original, steps, context, backend, wants_report=check_report, stated_errors=stated
            ).against(module)
    return diagnostics


def calibrate(module: ModuleOp, samples: Sequence[Array]) -> list[Diagnostic]:
    """Quantizes a float ONNX model in place, and returns remarks on its error.

    `samples` has an array for each input, with the samples along its batch axis or an extra one.
    """
    _expect_module(module)
    if isinstance(samples, np.ndarray):
        raise misuse("samples", "a list with an array for each input", samples)
    arrays = expect_list("samples", samples, instance_of(np.ndarray), "an array")
    from tosa_lite import calibration

    diagnostics: list[Diagnostic] = []
    with reporting_to(diagnostics.append):
        verify(module)
        calibration.calibrate(module, arrays)
    return diagnostics


class Split(NamedTuple):
    """What `split` gives."""

    leading: ModuleOp
    rest: ModuleOp
    diagnostics: list[Diagnostic]


def split(
    module: ModuleOp, passes: Passes, *, check: bool | str = False, context: Context | None = None
) -> Split:
    """Compiles the largest leading part of an ONNX model that the target among `passes` takes.

    The rest is ONNX, and `module` stays as it is. `check` runs the two parts together.
    """
    _expect_module(module)
    _expect_context(context)
    given, backend = _passes(passes), _check_backend(check)
    if not any(map(is_target, given)):
        raise UsageError('split needs a target among its passes, such as "target=tosa"')
    from tosa_lite.targets import rest

    steps, context = steps_of(without_fallback(given)), context or new_context()
    diagnostics: list[Diagnostic] = []
    stated: StatedErrors = {}
    with reporting_to(diagnostics.append), collecting_errors(stated):
        with _collector_paused():
            verify(module)
            parts = rest.split(module, partial(_run_steps, steps, context))
        if backend:
            from tosa_lite.checking.check import Check

            Check(module, steps, context, backend, stated_errors=stated).against(*parts)
    return Split(*parts, diagnostics)


def evaluate(
    module: ModuleOp,
    inputs: Sequence[Array] = (),
    *,
    function: str | None = None,
    backend: str = runners.DEFAULT,
    meanings: Meanings | None = None,
) -> list[Array]:
    """Runs `function`, or else `main` or the only one, on a list of arrays."""
    _expect_module(module)
    expect("function", function, str | None, "a function's name")
    expect("backend", backend, str, "a backend's name")
    if not isinstance(inputs, np.ndarray):  # which is refused with what the function takes
        inputs = expect_list("inputs", inputs, lambda each: True, "an array")
    with using_meanings(meanings):
        verify(module)
        return runners.backend(backend).run(module, inputs, function)


def to_text(
    module: ModuleOp, syntax: str | None = None, *, generic: bool = False, debuginfo: bool = False
) -> str:
    """`syntax` is "quoted", "attr-dict" or "keyword"; by default, that of the module's source."""
    expect("module", module, Operation, "a ModuleOp, such as parse and load give")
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
    _expect_module(module)
    expect("format", format, str | None, "a format's name")
    path = _path(path)
    name = format or formats.output_format(path)
    with _collector_paused():
        write_files(path, formats.serialize(module, name, path, syntax=syntax, generic=generic))


def save_io_spec(
    module: ModuleOp,
    path: str | PathLike[str],
    *,
    inputs: Sequence[Array] | None = None,
    function: str | None = None,
) -> None:
    """Writes how to feed and read a function: JSON, or for `.h` a C header.

    A header's example runs on `inputs`, as `evaluate` takes them, or else on generated ones.
    """
    _expect_module(module)
    expect("function", function, str | None, "a function's name")
    if not isinstance(inputs, np.ndarray | None):  # an array is refused as in `evaluate`
        inputs = expect_list("inputs", inputs, lambda each: True, "an array")
    from tosa_lite.checking.examples import example_of

    path = _path(path)
    verify(module)
    entry = entry_function(module, function)
    write_files(path, io_spec.write(entry, path, partial(example_of, entry, inputs)))
