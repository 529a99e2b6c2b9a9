"""Translators for the ONNX nodes that move elements."""

from __future__ import annotations

from itertools import accumulate
from math import prod

from tosa_lite.dialects import qnn
from tosa_lite.dialects.qnn.base import broadcast_shape
from tosa_lite.ir.types import Shape
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I64
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn.node import Node, Values, is_constant, translates
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, shape_of


@translates("Identity", "floats")
def _identity(g: QnnBuilder, node: Node) -> Values:
    return node[0]


@translates("Dropout", "floats")
def _dropout(g: QnnBuilder, node: Node) -> Values:
    if node.number("training_mode", 2):
        raise Decline("it is in training mode")
    return node[0]


@translates("Shape", "floats")
def _shape(g: QnnBuilder, node: Node) -> Values:
    return g.const(np.array(node.shape[node.attrs.get("start", 0) : node.attrs.get("end")]), I64)


def _new_shape(node: Node) -> Shape:
    shape, op_type = node.shape, node.op.op_type
    if op_type == "Flatten":
        return (prod(shape[: node.attrs.get("axis", 1)]), -1)
    if op_type == "Reshape":
        if node.op.result_type.is_static:
            return node.op.result_type.dims
        return tuple(size or shape[n] for n, size in enumerate(node.parameter("shape", 1, ())))
    axes = node.parameter("axes", 1, ())
    axes = axes if isinstance(axes, tuple) else (axes,)
    if op_type == "Squeeze":
        dropped = node.wrapped(axes) or [n for n, size in enumerate(shape) if size == 1]
        return tuple(size for n, size in enumerate(shape) if n not in dropped)
    sizes = list(shape)
    for axis in sorted(node.wrapped(axes, len(shape) + len(axes))):
        sizes.insert(axis, 1)
    return tuple(sizes)


@translates("Reshape Flatten Squeeze Unsqueeze", "selects")
def _reshape(g: QnnBuilder, node: Node) -> Values:
    return g.reshape(node[0], _new_shape(node))


@translates("Transpose", "selects")
def _transpose(g: QnnBuilder, node: Node) -> Values:
    return g.transpose(node[0], node.attrs.get("perm") or range(len(node.shape))[::-1])


@translates("Concat", "selects")
def _concat(g: QnnBuilder, node: Node) -> Values:
    parts = [part for part in node.given if 0 not in shape_of(part)] or node.given
    if len(parts) == 1:
        return parts[0]
    return g.op(qnn.Concat, *parts, axis=node.axis(), element=node.element)


@translates("Split", "selects")
def _split(g: QnnBuilder, node: Node) -> Values:
    axis, count = node.axis(), len(node.op.results)
    sizes = node.parameter("split", 1) or [-(-node.shape[axis] // count)] * count
    if count == 1:
        return node[0]
    cuts = tuple(accumulate(sizes[:-1]))
    return g.build(qnn.Split, node[0], results=count, axis=axis, split_index=cuts)


@translates("Slice", "selects")
def _slice(g: QnnBuilder, node: Node) -> Values:
    starts, ends = node.parameter("starts", 1), node.parameter("ends", 2)
    axes = node.wrapped(node.parameter("axes", 3, range(len(starts))))
    taken = list(map(range, node.shape))
    for axis, start, end, step in zip(axes, starts, ends, node.parameter("", 4, [1] * len(axes))):
        taken[axis] = taken[axis][max(start, -node.shape[axis]) : end : step]
    return g.slice(node[0], taken)


@translates("Pad", "selects", data=(0,))
def _pad(g: QnnBuilder, node: Node) -> Values:
    amounts, mode = node.parameter("pads", 1), node.attrs.get("mode", "constant")
    axes = node.wrapped(node.parameter("axes", 3, range(len(node.shape))))
    by_axis = dict(zip(axes, zip(amounts, amounts[len(axes) :])))
    signed = [by_axis.get(axis, (0, 0)) for axis in range(len(node.shape))]
    kept = [range(max(-a, 0), size + min(b, 0)) for size, (a, b) in zip(node.shape, signed)]
    pads = [(max(before, 0), max(after, 0)) for before, after in signed]
    if mode == "constant":
        value = node.number("value", 2, 0)
        x = node[0] if node.element is not None or not value else node.op.operands[0]
        x = g.slice(x, kept)
        return g.pad(x if node.element is None else g.convert(x, node.element), pads, value)
    scheme = {"reflect": "MIRROR_REFLECT", "edge": "EDGE"}.get(mode)
    if scheme is None:
        raise Decline(f"QNN's Pad has no mode '{mode}'")
    return g.op(qnn.Pad, g.slice(node[0], kept), scheme=scheme, pad_amount=sum(pads, ()))


@translates("Tile", "selects")
def _tile(g: QnnBuilder, node: Node) -> Values:
    repeats = zip(node.shape, node.parameter("repeats", 1, ()), strict=True)
    return g.tile_to(node[0], tuple(size * count for size, count in repeats))


@translates("Expand", "selects")
def _expand(g: QnnBuilder, node: Node) -> Values:
    if not is_constant(node[1]):
        return g.tile_to(node[0], shape_of(node.op.results[0]))
    return g.tile_to(node[0], broadcast_shape(node.shape, node.parameter("shape", 1, ())))


@translates("Gather GatherElements", "selects")
def _gather(g: QnnBuilder, node: Node) -> Values:
    axis, cls = node.axis(), getattr(qnn, node.op.op_type)
    return g.op(cls, node[0], g.wrapped(node[1], node.shape[axis]), axis=axis)


@translates("GatherND", "selects")
def _gather_nd(g: QnnBuilder, node: Node) -> Values:
    batch = node.attrs.get("batch_dims", 0)
    indices = g.wrapped(node[1], node.shape[batch : batch + shape_of(node[1])[-1]])
    return g.op(qnn.GatherNd, node[0], indices, batch_dims=batch)


@translates("ScatterND", "computes")
def _scatter_nd(g: QnnBuilder, node: Node) -> Values:
    reduction = node.attrs.get("reduction", "none")
    if reduction.upper() not in qnn.ScatterNd.FIELDS["reduction"].cases:  # type: ignore[attr-defined]
        raise Decline(f"QNN's ScatterNd has no reduction '{reduction}'")
    indices = g.wrapped(node[1], node.shape[: shape_of(node[1])[-1]])
    return g.op(
        qnn.ScatterNd, node[0], indices, node[2], reduction=reduction.upper(), element=node.element
    )


@translates("DepthToSpace SpaceToDepth", "selects")
def _blocks(g: QnnBuilder, node: Node) -> Values:
    cls, block = getattr(qnn, node.op.op_type), (node.attrs["blocksize"],) * 2
    x = g.move_axis(node[0], 1, -1)
    return g.move_axis(g.op(cls, x, block_size=block, mode=node.attrs.get("mode")), -1, 1)
