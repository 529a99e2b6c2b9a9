"""The function as it was before the passes, indexed for comparing against."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable
from functools import cached_property
from itertools import islice
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.stand_ins import Examples
from tosa_lite.checking.traits import domains_of, effect_of, is_stepwise, learn_from
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.dialects.onnx.base import OUTPUT_NAMES
from tosa_lite.dialects.onnx.operators import RANDOM
from tosa_lite.evaluation.signature import input_names, output_names
from tosa_lite.ir.diagnostics import name_of
from tosa_lite.ir.domains import Domain, NonZero, Positive
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.locations import Origin, origin_of
from tosa_lite.ir.nesting import values_read_by
from tosa_lite.ir.op import constant_of, defining_op, is_constant, is_pure
from tosa_lite.ir.xdsl_internals import operands_of, ops_of, uses_of

_CLAMP_OPERANDS = 3  # at most: a value and two bounds


def position_of(origin: Origin | None) -> Hashable:
    """A node's name, or a place in a text. Not the file, which a pass may have swapped."""
    if origin is None:
        return None
    if origin.node is not None:
        return origin.node
    return origin.offset if origin.offset >= 0 else origin.source.name


def _identity_of(op: Operation) -> object:
    """Equal for an op that the passes left as it was."""
    constants = tuple(map(constant_of, op.operands)) if len(op.operands) <= _CLAMP_OPERANDS else ()
    splats = tuple(
        None if each is None or each.type.size > 1 else each.splat_value() for each in constants
    )
    fields = () if not op.operands else tuple(op.properties.items())
    return position_of(origin_of(op.location)), op.name, fields, splats


def module_of(function: FuncOp) -> ModuleOp:
    module = function.get_toplevel_object()
    assert isinstance(module, ModuleOp)
    return module


def constants_among(ops: Iterable[Operation]) -> set[SSAValue]:
    """The values that no input bears on."""
    constants: set[SSAValue] = set()
    for op in ops:
        is_foldable = is_pure(op) or (isinstance(op, OnnxOp) and op.op_type not in RANDOM)
        if is_constant(op) or (
            is_foldable and not op.regions and constants.issuperset(operands_of(op))
        ):
            constants.update(op.results)
    return constants


