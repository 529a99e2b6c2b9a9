"""What is known of a model's tensors before it runs, for passes that leave its nodes in place.

ONNX's own inference loses sizes and constants in the shape arithmetic that exporters write.
Understanding a copy of the model finds them.
"""

from __future__ import annotations

from collections.abc import Iterable

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.quantization import known_values
from tosa_lite.from_onnx.driver import SIZE_READERS, understand
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.nesting import values_read_by
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of, replace_uses, walk


class StaticValues:
    """It holds whatever a caller gives for an input that has a default.

    Without a module, it knows just what each value states.
    """

    def __init__(self, module: ModuleOp | None) -> None:
        self._types: dict[SSAValue, Tensor] = {}
        self._constants: dict[SSAValue, Constant] = {}
        if module is not None:
            self._look_at(module)

    def _look_at(self, module: ModuleOp) -> None:
        copy = module.clone()
        self._originals = dict(zip(walk(copy), walk(module)))
        _make_defaults_arguments(self._originals)
        with reporting_to(None):
            understand(copy, self._note_inputs)
        for op, original in self._originals.items():
            if isinstance(op, FuncOp) and len(op.body.blocks) == 1:
                self._note(_returned(original), _returned(op))
        self._originals.clear()

    def type(self, value: SSAValue) -> Tensor:
        return self._types.get(value) or type_of(value)

    def constant(self, value: SSAValue) -> Constant | None:
        return constant_of(value) or self._constants.get(value)

    def hand_over(self, old: SSAValue, new: SSAValue) -> None:
        """For a value that takes another's place."""
        if old in self._types:
            self._types[new] = self._types[old]
        if old in self._constants:
            self._constants[new] = self._constants[old]

    def _note_inputs(self, node: Operation) -> None:
        original, loop = self._originals.get(node), _innermost_with_arguments(node)
        if original is None or loop is None:
            return
        # In a loop that is being unrolled, what it sees holds for one iteration only.
        if self._originals.get(loop) is _innermost_with_arguments(original):
            self._note(operands_of(original), operands_of(node))

    def _note(self, originals: Iterable[SSAValue], understood: Iterable[SSAValue]) -> None:
        for original, value in zip(originals, understood):
            if type_of(value).is_tensor and type_of(value).is_static:
                self._types[original] = type_of(value)
            if (constant := constant_of(value)) is not None:
                self._constants[original] = constant


def may_know_more(ops: Iterable[Operation], values: Iterable[SSAValue]) -> bool:
    """A quick test of whether `StaticValues` is worth its time, for some values among `ops`."""
    fixed: set[SSAValue] = set()
    for op in ops:
        reads_only_sizes = isinstance(op, onnx.OnnxOp) and op.op_type in SIZE_READERS
        if reads_only_sizes or fixed.issuperset(values_read_by(op)):
            fixed.update(op.results)
    stated = (x for x in values if not onnx.is_absent(x) and known_values(x) is None)
    return any(x in fixed or not type_of(x).is_static for x in stated)


def _make_defaults_arguments(ops: Iterable[Operation]) -> None:
    for op in ops:
        if type(op) is onnx.Initializer and op.value is not None and op.parent is not None:
            argument = op.parent.insert_arg(op.results[0].type, len(op.parent.args))
            replace_uses(op.results[0], argument)


def _returned(function: Operation) -> Iterable[SSAValue]:
    ending = function.regions[0].block.last_op
    return () if ending is None else operands_of(ending)


def _innermost_with_arguments(op: Operation) -> Operation | None:
    """The loop around an op, or else its function."""
    while op.parent is not None and (holder := op.parent_op()) is not None:
        if op.parent.args or isinstance(holder, FuncOp):
            return holder
        op = holder
    return None
