"""Cuts an ONNX model in two: the nodes that follow from refused ones, and those that do not.

Only run-time tensors cross the cut. Each part has its own copy of the weights that it reads, and of
the constants that the model computes from shapes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.formats.onnx.submodel import Submodels
from tosa_lite.from_onnx.static_values import StaticValues
from tosa_lite.ir.nesting import values_read_by
from tosa_lite.ir.op import defining_op, is_pure
from tosa_lite.ir.xdsl_internals import users_of


class Partition:
    """At first the leading part is the whole model."""

    def __init__(self, model: ModuleOp) -> None:
        self._model = model
        self._parts = Submodels(model)
        self._static = StaticValues(model)
        self.nodes = self._parts.nodes
        self._reads = {node: values_read_by(node) for node in self.nodes}
        self._refused: set[Operation] = set()
        self._trailing: set[Operation] = set()  # the refused nodes, and those that follow from them
        self._from_weights: set[SSAValue] = set()
        self._fixed: set[SSAValue] = set()  # those, and what follows from them and from shapes
        for node in self.nodes:
            self._note_fixed_results(node)

    def _note_fixed_results(self, node: Operation) -> None:
        if is_pure(node) or isinstance(node, onnx.Initializer):
            for values in (self._from_weights, self._fixed):
                if values.issuperset(self._reads[node]):
                    values.update(node.results)
        self._fixed.update(filter(self._static.constant, node.results))

    # Moving the cut

    def refuse(self, nodes: Iterable[Operation]) -> bool:
        """Returns whether that has moved the cut."""
        count = len(self._trailing)
        for node in dict.fromkeys(nodes):
            # A refused constant is first tried folded. If that fails too, its users are at fault.
            is_folded = node in self._trailing
            self._refused.update(self._users_of(node) if is_folded else [node])
        self._spread()
        while untyped := [x for x in self._crossing() if self._static.type(x).shape is None]:
            self._refused.update(filter(None, map(defining_op, untyped)))  # a port needs a rank
            self._spread()
        return len(self._trailing) > count

    def _users_of(self, node: Operation) -> Iterator[Operation]:
        for result in node.results:
            for user in users_of(result):
                yield from (each for each in self.nodes if each.is_ancestor(user))

    def _spread(self) -> None:
        lost: set[SSAValue] = set()
        for node in self.nodes:
            if node in self._refused or not lost.isdisjoint(self._reads[node]):
                self._trailing.add(node)
                lost.update(x for x in node.results if self._static.constant(x) is None)

    def _is_from_leading_part(self, value: SSAValue) -> bool:
        """The rest computes a tensor without a name again."""
        node = defining_op(value)
        is_leading = node is not None and node not in self._trailing
        return is_leading and value not in self._fixed and self._parts.has_name(value)

    def _is_folded_in_rest(self, value: SSAValue) -> bool:
        return value not in self._from_weights and self._static.constant(value) is not None

    def _is_given_to_rest(self, value: SSAValue) -> bool:
        return self._is_from_leading_part(value) or self._is_folded_in_rest(value)

    def _read_by_rest(self) -> set[SSAValue]:
        return self._parts.needed_for(self._parts.outputs, self._is_given_to_rest)

    def _crossing(self) -> list[SSAValue]:
        """The model's own outputs first, and then in the order of their nodes."""
        read = self._read_by_rest()
        results = (result for node in self.nodes for result in node.results)
        ordered = dict.fromkeys((*self._parts.outputs, *results))
        return [x for x in ordered if x in read and self._is_from_leading_part(x)]

    # The parts

    @property
    def has_leading_part(self) -> bool:
        return bool(self._crossing())

    def leading_part(self) -> ModuleOp:
        if not self._trailing:
            return self._parts.whole(self._static.type)

        def is_folded(value: SSAValue) -> bool:
            return defining_op(value) in self._trailing

        outputs = self._crossing()
        needed = self._parts.needed_for(outputs, is_folded)
        return self._extracted([], outputs, filter(is_folded, needed))

    def rest(self) -> ModuleOp:
        """It gives all of the model's outputs, also those that it only passes on."""
        folded = filter(self._is_folded_in_rest, self._read_by_rest())
        return self._extracted(self._crossing(), self._parts.outputs, folded)

    def _extracted(
        self, inputs: list[SSAValue], outputs: list[SSAValue], folded: Iterable[SSAValue]
    ) -> ModuleOp:
        constants = {x: constant for x in folded if (constant := self._static.constant(x))}
        return self._parts.extracted(inputs, outputs, constants, self._static.type)

    # For the report

    def counts(self) -> tuple[int, int]:
        """How many nodes each part has that compute at run time."""
        working = [n for n in self.nodes if not self._fixed.issuperset(n.results)]
        left = sum(node in self._trailing for node in working)
        return len(working) - left, left

    def first_refused_operators(self) -> list[str]:
        """Of the nodes that the leading part ends before."""
        found: dict[str, None] = {}
        for node in self.nodes:
            sources = (defining_op(x) for x in self._reads[node] if x not in self._fixed)
            is_first = node in self._refused and self._trailing.isdisjoint(sources)
            if is_first and isinstance(node, onnx.OnnxOp) and not node.IS_CONSTANT:
                found[node.op_type] = None
        return list(found)