class Original:
    def __init__(self, function: FuncOp) -> None:
        self.function = function
        self.module = module_of(function)
        *self.ops, terminator = ops_of(function.body.blocks[0])
        self.outputs = list(operands_of(terminator))
        self.constants = constants_among(self.ops)
        self.order = {op: index for index, op in enumerate(self.ops)}
        self.results_at: dict[Hashable, list[SSAValue]] = defaultdict(list)
        for op in self.ops:
            varying = [result for result in op.results if result not in self.constants]
            self.results_at[position_of(origin_of(op.location))] += varying
        self.results_at.pop(None, None)  # ops without a location are found by their neighbours
        self.folded: dict[Operation, list[Any]] = {}  # the constants' values, once computed
        self._seen: set[Operation] = set()
        self._effects: dict[Operation, Effect] = {}
        self._domains: dict[Operation, list[tuple[SSAValue, Domain]]] = {}

    def order_of(self, value: SSAValue) -> int:
        owner = defining_op(value)
        return -1 if owner is None else self.order[owner]

    def effect(self, op: Operation) -> Effect:
        if op not in self._effects:
            is_weight = self.is_folded(op) and op in self.weight_ops
            self._effects[op] = Effect.MOVES if is_weight else effect_of(op)
        return self._effects[op]

    def is_folded(self, op: Operation) -> bool:
        return bool(op.results) and self.constants.issuperset(op.results)

    @cached_property
    def weight_ops(self) -> set[Operation]:
        """Those that prepare constants for ops that round, whose allowance covers them too."""
        found: set[Operation] = set()
        for op in filter(self.is_folded, reversed(self.ops)):
            users = (use.operation for result in op.results for use in uses_of(result))
            if all(user in found or self._rounds_at_run_time(user) for user in users):
                found.add(op)
        return found

    def _rounds_at_run_time(self, op: Operation) -> bool:
        if op not in self.order or self.is_folded(op) or op.regions:
            return False
        return self.effect(op) >= Effect.ROUNDS

    def learn(self, op: Operation, operands: Examples) -> None:
        """From the first values that an op ran on."""
        if op not in self._seen and isinstance(op, OnnxOp):
            self._seen.add(op)
            learn_from(op, operands)

    def untouched_by(self, result_ops: Iterable[Operation]) -> set[Operation]:
        """The ops that stand in the result as they were."""
        kept = set(map(_identity_of, result_ops))
        return {op for op in self.ops if _identity_of(op) in kept}

    def domains(self, op: Operation) -> list[tuple[SSAValue, Domain]]:
        """What an op asks of each of its operands that is not constant."""
        if op not in self._domains:
            self._domains[op] = [
                (operand, domain)
                for index, operand in enumerate(operands_of(op))
                if operand not in self.constants
                for domain in domains_of(op, index)
            ]
        return self._domains[op]

    def stretch(
        self, value: SSAValue, matched: Container[SSAValue], limit: int | None = None
    ) -> list[Operation]:
        """The ops that compute `value` from matched values, in order; or the nearest `limit`."""
        owner = defining_op(value)
        found = [] if owner is None else [owner]
        seen = set(found)
        for op in found:  # breadth first: the list grows meanwhile
            for operand in values_read_by(op):
                owner = defining_op(operand)
                if owner in self.order and owner not in seen and operand not in matched:
                    assert owner is not None
                    seen.add(owner)
                    if operand.first_use and not is_constant(owner):
                        found.append(owner)
            if limit is not None and len(found) >= limit:
                break
        return sorted(found, key=self.order.__getitem__)

    @cached_property
    def whole_when_exact(self) -> set[SSAValue]:
        """Quotients, roots and powers that are next rounded or compared, and their moved copies.

        41 / 41 must not come out just below 1 there, so these are judged with the op that follows.
        """
        feeding: set[SSAValue] = set()
        for op in reversed(self.ops):
            is_move = self.effect(op) is Effect.MOVES and not feeding.isdisjoint(op.results)
            if is_move or (self.effect(op) is Effect.EXACT and is_stepwise(op)):
                feeding.update(operands_of(op))
        found: set[SSAValue] = set()
        for op in self.ops:
            if feeding.isdisjoint(op.results):
                continue
            is_move = self.effect(op) is Effect.MOVES and not found.isdisjoint(operands_of(op))
            if is_move or (self.effect(op) is Effect.ROUNDS and _has_restricted_operand(op)):
                found.update(op.results)
        return found

    def successors(self, values: Iterable[SSAValue], limit: int) -> list[SSAValue]:
        """At most `limit` results of the ops that use them."""
        users = (use.operation for value in values for use in uses_of(value))
        results = (result for user in users if user in self.order for result in user.results)
        return list(dict.fromkeys(islice(results, limit)))

    @cached_property
    def by_name(self) -> dict[str, SSAValue]:
        """The tensors that the model's own format named."""
        named: list[tuple[str | None, SSAValue]] = []
        for op in self.ops:
            if isinstance(op, OnnxOp):
                named += zip(op.note(OUTPUT_NAMES) or (), op.results)
        named += zip(input_names(self.function), self.function.args)
        named += zip(output_names(self.function), self.outputs)
        return {name: value for name, value in named if name}

    def label(self, value: SSAValue) -> str:
        """A value as its user knows it."""
        op = defining_op(value)
        if op is None:
            return f"input {self.function.args.index(value)}"
        origin = origin_of(op.location)
        result = "the result" if len(op.results) == 1 else f"result {op.results.index(value)}"
        if origin is not None and origin.node is not None:
            kind = op.op_type if isinstance(op, OnnxOp) else name_of(op)
            return f"{result} of {kind} node '{origin.node}'"
        return f"{result} of '{name_of(op)}'"

    def origin(self, value: SSAValue) -> Origin | None:
        return origin_of((defining_op(value) or self.function).location)


def _has_restricted_operand(op: Operation) -> bool:
    domains = (each for index in range(len(op.operands)) for each in domains_of(op, index))
    return any(isinstance(domain, Positive | NonZero) for domain in domains)
