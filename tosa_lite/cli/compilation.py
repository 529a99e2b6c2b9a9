"""One program's way through `tosa-lite-opt`: its passes, the check, and the files to write."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from tosa_lite import formats
from tosa_lite.cli.instrumentation import Instrumentation
from tosa_lite.cli.progress import Progress
from tosa_lite.evaluation.signature import entry_function, functions_of
from tosa_lite.ir.approximations import StatedErrors, collecting_errors
from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.ir.verifier import verify_after
from tosa_lite.pipelines.parsing import steps_of
from tosa_lite.syntax.attribute_writer import Elision

# The files for each path that the command line names. None stands for standard output.
Outputs = dict[Path | None, formats.Files]


class Compilation:
    """Made once for a command line, and run on each part of the input."""

    def __init__(self, options: Namespace, context: Context, progress: Progress) -> None:
        self._options, self._context, self._stage = options, context, progress.stage
        self._steps = steps_of(options.passes)
        self.path = None if options.output in (None, "-") else Path(options.output)
        self.format: str = options.emit or formats.output_format(self.path)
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
        if options.input and not options.check:
            raise UsageError("--input gives the inputs for --check, which was not asked for")
        if options.check_report and not options.check:
            raise UsageError("--check-report reports on --check, which was not asked for")
        if options.split_input_file and self.format not in ("mlir", "dot"):
            raise UsageError(f"--split-input-file cannot write several programs as {self.format}")
        if self.path is None and self.format in ("onnx", "tosa") and sys.stdout.isatty():
            raise UsageError(f"{self.format} is a binary format: name a file with -o")

    def run(self, module: ModuleOp) -> Outputs:
        """Rewrites `module` in place. Nothing is written yet."""
        self._verify_round_trip(module)
        original = module.clone() if self._is_checked(module) else None
        stated: StatedErrors = {}
        for index, step in enumerate(self._steps):
            with (
                self.instrumentation.around(index, module),
                self._stage(step.name),
                collecting_errors(stated),
            ):
                step.apply(self._context, module)
        with self._stage("Verifier"):
            verify_after(module, self._steps)
        if self._steps:
            self._verify_round_trip(module)
        if original is not None:
            with self._stage("Check"):
                self._check(original, module, stated)
        with self._stage("Output"):
            return self._outputs(module)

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

    def _check(self, original: ModuleOp, result: ModuleOp, stated: StatedErrors) -> None:
        from tosa_lite.checking.check import Check
        from tosa_lite.cli.arrays import load_inputs

        options, inputs = self._options, None
        if options.input:
            inputs = load_inputs(options.input, entry_function(original, options.function))
        settings = options.check, options.seed, options.function, inputs, options.check_report
        Check(original, self._steps, self._context, *settings, stated).against(result)

    def _outputs(self, module: ModuleOp) -> Outputs:
        return {self.path: formats.serialize(module, self.format, self.path, **self._text_options)}
