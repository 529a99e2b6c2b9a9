"""Takes ONNX nodes and whole operators to TOSA, and keeps what it finds in the way."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TypeGuard

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tosa_lite.dialects import onnx, quant
from tosa_lite.evaluation.signature import input_names
from tosa_lite.from_onnx.driver import is_node, understand
from tosa_lite.ir.diagnostics import Diagnostic, about, reporting_to
from tosa_lite.ir.locations import Origin, origin_of
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of, walk
from tosa_lite.lowering.converters import Scope
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.operators.base import StaticOp
from tosa_lite.operators.dialect import RECOGNIZERS, lowerings
from tosa_lite.quantization import casts
from tosa_lite.quantization.folding import FOLDING, UNFOLDING
from tosa_lite.rewriting import Decline, Rule
from tosa_lite.rewriting.driver import apply_rules
from tosa_lite.rewriting.rule import rules_in
from tosa_lite.targets.driver import Fitting
from tosa_lite.targets.sources import Sources
from tosa_lite.targets.tosa import fusion
from tosa_lite.targets.tosa.limits import check_fits_tosa, check_value
from tosa_lite.targets.verdict import TAKEN, Judge, Support, Verdict

_NOT_TOSA = Verdict(Support.REFUSED, "TOSA has no such operator")


class Conversion:
    """For one program. Nothing is raised, so that every obstacle can be listed at once."""

    def __init__(self, module: ModuleOp) -> None:
        self._module = module
        self._functions = list(filter(_is_a_model, walk(module)))
        self.nodes = Sources()
        self._problems: dict[object, Diagnostic] = {}
        self._places: dict[object, int] = {}

    @property
    def problems(self) -> list[Diagnostic]:
        """In program order, one for each node."""
        order = sorted(self._problems, key=lambda key: self._places.get(key, -1))
        return [self._problems[key] for key in order]

    def explained_places(self) -> set[Origin | None]:
        """Where later errors would repeat ours: at the ops that stay, and their constants."""
        stayed = [op for op in walk(self._module) if self._is_explained(op)]
        operands = (x for op in stayed for x in op.operands)
        fixed = [defining_op(x) for x in operands if constant_of(x) or onnx.is_absent(x)]
        return {origin_of(op.location) for op in (*stayed, *fixed) if op is not None}

    def stop_at(self, op: Operation, reason: object) -> None:
        problem = self.nodes.about(op, f"cannot be converted to TOSA: {reason}")
        self._problems.setdefault(Sources.key(op), problem)

    def understand(self, options: LoweringOptions, *, has_control_flow: bool = False) -> None:
        nodes = list(filter(is_node, walk(self._module)))
        self.nodes.record(nodes)
        self._places = {Sources.key(node): place for place, node in enumerate(nodes)}
        for function in self._functions:
            for index, argument in enumerate(function.args):
                if not type_of(argument).is_static:
                    self._problems[argument] = about(function, _unfixed_input(function, index))
        scope = Scope(options, has_control_flow)
        for node, reason in understand(self._module, scope=scope).items():
            if reason is not None:
                self.stop_at(node, reason)

    def recognize(self) -> None:
        if self._functions:
            apply_rules(self._module, RECOGNIZERS)

    def fold_quantization(self) -> None:
        if has_casts(self._module):
            with reporting_to(None):
                apply_rules(self._module, FOLDING)

    def lower(self, options: LoweringOptions) -> None:
        """Pools and scatters stay: they are lowered in the types that legalizing leaves."""
        if has_casts(self._module):
            # Weights first. Quantizing comes last, or its pieces would be taken for a decision.
            self._fit(partial(_refuses, quant.DequantizeCast), casts.lowerings(options))
            self._fit(_judge_unquantized_operators, lowerings(options))
            self._fit(partial(_refuses, quant.QuantizeCast), casts.lowerings(options), UNFOLDING)
        self._fit(partial(_refuses, StaticOp), lowerings(options))
        if self._functions:
            self._check_limits()
            apply_rules(self._module, rules_in(fusion))

    def lower_the_rest(self, options: LoweringOptions) -> None:
        for op, reason in apply_rules(self._module, lowerings(options)):
            self.stop_at(op, reason)

    def _fit(self, judge: Judge, rules: Sequence[Rule], tidying: Sequence[Rule] = ()) -> None:
        for op, reason in Fitting(judge, rules).run(self._module, tidying).items():
            self.stop_at(op, reason)

    def _check_limits(self) -> None:
        for op in walk(self._module):
            if op in self.nodes and not isinstance(op, onnx.OnnxOp):
                try:
                    check_fits_tosa(op)
                except Decline as reason:
                    self.stop_at(op, reason)
        for function in self._functions:
            ending = function.get_return_op()
            for index, value in enumerate(() if ending is None else operands_of(ending)):
                source = defining_op(value)
                try:
                    if not self._is_explained(source) and type_of(value).is_static:
                        check_value(value)
                except Decline as reason:
                    if source is not None and source in self.nodes:
                        self.stop_at(source, reason)
                    else:
                        message = f"cannot give output {index}: {reason}"
                        self._problems[value] = about(function, message)

    def _is_explained(self, op: Operation | None) -> bool:
        return op is not None and (is_node(op) or Sources.key(op) in self._problems)


def _is_a_model(op: Operation) -> TypeGuard[func.FuncOp]:
    return isinstance(op, func.FuncOp) and any(map(is_node, walk(op)))


def has_casts(module: ModuleOp) -> bool:
    return any(isinstance(op, quant.QuantCast) for op in walk(module))


def _refuses(kind: type[Operation], op: Operation) -> Verdict:
    return _NOT_TOSA if isinstance(op, kind) else TAKEN


def _judge_unquantized_operators(op: Operation) -> Verdict:
    """One that picks stored integers is lowered once they have lost their scale."""
    has_a_scale = any(type_of(value).element.quantization for value in operands_of(op))
    return TAKEN if has_a_scale else _refuses(StaticOp, op)


def _unfixed_input(function: func.FuncOp, index: int) -> str:
    name, tensor = input_names(function)[index], type_of(function.args[index])
    problem = f"has input {index if name is None else repr(name)} of type {tensor}"
    if not tensor.is_tensor:
        return f"{problem}, but TOSA has only tensors"
    return f"{problem}, but TOSA needs static shapes: fix it with --input-shape"
