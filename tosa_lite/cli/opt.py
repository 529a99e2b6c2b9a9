"""`tosa-lite-opt`, and the driver for opt tools built on it."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Dialect
from xdsl.passes import ModulePass

from tosa_lite import formats
from tosa_lite.cli.common import DONE, FAILED, exit_status, read_input, show, write_output
from tosa_lite.cli.compilation import Compilation, Outputs
from tosa_lite.cli.opt_arguments import OptArguments
from tosa_lite.cli.progress import Progress
from tosa_lite.evaluation.meanings import Meanings, using_meanings
from tosa_lite.formats import MAIN_FILE
from tosa_lite.formats.files import write_together
from tosa_lite.formats.mistakes import misleading_name
from tosa_lite.formats.reading import read_module
from tosa_lite.ir.diagnostics import Diagnostic, Error, UsageError, reporting_to
from tosa_lite.ir.locations import Source
from tosa_lite.ir.usage import expect, expect_list, instance_of, subclass_of
from tosa_lite.pipelines.registry import PASSES, Entry
from tosa_lite.syntax import new_context, read_source
from tosa_lite.syntax.source import as_utf8, source_of, split

_SEPARATOR = b"\n// -----\n"


def main(
    argv: Sequence[str] | None = None,
    *,
    prog: str = "tosa-lite-opt",
    dialects: Iterable[Dialect] = (),
    passes: Iterable[type[ModulePass]] = (),
    meanings: Meanings | None = None,
) -> int:
    """Runs the command and returns its exit status. Each of `passes` gets a flag of its name."""
    argv = expect_list("argv", sys.argv[1:] if argv is None else argv, instance_of(str), "a str")
    dialects = expect_list("dialects", dialects, instance_of(Dialect), "an xDSL Dialect")
    passes = expect_list("passes", passes, subclass_of(ModulePass), "a subclass of ModulePass")
    expect("prog", prog, str, "a str")

    def work() -> int:
        own = {
            cls.name: Entry(cls, (cls.__doc__ or "").strip().partition("\n")[0]) for cls in passes
        }
        options = OptArguments(prog, PASSES | own).parse(argv)
        context = new_context(dialects, allow_unregistered=options.allow_unregistered_dialect)
        with Progress(prog) as progress:
            status = _Job(prog, options, context, progress).run()
        if options.mlir_timing:
            print(progress.timing_report(), file=sys.stderr)
        return status

    with using_meanings(meanings):
        return exit_status(prog, work)


class _Job:
    """Reads the input, compiles each part of it, shows the diagnostics and writes the outputs."""

    def __init__(self, prog: str, options: Namespace, context: Context, progress: Progress) -> None:
        self._prog, self._options, self._context, self._progress = prog, options, context, progress
        self._compilation = Compilation(options, context, progress)
        self._failed = False

    def run(self) -> int:
        parts = [self._compile(read, source) for read, source in self._parts()]
        outputs = parts[0] if len(parts) == 1 else _joined(parts, self._compilation.path)
        with self._progress.stage("Output"):
            self._write(outputs)
        if self._options.mlir_pass_statistics:
            print(self._compilation.instrumentation.statistics_report(), file=sys.stderr)
        return FAILED if self._failed else DONE

    def _parts(self) -> Iterator[tuple[Callable[[], ModuleOp], Source]]:
        """For each program in the input: what reads it, and its text if a test needs that."""
        options = self._options
        data, path, name = read_input("-" if options.source is None else options.source)
        is_test = options.split_input_file or options.verify_diagnostics
        if is_test and formats.input_format(data, path, name) == "mlir":
            data = as_utf8(data, name)
            sources = split(data, name) if options.split_input_file else [source_of(data, name)]
            for source in sources:
                yield partial(read_source, source, self._context), source
        else:
            shapes = dict(options.input_shape)
            yield partial(read_module, data, path, name, self._context, shapes), Source(name)

    def _compile(self, read: Callable[[], ModuleOp], source: Source) -> Outputs:
        """If that fails, there are no outputs."""
        seen: list[Diagnostic] = []
        outputs: Outputs = {}
        try:
            with reporting_to(seen.append if self._options.verify_diagnostics else self._show):
                with self._progress.stage("Parser"):
                    module = read()
                outputs = self._compilation.run(module)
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
        return outputs

    def _show(self, diagnostic: Diagnostic) -> None:
        if self._options.remarks or not diagnostic.on_request:
            self._progress.clear()
            show(diagnostic, self._prog)

    def _write(self, outputs: Outputs) -> None:
        """After a failure, only standard output still gets the parts that compiled."""
        printed = outputs.get(None, {})
        if printed.keys() - {MAIN_FILE}:
            raise Error("the model needs a data file beside it: name a file with -o")
        if not self._failed:
            named = {path: files for path, files in outputs.items() if path is not None}
            write_together(named)
            if (path := self._compilation.path) in named:
                for warning in misleading_name(path, self._compilation.format):
                    self._show(warning)
        if None in outputs:
            write_output(printed.get(MAIN_FILE, ()))


def _joined(parts: list[Outputs], path: Path | None) -> Outputs:
    chunks = [
        chunk for part in parts for chunk in (_SEPARATOR, *part.get(path, {}).get(MAIN_FILE, ()))
    ]
    return {path: {MAIN_FILE: chunks[1:]}}
