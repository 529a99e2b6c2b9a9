"""`tosa-lite-opt`, and the driver for opt tools built on it."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Dialect
from xdsl.passes import ModulePass

from tosa_lite import formats
from tosa_lite.cli.common import DONE, FAILED, exit_status, read_input, show, write_output
from tosa_lite.cli.opt_arguments import OptArguments
from tosa_lite.cli.progress import Progress
from tosa_lite.formats.files import write_files
from tosa_lite.formats.reading import read_module
from tosa_lite.ir.diagnostics import Diagnostic, Error, UsageError, reporting_to
from tosa_lite.ir.locations import Source
from tosa_lite.ir.verifier import verify_after
from tosa_lite.pipelines.parsing import steps_of
from tosa_lite.pipelines.registry import PASSES, Entry
from tosa_lite.syntax import new_context, read_source, to_text
from tosa_lite.syntax.source import as_utf8, source_of, split

_SEPARATOR = b"\n// -----\n"


def main(
    argv: Sequence[str] | None = None,
    *,
    prog: str = "tosa-lite-opt",
    dialects: Iterable[Dialect] = (),
    passes: Iterable[type[ModulePass]] = (),
) -> int:
    """Runs the command and returns its exit status. Each of `passes` gets a flag of its name."""

    def work() -> int:
        own = {
            cls.name: Entry(cls, (cls.__doc__ or "").strip().partition("\n")[0]) for cls in passes
        }
        options = OptArguments(prog, PASSES | own).parse(sys.argv[1:] if argv is None else argv)
        context = new_context(dialects, allow_unregistered=options.allow_unregistered_dialect)
        with Progress(prog) as progress:
            status = _Job(prog, options, context, progress).run()
        if options.mlir_timing:
            print(progress.timing_report(), file=sys.stderr)
        return status

    return exit_status(prog, work)


class _Job:
    def __init__(self, prog: str, options: Namespace, context: Context, progress: Progress) -> None:
        self._prog, self._options, self._context, self._progress = prog, options, context, progress
        self._steps = steps_of(options.passes)
        self._path = None if options.output in (None, "-") else Path(options.output)
        self._format = options.emit or formats.output_format(self._path)
        self._text_options = {
            "syntax": options.tosa_syntax,
            "generic": options.mlir_print_op_generic,
            "debuginfo": options.mlir_print_debuginfo,
        }
        self._failed = False
        if options.input and not options.check:
            raise UsageError("--input gives the inputs for --check, which was not asked for")
        if options.split_input_file and self._format not in ("mlir", "dot"):
            raise UsageError(f"--split-input-file cannot write several programs as {self._format}")
        if self._path is None and self._format in ("onnx", "tosa") and sys.stdout.isatty():
            raise UsageError(f"{self._format} is a binary format: name a file with -o")

    def run(self) -> int:
        options = self._options
        data, path, name = read_input(options.source)
        is_test = options.split_input_file or options.verify_diagnostics
        if is_test and formats.input_format(data, path) == "mlir":
            data = as_utf8(data, name)
            sources = split(data, name) if options.split_input_file else [source_of(data, name)]
            outputs = [self._part(partial(read_source, s, self._context), s) for s in sources]
        else:
            read = partial(read_module, data, path, name, self._context, dict(options.input_shape))
            outputs = [self._part(read, Source(name))]
        files = outputs[0] if len(outputs) == 1 else _joined(outputs)
        with self._progress.stage("Output"):
            if self._path is None:
                if files.keys() - {""}:
                    raise Error("the model needs a data file beside it: name a file with -o")
                write_output(files.get("", ()))
            elif files and not self._failed:
                write_files(self._path, files)
        return FAILED if self._failed else DONE

    def _part(self, read: Callable[[], ModuleOp], source: Source) -> formats.Files:
        """Compiles one program. If that fails, there are no files."""
        seen: list[Diagnostic] = []
        files: formats.Files = {}
        try:
            with reporting_to(seen.append if self._options.verify_diagnostics else self._show):
                files = self._compile(read)
        except UsageError:
            raise
        except Error as error:
            seen += error.diagnostics
        if self._options.verify_diagnostics:
            from tosa_lite.cli.expectations import mismatches

            lenient = self._options.verify_diagnostics == "only-expected"
            seen = mismatches(source, seen, remarks=self._options.remarks, only_expected=lenient)
        for diagnostic in seen:
            self._failed = True
            self._show(diagnostic)
        return files

    def _show(self, diagnostic: Diagnostic) -> None:
        if self._options.remarks or not diagnostic.on_request:
            self._progress.clear()
            show(diagnostic, self._prog)

    def _compile(self, read: Callable[[], ModuleOp]) -> formats.Files:
        stage = self._progress.stage
        with stage("Parser"):
            module = read()
        original = module.clone() if self._options.check else None
        for step in self._steps:
            with stage(step.name):
                step.apply(self._context, module)
            if self._options.mlir_print_ir_after_all:
                heading = f"// -----// IR Dump After {type(step).__name__} ({step.name}) //----- //"
                print(heading, to_text(module, **self._text_options), sep="\n", file=sys.stderr)
        with stage("Verifier"):
            verify_after(module, self._steps)
        if original is not None:
            with stage("Check"):
                self._check(original, module)
        with stage("Output"):
            return formats.serialize(module, self._format, self._path, **self._text_options)

    def _check(self, original: ModuleOp, result: ModuleOp) -> None:
        from tosa_lite.checking.check import Check
        from tosa_lite.cli.arrays import load_inputs
        from tosa_lite.evaluation import entry_function

        options, inputs = self._options, None
        if options.input:
            inputs = load_inputs(options.input, entry_function(original, options.function))
        settings = options.check, options.seed, options.function, inputs
        Check(original, self._steps, self._context, *settings).against(result)


def _joined(outputs: list[formats.Files]) -> formats.Files:
    chunks = [chunk for files in outputs for chunk in (_SEPARATOR, *files.get("", ()))]
    return {"": chunks[1:]}
