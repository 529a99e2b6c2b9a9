"""What `mlir-opt`'s flags show of the passes as they run: the program, and the rules' counts."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.cli.progress import report_heading
from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.rewriting.statistics import counting_into
from tosa_lite.syntax import to_chunks
from tosa_lite.targets.stepping import LateStep


class Instrumentation:
    def __init__(
        self, options: Namespace, steps: Sequence[ModulePass], text_options: Mapping[str, Any]
    ) -> None:
        self._steps, self._text_options = steps, text_options
        self._counts: list[Counter[str]] = [Counter() for _ in steps]
        self._only_changes: bool = options.mlir_print_ir_after_change
        names = [step.name for step in steps]
        for name in (*options.mlir_print_ir_before, *options.mlir_print_ir_after):
            if name not in names:
                running = ", ".join(dict.fromkeys(names)) or "none"
                raise UsageError(f"cannot print around '{name}': the passes that run are {running}")
        self._before = names if options.mlir_print_ir_before_all else options.mlir_print_ir_before
        self._after = options.mlir_print_ir_after
        if options.mlir_print_ir_after_all or (self._only_changes and not self._after):
            self._after = names

    @contextmanager
    def around(self, index: int, module: ModuleOp) -> Iterator[None]:
        """For the run of the step at `index`."""
        step = self._steps[index]
        if step.name in self._before:
            self._dump("Before", step, module)
        earlier = _snapshot(module) if self._only_changes and step.name in self._after else None
        with counting_into(self._counts[index]):
            yield
        if step.name in self._after and (earlier is None or earlier != _snapshot(module)):
            self._dump("After", step, module)

    def _dump(self, moment: str, step: ModulePass, module: ModuleOp) -> None:
        text = b"".join(to_chunks(module, **self._text_options)).decode(errors="backslashreplace")
        heading = f"// -----// IR Dump {moment} {_title(step)} //----- //"
        print(heading, text, sep="\n", file=sys.stderr)

    def statistics_report(self) -> str:
        """In the layout of `mlir-opt --mlir-pass-statistics`, summed over a file's parts."""
        lines = [report_heading("Pass statistics report")]
        for step, counts in zip(self._steps, self._counts):
            lines.append(_title(step))
            width = len(str(max(counts.values(), default=0)))
            lines += [f"  (S) {times:{width}} {name}" for name, times in sorted(counts.items())]
        return "\n".join(lines)


def _title(step: ModulePass) -> str:
    kind = type(step.usual if isinstance(step, LateStep) else step)
    return f"{kind.__name__.lstrip('_')} ({step.name})"


def _snapshot(module: ModuleOp) -> list[bytes | memoryview]:
    """Equal for equal programs. It copies no weights that are hex already."""
    return list(to_chunks(module, generic=True, debuginfo=True))
