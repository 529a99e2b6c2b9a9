"""`--check`: compares a program before and after its passes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.passes import ModulePass

from tosa_lite.checking.function_check import FunctionCheck
from tosa_lite.checking.runners import DEFAULT
from tosa_lite.checking.schedule import NothingRan
from tosa_lite.evaluation.signature import entry_function, functions_of, is_public
from tosa_lite.ir import onnx_form
from tosa_lite.ir.approximations import StatedErrors
from tosa_lite.ir.diagnostics import CheckError, Diagnostic, report
from tosa_lite.ir.locations import origin_of
from tosa_lite.numerics import Array


@dataclass(frozen=True)
class Check:
    """`original` is a copy from before `passes` ran."""

    original: ModuleOp
    passes: Sequence[ModulePass]
    context: Context
    backend: str = DEFAULT
    seed: int = 0
    function: str | None = None
    inputs: Sequence[Array] | None = None
    wants_report: bool = False
    stated_errors: StatedErrors = field(default_factory=dict)

    def against(self, result: ModuleOp, rest: ModuleOp | None = None) -> None:
        """Raises `CheckError` if any function's results differ, or if none could be run.

        With `rest`, `result` is the model's leading part, and both name their inputs and outputs.
        """
        if self.backend != DEFAULT:  # the others run what would be written to a file
            result = onnx_form.of(result)
        skipped, functions = [], self._functions()
        for function in functions:
            try:
                FunctionCheck(self, function, result, rest).run()
            except NothingRan as error:
                problem = error.diagnostics[0]
                message = f"@{function.sym_name.data} could not be run: {problem.message}"
                skipped.append(problem._replace(message=message))
        if len(skipped) == len(functions):
            nothing = "--check found nothing that it could run, so nothing was checked"
            raise CheckError(*skipped, Diagnostic("error", nothing, origin_of(result.location)))
        for problem in skipped:
            report(problem._replace(severity="warning", message=f"not checked: {problem.message}"))

    def _functions(self) -> list[FuncOp]:
        if self.function is not None or self.inputs is not None:
            return [entry_function(self.original, self.function)]
        functions = functions_of(self.original)
        return [*filter(is_public, functions)] or functions
