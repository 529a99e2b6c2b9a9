"""The base class of our ops. An op is one place: its fields, its shape rule and its meaning."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Sequence
from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from xdsl import irdl
from xdsl.dialects.builtin import UNKNOWN_LOC, NoneType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.traits import Commutative, ConstantLike, HasFolder, OpTrait, Pure
from xdsl.utils.exceptions import VerifyException

from tosa_lite.ir.assembly import OpReader, OpWriter
from tosa_lite.ir.attribute_text import text_of
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.dense_attributes import constant_in, dense
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Domain
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import REQUIRED, Field
from tosa_lite.ir.operands import Operands, OperandSlot, Result, Results, Slot
from tosa_lite.ir.stock_assembly import StockReader, StockWriter
from tosa_lite.ir.types import Shape, Tensor, type_of, types_agree, types_of
from tosa_lite.ir.usage import misuse
from tosa_lite.ir.xdsl_internals import new_op, operands_of, value_at
from tosa_lite.numerics import Undefined
from tosa_lite.numerics.elements import SHAPE, Element

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

OpT = TypeVar("OpT", bound=Operation)

UNDECIDED = Element("?", "opaque", 0, foreign=NoneType())  # while the builder infers a result
ARITH_CONSTANT = "arith.constant"  # known by its name, since importing `arith` slows start-up

_TRAIT_FLAGS = frozenset(["IS_PURE", "IS_CONSTANT", "IS_COMMUTATIVE"])


class _FoldsToItsValue(HasFolder):
    """How xDSL asks a `ConstantLike` op for its value."""

    @classmethod
    def fold(cls, op: Operation) -> Sequence[Attribute] | None:
        constant = constant_held_by(op)
        return None if constant is None else [dense(constant)]


class _OpClass(ABCMeta):
    """Makes `isinstance` quick: on xDSL's abstract classes it also looks for virtual subclasses."""

    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__


