"""Graph edits at a fraction of xDSL's cost. Only this module touches the IR's private members.

xDSL's own methods check and copy at every step, which makes `Operation.create` cost more than
reading an op's text does. These keep the same invariants and skip the checks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from xdsl.dialects.builtin import ArrayAttr, IntAttr, TensorType
from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue, SSAValues, Use

OpT = TypeVar("OpT", bound=Operation)
AttributeT = TypeVar("AttributeT", bound=Attribute)

_new = object.__new__
_set = object.__setattr__
_WIDE = 64  # operands: see `replace_uses`

# For `isinstance`, which is quick for an exact class and slow for an abstract one.
VALUE = (OpResult, SSAValue)

operands_of: Callable[[Operation], Sequence[SSAValue]] = attrgetter("_operands")
type_attribute_of: Callable[[SSAValue], Any] = attrgetter("_type")
# What we remember on a value's type. Each raises AttributeError if it has not been remembered yet.
remembered_view_of: Callable[[SSAValue], Any] = attrgetter("_type.tosa_lite_view")
remembered_text_of: Callable[[SSAValue], str] = attrgetter("_type.tosa_lite_text")
successors_of: Callable[[Operation], Sequence[Block]] = attrgetter("_successors")
previous_op: Callable[[Operation], Operation | None] = attrgetter("_prev_op")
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


def new_tensor_type(
    sizes: tuple[IntAttr, ...], element: Attribute, encoding: Attribute
) -> Attribute:
    shape, attribute = _new(ArrayAttr), _new(TensorType)
    _set(shape, "data", sizes)
    _set(attribute, "shape", shape)
    _set(attribute, "element_type", element)
    _set(attribute, "encoding", encoding)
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
    """A detached op, which takes the two dictionaries as its own.

    Every member that may change is set, although xDSL's classes have defaults: CPython stores an
    object compactly only if its members are among those of the class's first few objects.
    """
    op = _new(cls)
    uses: list[Use] = []
    for value in operands:
        use = _new(Use)
        use._operation = op
        use._index = len(uses)
        use._prev_use = None
        use._next_use = following = value.first_use
        if following is not None:
            following._prev_use = use
        value.first_use = use
        uses.append(use)
    results: list[OpResult] = []
    for result_type in result_types:
        result: OpResult = _new(OpResult)
        result.first_use = result._name = None
        result._type = result_type
        result.op = op
        result.index = len(results)
        results.append(result)
    if uses:
        op._operands = SSAValues(operands)
        op._operand_uses = tuple(uses)
    op.results = SSAValues(results)
    op.properties = properties
    op.attributes = attributes
    op.location = location
    op.parent = op._prev_op = op._next_op = None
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


def fill(block: Block, ops: Iterable[Operation]) -> None:
    """Puts detached ops into an empty block."""
    previous = None
    for op in ops:
        op.parent, op._prev_op = block, previous
        if previous is None:
            block._first_op = op
        else:
            previous._next_op = op
        previous = op
    block._last_op = previous


def detach(op: Operation) -> None:
    """Takes an op out of its block, if it is in one."""
    block, previous, following = op.parent, op._prev_op, op._next_op
    if block is None:
        return
    if previous is None:
        block._first_op = following
    else:
        previous._next_op = following
    if following is None:
        block._last_op = previous
    else:
        following._prev_op = previous
    op.parent = op._prev_op = op._next_op = None


def move_to_start(block: Block, op: Operation) -> None:
    detach(op)
    insert(block, op, block._first_op)


def erase(op: Operation) -> None:
    """Removes an op, attached or not, whose results have no uses."""
    detach(op)
    if op.regions or op._successors:
        op.drop_all_references()
    elif op._operand_uses:
        for value, use in zip(op._operands, op._operand_uses):
            value.remove_use(use)
        op._operand_uses = ()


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
    users: dict[int, Operation] = {}
    wide = [] if unsettled is None else unsettled
    use = old.first_use
    while use is not None:
        following, user = use._next_use, use._operation
        users[id(user)] = user
        operands: Any = user._operands
        if type(operands) is list:
            operands[use._index] = new
        else:
            operands = list(operands)
            operands[use._index] = new
            if len(operands) <= _WIDE:
                user._operands = SSAValues(operands)
            else:
                user._operands = operands
                wide.append(user)
        new.add_use(use)
        use = following
    old.first_use = None
    if unsettled is None:
        settle(wide)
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
            op = block._first_op
            while op is not None:
                found.append(op)
                if op.regions:
                    found += walk(op)
                op = op._next_op
    return found
