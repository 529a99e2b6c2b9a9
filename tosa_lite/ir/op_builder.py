"""Builds ops from their operands and Python values, working out their types."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Attribute, Operation, SSAValue, TypeAttribute
from xdsl.utils.exceptions import VerifyException

from tosa_lite.ir.diagnostics import Invalid, UsageError
from tosa_lite.ir.fields import Field
from tosa_lite.ir.op import UNDECIDED, Op
from tosa_lite.ir.types import Tensor, element_of, type_from, type_of
from tosa_lite.ir.usage import expect, misuse, subclass_of
from tosa_lite.ir.verifier import check_detached, is_elementwise_arith
from tosa_lite.ir.xdsl_internals import VALUE, erase, new_op, set_type, value_at
from tosa_lite.numerics.elements import Element

OpT = TypeVar("OpT", bound=Op)
AnyOpT = TypeVar("AnyOpT", bound=Operation)


def as_element(given: object) -> Element:
    """Our element type, from that or from xDSL's."""
    if type(given) is Element:
        return given
    if not isinstance(given, TypeAttribute):
        raise misuse("element", "an element type, such as xDSL's f32", given)
    return element_of(given)


def _encoded(cls: type[Op], field: Field[Any], value: Any) -> Attribute:
    if isinstance(value, Attribute):
        return value
    try:
        return field.encode(value)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        name = f"field '{field.python_name}' of '{cls.name}'"
        raise UsageError(f"{name} must be {field.expected}, not {value!r:.80}") from error


@cache
def _single_results(cls: type[Op]) -> int:
    return sum(not slot.variadic for slot in cls.RESULTS)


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
        if not (isinstance(cls, type) and hasattr(cls, "FIELDS")):
            raise misuse("the op to build", "a subclass of Op", cls)
        for operand in operands:
            if not isinstance(operand, VALUE):
                raise misuse(f"each operand of '{cls.name}'", "a value", operand)
        element = UNDECIDED if element is None else as_element(element)
        properties: dict[str, Attribute] = {}
        for name, field in cls.FIELDS.items():
            value = fields.pop(field.python_name, None)
            if value is None and field.always_stored:
                value = field.default
            if value is not None and (field.always_stored or value != field.default):
                properties[name] = _encoded(cls, field, value)
        if fields:
            raise UsageError(f"'{cls.name}' has no field '{min(fields)}'")
        count = _single_results(cls) if results is None else results
        open_type = type_from(Tensor(None, element))
        op = self.adopt(new_op(cls, operands, [open_type] * count, properties, {}, self.location))
        try:
            inferred = op.inferred_types()
        except Invalid as error:
            raise Invalid(f"would need a '{cls.name}' that {error}") from None
        for result, tensor in zip(op.results, inferred, strict=True):
            set_type(result, type_from(tensor))
        return op

    def op(self, cls: type[Any], /, *arguments: Any, **options: Any) -> SSAValue:
        """The first result of `build`; for any other xDSL op, of `cls(*arguments, **options)`."""
        op: Operation
        if hasattr(cls, "FIELDS"):
            op = self.build(cls, *arguments, **options)
        else:
            op = self._construct(cls, arguments, options)
        if not op.results:
            raise UsageError(f"'{cls.name}' has no result: make it, and pass it to `adopt`")
        return value_at(op.results, 0)

    def _construct(
        self, cls: type[Operation], arguments: Sequence[Any], options: dict[str, Any]
    ) -> Operation:
        if not subclass_of(Operation)(cls):
            raise misuse("the op to build", "an op's class", cls)
        try:
            op = self.adopt(cls(*arguments, **options))
        except (AttributeError, TypeError, ValueError, VerifyException) as error:
            raise UsageError(f"{cls.__name__} does not take these arguments: {error}") from error
        self.expect_placed(op.operands)
        if is_elementwise_arith(cls):
            from tosa_lite.ir.arith_rules import shape_comparison

            shape_comparison(op)
        try:
            check_detached(op)
        except Invalid as error:
            raise Invalid(f"would need a '{cls.name}' that {error}") from None
        return op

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
        expect("the op to adopt", op, Operation, "an op")
        op.location = self.location
        self.ops.append(op)
        return op

    def expect_placed(self, values: Iterable[SSAValue | None]) -> None:
        """An op that is neither in the program nor in `ops` would be lost."""
        for value in values:
            owner = getattr(value, "op", None)
            if owner is not None and owner.parent is None and owner not in reversed(self.ops):
                raise UsageError(
                    f"a new '{owner.name}' must come from `op`, or be given to `adopt`"
                )

    def retype(self, value: SSAValue, tensor: Tensor) -> None:
        """Declares a new value's type otherwise than inferred: quantized, say, or less exact."""
        set_type(value, type_from(tensor))

    def discard(self) -> None:
        for op in reversed(self.ops):
            erase(op)
        self.ops = []
