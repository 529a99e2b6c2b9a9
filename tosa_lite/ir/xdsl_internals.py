"""Graph edits at a fraction of xDSL's cost. Only this module touches the IR's private members.

xDSL's own methods check and copy at every step, which makes `Operation.create` cost more than
reading an op's text does. These keep the same invariants and skip the checks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue, SSAValues, Use

OpT = TypeVar("OpT", bound=Operation)
AttributeT = TypeVar("AttributeT", bound=Attribute)

_new = object.__new__
_set = object.__setattr__
_WIDE = 64
_NO_VALUES: Any = SSAValues()

operands_of: Callable[[Operation], Sequence[SSAValue]] = attrgetter("_operands")
type_attribute_of: Callable[[SSAValue], Any] = attrgetter("_type")
successors_of: Callable[[Operation], Sequence[Block]] = attrgetter("_successors")
value_at: Callable[[Sequence[SSAValue], int], SSAValue] = tuple.__getitem__  # type: ignore[assignment]


def new_attribute(cls: type[AttributeT], **fields: object) -> AttributeT:
    """An attribute from fields that are known to be valid."""
    attribute = _new(cls)
    for name, value in fields.items():
        _set(attribute, name, value)
    return attribute


def new_data(cls: type[AttributeT], data: object) -> AttributeT:
    attribute = _new(cls)
    _set(attribute, "data", data)
    return attribute


def new_op(
    cls: type[OpT],
    operands: Sequence[SSAValue],
    result_types: Iterable[Attribute],
    properties: dict[str, Attribute],
    attributes: dict[str, Attribute],
    location: Any,
    regions: Sequence[Region] = (),
) -> OpT:
    """A detached op, which takes the two dictionaries as its own."""
    op = _new(cls)
    uses = []
    for index, value in enumerate(operands):
        following = value.first_use
        value.first_use = use = Use(op, index, None, following)
        if following is not None:
            following._prev_use = use
        uses.append(use)
    results = []
    for index, result_type in enumerate(result_types):
        result: OpResult = _new(OpResult)
        result.first_use = result._name = None
        result._type = result_type
        result.op = op
        result.index = index
        results.append(result)
    op._operands = SSAValues(operands) if uses else _NO_VALUES
    op._operand_uses = tuple(uses)
    op.results = SSAValues(results)
    op.properties = properties
    op.attributes = attributes
    op.location = location
    op.parent = op._next_op = op._prev_op = None
    for region in regions:
        op.add_region(region)
    return op


def set_type(value: SSAValue, value_type: Attribute) -> None:
    value._type = value_type


def insert(block: Block, op: Operation, before: Operation | None = None) -> None:
    """Puts a detached op into a block: at its end, or before one of its ops."""
    previous = block._last_op if before is None else before._prev_op
    op.parent, op._prev_op, op._next_op = block, previous, before
    if previous is None:
        block._first_op = op
    else:
        previous._next_op = op
    if before is None:
        block._last_op = op
    else:
        before._prev_op = op


def erase(op: Operation) -> None:
    """Removes an op, attached or not, whose results have no uses."""
    if op.parent is not None:
        op.parent.detach_op(op)
    op.drop_all_references()


def uses_of(value: SSAValue) -> Iterator[Use]:
    use = value.first_use
    while use is not None:
        following = use._next_use
        yield use
        use = following


def users_of(value: SSAValue) -> list[Operation]:
    """One entry for each use."""
    users = []
    use = value.first_use
    while use is not None:
        users.append(use._operation)
        use = use._next_use
    return users


def replace_uses(
    old: SSAValue, new: SSAValue, unsettled: list[Operation] | None = None
) -> list[Operation]:
    """Returns the ops that changed.

    xDSL keeps operands in a tuple, so replacing those of a wide op one by one is quadratic. Given
    `unsettled`, such an op keeps a list instead and is noted there, until the caller `settle`s it.
    """
    users: dict[int, Any] = {}
    for use in uses_of(old):
        user = users[id(use._operation)] = use._operation
        if type(operands := user._operands) is SSAValues:
            user._operands = operands = list(operands)  # type: ignore[assignment]
            if unsettled is not None and len(operands) > _WIDE:
                unsettled.append(user)
        operands[use._index] = new  # type: ignore[index]
        new.add_use(use)
    old.first_use = None
    settle(user for user in users.values() if unsettled is None or len(user._operands) <= _WIDE)
    return list(users.values())


def settle(ops: Iterable[Operation]) -> None:
    for op in ops:
        op._operands = SSAValues(op._operands)


def set_operands(op: Operation, operands: Sequence[SSAValue]) -> None:
    for old, new, use in zip(op._operands, operands, op._operand_uses, strict=True):
        if old is not new:
            old.remove_use(use)
            new.add_use(use)
    op._operands = SSAValues(operands)


def ops_of(block: Block) -> list[Operation]:
    """A snapshot, so the caller may edit the block."""
    ops = []
    op = block._first_op
    while op is not None:
        ops.append(op)
        op = op._next_op
    return ops


def blocks_of(region: Region) -> list[Block]:
    blocks = []
    block = region._first_block
    while block is not None:
        blocks.append(block)
        block = block._next_block
    return blocks


def walk(root: Operation) -> list[Operation]:
    """Every op inside `root`, each before the ops that it holds."""
    found = []
    for region in root.regions:
        for block in blocks_of(region):
            for op in ops_of(block):
                found.append(op)
                if op.regions:
                    found += walk(op)
    return found
