"""Whether, in a region of several blocks, each value is defined on every way to its uses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from xdsl.ir import Block, Operation

from tosa_lite.ir.xdsl_internals import operands_of, successors_of


def undominated_uses(blocks: Sequence[Block]) -> Iterator[tuple[Operation, int]]:
    """Each op with the index of an operand that may not have been defined when the op runs."""
    places = {block: place for place, block in enumerate(blocks)}
    dominators = _dominators(blocks[0])
    for block in blocks:
        for op in block.walk():
            for index, value in enumerate(operands_of(op)):
                home = value.owner if isinstance(value.owner, Block) else value.owner.parent
                if home is None or home not in places:
                    continue
                if block in dominators:
                    is_defined = home in dominators[block]
                else:  # it never runs, but values must still form no cycle
                    is_defined = home in dominators or places[home] <= places[block]
                if not is_defined:
                    yield op, index


def _dominators(entry: Block) -> dict[Block, set[Block]]:
    """For each block that can be reached: the blocks on every way to it, itself included."""
    dominators, pending = {entry: {entry}}, [entry]
    while pending:
        block = pending.pop()
        for successor in () if block.last_op is None else successors_of(block.last_op):
            on_the_way = dominators[block] | {successor}
            known = dominators.get(successor)
            if known is None or not known <= on_the_way:
                dominators[successor] = on_the_way if known is None else known & on_the_way
                pending.append(successor)
    return dominators
