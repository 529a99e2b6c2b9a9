"""Builds ops from their operands and Python values, working out their types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Attribute, Operation, SSAValue

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.op import UNDECIDED, Op
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import erase, new_op, set_type, value_at
from tosa_lite.numerics.elements import Element

OpT = TypeVar("OpT", bound=Op)
AnyOpT = TypeVar("AnyOpT", bound=Operation)


class OpBuilder:
    """Collects new ops in `ops`, outside any block, so that a rewrite can still be given up."""

    def __init__(self, location: Any = UNKNOWN_LOC) -> None:
        self.location = location
        self.ops: list[Operation] = []

    def build(
        self,
        cls: type[OpT],
        /,
        *operands: SSAValue,
        element: Element | None = None,
        results: int | None = None,
        **fields: Any,
    ) -> OpT:
        """Raises `Invalid` as the verifier would.

        `element` is the result's element type where the operands leave it open, as for `cast`.
        `results` is their number where it may vary. A field that is None keeps its default.
        """
        properties: dict[str, Attribute] = {}
        for name, field in cls.FIELDS.items():
            value = fields.pop(field.python_name, None)
            if value is None and field.always_stored:
                value = field.default
            if value is not None and (field.always_stored or value != field.default):
                properties[name] = value if isinstance(value, Attribute) else field.encode(value)
        if fields:
            raise TypeError(f"{cls.name} has no field '{min(fields)}'")
        count = sum(not slot.variadic for slot in cls.RESULTS) if results is None else results
        open_type = type_from(Tensor(None, element or UNDECIDED))
        op = self.adopt(new_op(cls, operands, [open_type] * count, properties, {}, self.location))
        try:
            inferred = op.inferred_types()
        except Invalid as error:
            raise Invalid(f"would need a '{cls.name}' that {error}") from None
        for result, tensor in zip(op.results, inferred, strict=True):
            set_type(result, type_from(tensor))
        return op

    def op(self, cls: type[Op], /, *operands: SSAValue, **options: Any) -> SSAValue:
        """The result of `build`."""
        return value_at(self.build(cls, *operands, **options).results, 0)

    def clone(self, op: Op, operands: Sequence[SSAValue], **changes: Any) -> SSAValue:
        """An op like `op`, on other operands and with some fields changed."""
        fields = {op.FIELDS[name].python_name: value for name, value in op.properties.items()}
        element = op.result_type.element
        result = self.op(type(op), *operands, element=element, **fields | changes)
        self.ops[-1].attributes = dict(op.attributes)
        self.retype(result, Tensor(type_of(result).shape, element))
        return result

    def adopt(self, op: AnyOpT) -> AnyOpT:
        """Takes a detached op that was made some other way."""
        op.location = self.location
        self.ops.append(op)
        return op

    def retype(self, value: SSAValue, tensor: Tensor) -> None:
        """Declares a new value's type otherwise than inferred: quantized, say, or less exact."""
        set_type(value, type_from(tensor))

    def discard(self) -> None:
        for op in reversed(self.ops):
            erase(op)
        self.ops = []
