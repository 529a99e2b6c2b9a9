"""Converts one model to a list of operators, and reports on it."""

from __future__ import annotations

from collections import Counter

from xdsl.dialects.builtin import ModuleOp

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.structure import fix_default
from tosa_lite.evaluation import entry_function
from tosa_lite.from_onnx.driver import erase_unused
from tosa_lite.ir.diagnostics import Diagnostic, VerifyError, about, report
from tosa_lite.ir.op import Op
from tosa_lite.ir.xdsl_internals import erase, walk
from tosa_lite.lowering.converters import operator_name
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.passes.infer_shapes import InferShapesPass
from tosa_lite.targets.onnx.fitting import ListFitting
from tosa_lite.targets.onnx.vocabulary import Vocabulary
from tosa_lite.targets.onnx.written import copy_outputs, forbidden_operators


class Conversion:
    """Nothing is raised before `conclude`, so that every obstacle can be listed at once."""

    def __init__(self, module: ModuleOp, vocabulary: Vocabulary, options: LoweringOptions) -> None:
        self._module, self._vocabulary = module, vocabulary
        self._fitting = ListFitting(module, vocabulary, options)
        self._has_other_ops = any(
            isinstance(op, Op) and not isinstance(op, onnx.OnnxOp) for op in walk(module)
        )
        self._problems: list[Diagnostic] = []
        self._rewritten: Counter[str] = Counter()

    def fit_nodes(self) -> None:
        """A model that fits already stays just as it is."""
        if not self._fitting.forbidden_nodes():
            return
        self._take_out_what_cannot_run()
        nodes = self._fitting.forbidden_nodes()
        left = self._fitting.fit_nodes(nodes)
        self._rewritten.update(node.op_type for node in nodes if node not in left)
        for node, reason in left.items():
            kind = f" ({operator_name(node.op_domain, node.op_type)})" if node.op_domain else ""
            self._problems.append(about(node, f"is not in the list{kind}, and stays: {reason}"))

    def _take_out_what_cannot_run(self) -> None:
        """As for every target, inputs' defaults become constants, and what nothing reads goes."""
        for op in walk(self._module):
            if isinstance(op, onnx.Initializer) and op.value is not None:
                fix_default(op)
                erase(op)
            elif isinstance(op, onnx.Unused):
                erase(op)
        erase_unused(walk(self._module))

    def fit_other_ops(self) -> None:
        if self._has_other_ops:
            InferShapesPass().refine(self._module)
            for op, reason in self._fitting.fit_other_ops().items():
                self._problems.append(about(op, f"does not fit the list: {reason}"))
        copy_outputs(self._module, self._vocabulary)

    def conclude(self, *, may_fall_back: bool) -> None:
        problems = self._problems
        if not problems and (written := forbidden_operators(self._module, self._vocabulary)):
            problem = f"is written with {', '.join(written)}, which the list lacks"
            problems = [about(entry_function(self._module), problem)]
        if problems and not may_fall_back:
            raise VerifyError(*problems)
        for each in problems:
            report(each._replace(severity="warning"))
        kinds = ", ".join(f"{count} {name}" for name, count in self._rewritten.most_common())
        rewritten = f"{self._rewritten.total()} rewritten" + (f" ({kinds})" if kinds else "")
        report(Diagnostic("remark", f"onnx: {rewritten}, {len(problems)} left unlisted"))
