"""What `tosa-lite-opt` does with one program: its passes, the check, and the files to write."""

from __future__ import annotations

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from tosa_lite import formats
from tosa_lite.cli.instrumentation import Instrumentation
from tosa_lite.cli.progress import Progress
from tosa_lite.evaluation.signature import entry_function, functions_of
from tosa_lite.formats import io_spec
from tosa_lite.ir import onnx_form
from tosa_lite.ir.approximations import StatedErrors, collecting_errors
from tosa_lite.ir.diagnostics import Diagnostic, UsageError, VerifyError
from tosa_lite.ir.verifier import verify_after
from tosa_lite.numerics import Array
from tosa_lite.pipelines.parsing import is_target, steps_of, without_fallback
from tosa_lite.syntax.attribute_writer import Elision

# The files for each path that the command line names. None stands for standard output.
Outputs = dict[Path | None, formats.Files]

_TRY_REST = (
    "with --rest FILE, the target takes the largest leading part that it can, "
    "and FILE gets the remainder as ONNX"
)


class Compilation:
    """Made once for a command line, and run on each part of the input."""

    def __init__(self, options: Namespace, context: Context, progress: Progress) -> None:
        self._options, self._context, self._stage = options, context, progress.stage
        self._show_progress = progress.show_detail
        is_split = options.rest is not None
        self._steps = steps_of(without_fallback(options.passes) if is_split else options.passes)
        self.path = None if options.output in (None, "-") else Path(options.output)
        self.format: str = options.emit or formats.output_format(self.path)
        if self.format == "onnx" and self._steps and onnx_form.is_left_by(self._steps[-1]):
            self._steps.pop()
        self._text_options: dict[str, Any] = {
            "syntax": options.tosa_syntax,
            "generic": options.mlir_print_op_generic,
            "debuginfo": options.mlir_print_debuginfo,
            "elision": Elision(
                options.mlir_elide_elementsattrs_if_larger,
                options.mlir_elide_resource_strings_if_larger,
            ),
        }
        self.instrumentation = Instrumentation(options, self._steps, self._text_options)
        self._refuse_bad_usage()

    def _refuse_bad_usage(self) -> None:
        """Flags that do not go together."""
        options = self._options
        wants_header = options.io_spec is not None and io_spec.is_header(options.io_spec)
        if options.input and not (options.check or wants_header):
            raise UsageError("--input gives the inputs for --check, which was not asked for")
        if options.check_report and not options.check:
            raise UsageError("--check-report reports on --check, which was not asked for")
        if options.split_input_file and self.format not in ("mlir", "dot"):
            raise UsageError(f"--split-input-file cannot write several programs as {self.format}")
        if options.rest is not None and not any(map(is_target, options.passes)):
            raise UsageError("--rest gets what a target does not take, and no --target is named")
        further = [path for path in (options.rest, options.io_spec) if path is not None]
        if further and options.split_input_file:
            raise UsageError("--rest and --io-spec are for one program, not --split-input-file's")
        for path in further:
            if [self.path, *further].count(path) > 1:
                raise UsageError(f"two outputs would be written to '{path}'")
        is_terminal = self.path is None and sys.stdout is not None and sys.stdout.isatty()
        if is_terminal and self.format in ("onnx", "tosa"):
            raise UsageError(f"{self.format} is a binary format: name a file with -o")

    def run(self, module: ModuleOp) -> Outputs:
        """It may rewrite `module` in place. Nothing is written yet."""
        self._verify_round_trip(module)
        if self._options.calibrate is not None:
            with self._stage("Calibration"):
                self._calibrate(module)
        is_checked = self._is_checked(module)
        original = module.clone() if is_checked or self._options.input else None
        stated: StatedErrors = {}
        with collecting_errors(stated):
            module, rest = self._compiled(module)
        if self._steps:
            self._verify_round_trip(module)
        if original is not None and is_checked:
            with self._stage("Check"):
                self._check(original, module, rest, stated)
        with self._stage("Output"):
            return self._outputs(original, module, rest)

    def _calibrate(self, module: ModuleOp) -> None:
        from tosa_lite.calibration import calibrate
        from tosa_lite.cli.arrays import arrays_for

        samples = arrays_for([str(self._options.calibrate)], entry_function(module))
        calibrate(module, samples, self._show_progress)

    def _compiled(self, module: ModuleOp) -> tuple[ModuleOp, ModuleOp | None]:
        """The result, and with `--rest` the remainder."""
        if self._options.rest is not None:
            from tosa_lite.targets.rest import split

            return split(module, self._run_steps)
        try:
            self._run_steps(module)
        except VerifyError as error:
            names_a_node = any(each.origin and each.origin.node for each in error.diagnostics)
            if names_a_node and any(map(is_target, self._options.passes)):
                error.diagnostics.append(Diagnostic("note", _TRY_REST))
            raise
        return module, None

    def _run_steps(self, module: ModuleOp) -> None:
        for index, step in enumerate(self._steps):
            with self.instrumentation.around(index, module), self._stage(step.name):
                step.apply(self._context, module)
        with self._stage("Verifier"):
            verify_after(module, self._steps)

    def _verify_round_trip(self, module: ModuleOp) -> None:
        if self._options.verify_roundtrip:
            from tosa_lite.cli.round_trip import verify_round_trip

            with self._stage("Round trip"):
                verify_round_trip(module, self._context, self._options.tosa_syntax)

    def _is_checked(self, module: ModuleOp) -> bool:
        """The first part of a lit test often holds only its RUN lines."""
        if not self._options.check:
            return False
        return not self._options.split_input_file or bool(functions_of(module))

    def _given_inputs(self, original: ModuleOp) -> list[Array] | None:
        from tosa_lite.cli.arrays import load_inputs

        options = self._options
        if not options.input:
            return None
        return load_inputs(options.input, entry_function(original, options.function))

    def _check(
        self, original: ModuleOp, result: ModuleOp, rest: ModuleOp | None, stated: StatedErrors
    ) -> None:
        from tosa_lite.checking.check import Check

        check = Check(
            original,
            self._steps,
            self._context,
            backend=self._options.check,
            seed=self._options.seed,
            function=self._options.function,
            inputs=self._given_inputs(original),
            wants_report=self._options.check_report,
            stated_errors=stated,
        )
        check.against(result, rest)

    def _outputs(
        self, original: ModuleOp | None, result: ModuleOp, rest: ModuleOp | None
    ) -> Outputs:
        options = self._options
        files = {self.path: formats.serialize(result, self.format, self.path, **self._text_options)}
        if rest is not None:
            files[options.rest] = formats.serialize(rest, "onnx", options.rest)
        if options.io_spec is not None:
            function = entry_function(result, options.function)
            example = partial(self._example, original, function)
            files[options.io_spec] = io_spec.write(function, options.io_spec, example)
        return files

    def _example(self, original: ModuleOp | None, function: FuncOp) -> io_spec.Example:
        from tosa_lite.checking.examples import encoded_for, example_of

        options = self._options
        if original is None or (given := self._given_inputs(original)) is None:
            return example_of(function, seed=options.seed)
        source = entry_function(original, options.function)
        inputs = encoded_for(function, source, given, is_a_part=options.rest is not None)
        return example_of(function, inputs)