class Op(irdl.IRDLOperation, metaclass=_OpClass):
    """An IRDL op whose definition comes from `Operand`, `Result` and `Field` members.

    Fields read as Python values (`op.kernel` is a tuple), and the attributes behind them are in
    `op.properties`. xDSL's `OpDef` is built on demand: a hundred of them would slow start-up.
    A class that sets no `traits` gets those that `IS_PURE` and the two flags after it stand for.
    """

    traits = irdl.traits_def(Pure())

    OPERANDS: ClassVar[tuple[OperandSlot[Any], ...]] = ()
    RESULTS: ClassVar[tuple[Slot[Any], ...]] = ()
    FIELDS: ClassVar[dict[str, Field[Any]]] = {}
    REGIONS: ClassVar[tuple[str, ...]] = ()
    HAS_VARIADIC_OPERANDS: ClassVar[bool] = False

    IS_PURE: ClassVar[bool] = True  # may be merged with its twin, and erased if unused
    IS_CONSTANT: ClassVar[bool] = False
    IS_COMMUTATIVE: ClassVar[bool] = False  # in its first two operands
    EFFECT: ClassVar[Effect] = Effect.SUMS
    DOMAINS: ClassVar[tuple[Domain | None, ...]] = ()  # of the first operands, for `domain`
    IS_ELEMENTWISE: ClassVar[bool] = False
    IS_STEPWISE: ClassVar[bool] = False  # an ulp more in an operand may change a result by a step
    HAS_KEYWORD_SPELLING: ClassVar[bool] = False
    HAS_OWN_SYNTAX: ClassVar[bool] = False  # overrides `read` and `write`
    PRINTS_GENERIC_IN: ClassVar[tuple[str, ...]] = ()  # spellings that have no custom form for it

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "traits" not in vars(cls) and not _TRAIT_FLAGS.isdisjoint(vars(cls)):
            cls.traits = irdl.lazy_traits_def(cls._flagged_traits)
        if not any(isinstance(member, (Slot, Field)) for member in vars(cls).values()):
            return
        members = {m.name: m for m in (*cls.OPERANDS, *cls.RESULTS)} | {
            field.python_name: field for field in cls.FIELDS.values()
        }
        for name, member in vars(cls).items():
            if isinstance(member, (Slot, Field)):
                members[name] = member
        cls.FIELDS = {m.name: m for m in members.values() if isinstance(m, Field)}
        cls.OPERANDS = cls._place([m for m in members.values() if isinstance(m, OperandSlot)])
        cls.RESULTS = cls._place([m for m in members.values() if isinstance(m, (Result, Results))])
        cls.HAS_VARIADIC_OPERANDS = any(slot.variadic for slot in cls.OPERANDS)

    @classmethod
    def _flagged_traits(cls) -> tuple[OpTrait, ...]:
        traits: list[OpTrait] = [Pure()] if cls.IS_PURE else []
        if cls.IS_CONSTANT:
            traits += [ConstantLike(), _FoldsToItsValue()]
        if cls.IS_COMMUTATIVE:
            traits.append(Commutative())
        return tuple(traits)

    @classmethod
    def _place(cls, slots: Sequence[Any]) -> tuple[Any, ...]:
        placed, offset = [], 0
        for index, slot in enumerate(slots):
            if slot.name not in vars(cls) and (slot.variadic or offset):
                slot = copy(slot)  # its place may differ from that in the base class
                setattr(cls, slot.name, slot)
            slot.index = index + offset
            if isinstance(slot, Operands):
                slot.following, offset = len(slots) - index - 1, -len(slots)
            placed.append(slot)
        return tuple(placed)

    # What a subclass defines

    def infer(self, *args: Any, **kwargs: Any) -> Tensor | Sequence[Tensor]:
        """The shape rule: the result types, from a `Tensor` or `Sizes` for each operand.

        It raises `Invalid`. It is the verifier, the builder's type inference, and the run-time
        check of dynamic shapes.
        """
        return [type_of(result) for result in self.results]

    def evaluate(self, *args: Any, **kwargs: Any) -> Any:
        """The meaning: an array for each result, from an array or a tuple for each operand.

        It raises `Undefined`. Results are converted to their declared element types afterwards.
        """
        raise Undefined("has no NumPy meaning")

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        """The values that operand `index` may have, given the shapes of all operands.

        A size that is dynamic in the program is the one that the generated inputs will have.
        """
        return self.DOMAINS[index] if index < len(self.DOMAINS) else None

    @property
    def constant(self) -> Constant | None:
        """The value of an op with `IS_CONSTANT`."""
        return None

    @property
    def effect(self) -> Effect:
        """`EFFECT`, unless an op's fields or types decide it."""
        return self.EFFECT

    @property
    def is_stepwise(self) -> bool:
        """`IS_STEPWISE`, likewise."""
        return self.IS_STEPWISE

    # Types

    @property
    def result_type(self) -> Tensor:
        return type_of(value_at(self.results, 0))

    def result_element(self, default: Element | None = None) -> Element:
        """For ops whose operands do not settle it: the declared element type."""
        element = type_of(value_at(self.results, 0)).element
        if element is not UNDECIDED:
            return element
        if default is None:
            raise Invalid("needs its result's element type to be given")
        return default

    def operand_slots(self) -> Sequence[OperandSlot[Any]]:
        """The slot of each operand."""
        slots, count = self.OPERANDS, len(operands_of(self))
        if self.HAS_VARIADIC_OPERANDS:
            if count < len(slots) - 1:
                raise Invalid(f"expects at least {len(slots) - 1} operands, but has {count}")
            spread = count - len(slots) + 1
            return [slot for slot in slots for _ in range(spread if slot.variadic else 1)]
        if count != len(slots):
            names = ", ".join(slot.name for slot in slots)
            raise Invalid(f"expects {len(slots)} operands ({names}), but has {count}")
        return slots

    def inferred_types(self) -> Sequence[Tensor]:
        arguments: list[Any] = []
        slots: Sequence[OperandSlot[Any]] = self.OPERANDS
        operands = operands_of(self)
        if self.HAS_VARIADIC_OPERANDS or len(slots) != len(operands):
            slots = self.operand_slots()
        for slot, value, declared in zip(slots, operands, types_of(operands)):
            tensor = slot.admit(declared)
            if tensor.element is SHAPE:
                arguments.append(ints_of(value) or (None,) * tensor.dims[0])
            else:
                arguments.append(tensor)
        types = self.infer(*arguments)
        return (types,) if type(types) is Tensor else types  # type: ignore[return-value]

    def check(self) -> None:
        """Raises `Invalid` unless the op is well formed."""
        if self.FIELDS or self.properties:
            self._check_properties()
        slots, results = self.RESULTS, self.results
        if len(results) != len(slots) and not (
            slots and slots[-1].variadic and len(results) >= len(slots) - 1
        ):
            raise Invalid(f"expects {len(slots)} results, but has {len(results)}")
        if len(self.regions) != len(self.REGIONS):
            raise Invalid(f"expects {len(self.REGIONS)} regions, but has {len(self.regions)}")
        inferred = self.inferred_types()
        if len(inferred) != len(results):
            raise Invalid(f"expects {len(inferred)} results, but has {len(results)}")
        for result, expected in zip(results, inferred):
            declared = type_of(result)
            if declared != expected and not types_agree(declared, expected):
                raise Invalid(f"result type {declared} does not match the inferred type {expected}")

    def _check_properties(self) -> None:
        properties, known = self.properties, 0
        for name, field in self.FIELDS.items():
            attribute = properties.get(name)
            if attribute is not None:
                known += 1
                if not field.accepts(attribute):
                    given = text_of(attribute)
                    raise Invalid(f"attribute '{name}' must be {field.expected}, not {given}")
            elif field.default is REQUIRED:
                raise Invalid(f"requires attribute '{name}'")
        if known != len(properties):
            raise Invalid(f"has no property '{min(properties.keys() - self.FIELDS.keys())}'")

    # Text

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        """The custom form, after the op's name."""
        names = reader.value_names()
        properties, attributes = reader.properties_and_attributes(cls.FIELDS)
        reader.expect(":")
        inputs, outputs = reader.signature()
        operands = reader.resolve_all(names, inputs)
        return new_op(cls, operands, outputs, properties, attributes, UNKNOWN_LOC)

    def write(self, writer: OpWriter) -> None:
        operands = operands_of(self)
        middle = writer.properties_and_attributes(self) if self.FIELDS or self.attributes else ""
        writer.write(
            f" {writer.names(operands)}{middle} : {writer.signature(operands, self.results)}"
        )

    # xDSL's protocol

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls.read(StockReader(parser))

    def print(self, printer: Printer) -> None:
        self.write(StockWriter(printer))

    def verify_(self) -> None:
        try:
            self.check()
        except Invalid as error:
            raise VerifyException(f"'{self.name}' op {error}") from None

    @classmethod
    def get_irdl_definition(cls) -> irdl.OpDef:
        return _definition(cls)


