"""Einsum, as transposes and matrix products."""

from __future__ import annotations

from math import prod
from string import ascii_letters

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, need, rank
from tosa_lite.operators.matmul import matmul

Labelled = tuple[Value, list[str]]


@converts("Einsum", opset=28, in_float32=True)
def einsum(b: NodeBuilder, first: Value, *rest: Value, equation: str) -> Value:
    """Operands are contracted from left to right, each pair by one matmul."""
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    terms = inputs.split(",")
    need(len(terms) == len(rest) + 1, "the equation must have a term for each input")
    operands = [(x, _labels(term, rank(x))) for x, term in zip((first, *rest), terms)]
    every = [label for _, labels in operands for label in labels]
    batch = sorted({label for label in every if label not in ascii_letters}, key=int)
    if arrow:
        hidden = len(batch) if "..." in output else 0
        wanted = _labels(output, len(output.replace("...", "")) + hidden)
    else:
        wanted = batch + sorted(n for n in every if every.count(n) == 1 and n not in batch)
    need(set(wanted) <= set(every), "the output has a label that no input has")
    result = operands.pop(0)
    while operands:
        other = operands.pop(0)
        used_later = {label for _, labels in operands for label in labels}
        result = _contract(b, result, other, {*wanted, *used_later})
    x, labels = _summed(b, result, set(wanted))
    return b.transpose(x, [labels.index(label) for label in wanted])


def terms_of(node: OnnxOp) -> list[str]:
    """Of a node's equation: one for each input, and then the output's if it is stated."""
    return str(node.attrs.get("equation")).replace(" ", "").replace("->", ",").split(",")


def _labels(term: str, count: int) -> list[str]:
    """A label for each axis. Those under "..." are numbered from the right."""
    head, dots, tail = term.partition("...")
    hidden = count - len(head + tail)
    fits = set(head + tail) <= set(ascii_letters) and (hidden >= 0 if dots else hidden == 0)
    need(fits, f"the term '{term}' does not fit rank {count}")
    need(len(set(head + tail)) == len(head + tail), f"the term '{term}' takes a diagonal")
    return [*head, *map(str, range(-hidden, 0)), *tail]


def _summed(b: NodeBuilder, operand: Labelled, keep: set[str]) -> Labelled:
    x, labels = operand
    x = b.reduce(tosa.ReduceSum, x, *(n for n, label in enumerate(labels) if label not in keep))
    shape = [size for size, label in zip(dims(x), labels) if label in keep]
    return b.reshape(x, shape), [label for label in labels if label in keep]


def _contract(b: NodeBuilder, first: Labelled, second: Labelled, keep: set[str]) -> Labelled:
    x, left = _summed(b, first, keep | set(second[1]))
    y, right = _summed(b, second, keep | set(left))
    sizes = dict(zip(left, dims(x)))
    sizes |= {label: max(size, sizes.get(label, 1)) for label, size in zip(right, dims(y))}
    batch = [label for label in left if label in right and label in keep]
    inner = [label for label in left if label in right and label not in keep]
    rows, columns = [n for n in left if n not in right], [n for n in right if n not in left]

    def matrices(z: Value, labels: list[str], *groups: list[str]) -> Value:
        z = b.expand(z, tuple(sizes[label] for label in labels))
        z = b.transpose(z, [labels.index(label) for group in groups for label in group])
        return b.reshape(z, [prod(sizes[label] for label in group) for group in groups])

    x, y = matrices(x, left, batch, rows, inner), matrices(y, right, batch, inner, columns)
    labels = batch + rows + columns
    return b.reshape(matmul(b, x, y), [sizes[label] for label in labels]), labels
