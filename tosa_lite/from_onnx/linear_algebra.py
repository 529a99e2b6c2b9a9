"""Matrix products."""

from __future__ import annotations

from math import prod
from string import ascii_letters

from tosa_lite.dialects import tosa
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.operands import Value, broadcast, dims, element, need, rank
from tosa_lite.from_onnx.table import converts
from tosa_lite.numerics.elements import F16, F32, I8

ZeroPoints = tuple[int, int]


def _batched(b: NodeBuilder, x: Value, y: Value, zero_points: ZeroPoints) -> Value:
    """[N, H, C] times [N, C, W]. An i8 product is i32."""
    kind = element(x)
    if not kind.is_float and kind is not I8:
        need(dims(x)[2] == dims(y)[1], f"the inner sizes {dims(x)[2]} and {dims(y)[1]} differ")
        terms = b.mul(b.reshape(x, (*dims(x), 1)), b.reshape(y, (dims(y)[0], 1, *dims(y)[1:])))
        return b.reshape(b.reduce(tosa.ReduceSum, terms, 2), (*dims(x)[:2], dims(y)[2]))
    offsets = map(b.zero_point, (x, y), zero_points)
    if kind is F16:
        return b.cast(b.op(tosa.MatMul, x, y, *offsets, element=F32), F16)
    return b.op(tosa.MatMul, x, y, *offsets)


def matrix_product(b: NodeBuilder, x: Value, y: Value, zero_points: ZeroPoints = (0, 0)) -> Value:
    """NumPy's `matmul`. Against one matrix, the batch joins the rows and nothing is copied."""
    need(rank(x) and rank(y), "a scalar has no matrix product")
    left, right = (1,) * (rank(x) == 1) + dims(x), dims(y) + (1,) * (rank(y) == 1)
    batch = broadcast(left[:-2], right[:-2])
    shape = (*batch, *dims(x)[-2:-1], *(dims(y)[-1:] if rank(y) > 1 else ()))
    if prod(right[:-2]) == 1:
        x, y = b.reshape(x, (1, prod(left[:-1]), left[-1])), b.reshape(y, (1, *right[-2:]))
    else:
        x, y = (
            b.reshape(b.expand(b.reshape(z, own), batch + own[-2:]), (prod(batch), *own[-2:]))
            for z, own in ((x, left), (y, right))
        )
    return b.reshape(_batched(b, x, y, zero_points), shape)


@converts("MatMul")
def matmul(b: NodeBuilder, x: Value, y: Value) -> Value:
    """matmul, with the batch axes broadcast and merged into one."""
    need(element(x) == element(y), f"its operands differ in type: {element(x)} and {element(y)}")
    return b.cast(matrix_product(b, x, y), element(x))


@converts("Gemm")
def gemm(
    b: NodeBuilder,
    x: Value,
    y: Value,
    c: Value | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Value:
    """alpha * x @ y + beta * c. As in BLAS, c is not read if beta is 0."""
    need(rank(x) == rank(y) == 2, "its operands must be matrices")
    need(element(x).is_float or (alpha == 1 and beta in (0, 1)), "integers cannot be scaled")
    x = b.transpose(x, (1, 0)) if transA else x
    y = b.transpose(y, (1, 0)) if transB else y
    product = b.scaled(matmul(b, x, y), alpha)
    result = product if c is None or beta == 0 else b.add(product, b.scaled(c, beta))
    need(dims(result) == dims(product), "C must broadcast to the product")
    return result


Labelled = tuple[Value, list[str]]


@converts("Einsum", in_float32=True)
def einsum(b: NodeBuilder, first: Value, *rest: Value, equation: str) -> Value:
    """Operands are contracted from left to right, each pair by one matmul."""
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    terms = inputs.split(",")
    need(len(terms) == len(rest) + 1, "the equation must have a term for each input")
    operands = [(x, _labels(term, rank(x))) for x, term in zip((first, *rest), terms)]
    every = [label for _, labels in operands for label in labels]
    batch = sorted({label for label in every if label not in ascii_letters}, key=int)
    if arrow:
        wanted = _labels(output, len(output.replace("...", "")) + len(batch) * ("..." in output))
    else:
        wanted = batch + sorted(n for n in every if every.count(n) == 1 and n not in batch)
    need(set(wanted) <= set(every), "the output has a label that no input has")
    result = operands.pop(0)
    while operands:
        other = operands.pop(0)
        result = _contract(b, result, other, {*wanted, *(n for _, ns in operands for n in ns)})
    x, labels = _summed(b, result, set(wanted))
    return b.transpose(x, [labels.index(label) for label in wanted])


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