@cache
def _definition(cls: type[Op]) -> irdl.OpDef:
    anything = irdl.AnyAttr()
    definition = irdl.OpDef(cls.name, traits=cls.traits)
    for operand in cls.OPERANDS:
        operand_kind = irdl.VarOperandDef if operand.variadic else irdl.OperandDef
        definition.operands.append((operand.name, operand_kind(anything)))
    for result in cls.RESULTS:
        result_kind = irdl.VarResultDef if result.variadic else irdl.ResultDef
        definition.results.append((result.name, result_kind(anything)))
    for name, field in cls.FIELDS.items():
        required = field.default is REQUIRED or field.always_stored
        default: Attribute | None = field.encode(field.default) if field.always_stored else None
        kind = irdl.PropertyDef if required else irdl.OptPropertyDef
        definition.properties[name] = kind(anything, default)
    definition.regions = [(name, irdl.RegionDef()) for name in cls.REGIONS]
    return definition


def defining_op(value: SSAValue) -> Operation | None:
    return getattr(value, "op", None)


def _expect_value(value: object) -> None:
    """None stands for an optional operand that is absent."""
    if not hasattr(value, "first_use") and value is not None:  # faster than isinstance
        raise misuse("value", "a value, such as an op's operand or result", value)


def producer(value: SSAValue, cls: type[OpT]) -> OpT | None:
    """The op that makes `value`, if it is of exactly this class."""
    op = getattr(value, "op", None)
    if type(op) is cls:
        return op
    if op is None:
        _expect_value(value)
    if not isinstance(cls, type):
        raise misuse("cls", "an op's class", cls)
    return None


def is_constant(op: Operation | None) -> bool:
    flag: bool | None = getattr(op, "IS_CONSTANT", None)
    if flag is None:
        return op is not None and op.name == ARITH_CONSTANT
    return flag


def constant_held_by(op: Operation) -> Constant | None:
    """The tensor of a constant op, even if the file left its weights out."""
    if isinstance(op, Op):
        return op.constant
    return constant_in(op.properties.get("value")) if op.name == ARITH_CONSTANT else None


def constant_of(value: SSAValue) -> Constant | None:
    """The contents of a value that is constant and that the file holds."""
    op = getattr(value, "op", None)
    if op is None:
        _expect_value(value)
        return None
    flag: bool | None = getattr(op, "IS_CONSTANT", None)  # None for xDSL's own ops
    if flag is False:
        return None
    constant = op.constant if flag else constant_held_by(op)
    if type(constant) is not Constant or (constant.resource and constant.is_elided):
        return None
    return constant


def ints_of(value: SSAValue) -> tuple[int, ...] | None:
    """The entries of a constant shape, or of another short constant."""
    constant = constant_of(value)
    return None if constant is None else constant.values()


def splat_of(value: SSAValue) -> Any:
    """The one number that fills a constant, or None."""
    constant = constant_of(value)
    return None if constant is None else constant.splat_value()


def is_pure(op: Operation) -> bool:
    """Whether an op only computes its results. Ops that we do not know may do anything."""
    pure: bool | None = getattr(op, "IS_PURE", None)
    if pure is None:
        from xdsl.traits import IsTerminator, is_side_effect_free

        return not op.has_trait(IsTerminator) and is_side_effect_free(op)
    return pure


def concrete_ops(family: type[OpT]) -> list[type[OpT]]:
    """The classes below `family` that name an op, in the order of their names."""
    found = {cls for subclass in family.__subclasses__() for cls in concrete_ops(subclass)}
    return sorted(found | {family} if "name" in vars(family) else found, key=lambda cls: cls.name)
