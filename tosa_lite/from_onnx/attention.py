"""Attention, which PyTorch exports as one node from opset 23 on."""

from __future__ import annotations

from math import inf, sqrt

from tosa_lite.dialects import tosa
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, element, need, need_float, rank
from tosa_lite.numerics.elements import BOOL
from tosa_lite.operators.matmul import matmul
from tosa_lite.operators.softmax import softmax


@converts("Attention", opset=24, in_float32=True)
def attention(
    b: NodeBuilder,
    query: Value,
    key: Value,
    value: Value,
    mask: Value | None = None,
    past_key: Value | None = None,
    past_value: Value | None = None,
    lengths: Value | None = None,
    *,
    is_causal: int = 0,
    kv_num_heads: int = 0,
    q_num_heads: int = 0,
    qk_matmul_output_mode: int = 0,
    scale: float | None = None,
    softcap: float = 0.0,
    softmax_precision: int = 1,
) -> Value:
    """softmax(query @ transpose(key) * scale + mask) @ value, for each head."""
    need_float(query)
    need(not (past_key or past_value or lengths), "a cache of keys and values is not converted")
    need(not (softcap and (mask or is_causal)), "'softcap' is not converted together with a mask")
    q = _by_head(b, query, q_num_heads)
    batch, heads, length, width = dims(q)
    k, v = (_repeated(b, _by_head(b, x, kv_num_heads), heads) for x in (key, value))
    q = b.scaled(q, 1 / sqrt(width) if scale is None else scale)
    scores = matmul(b, q, b.transpose(k, (0, 1, 3, 2)))
    shape = dims(scores)
    if softcap:
        scores = b.scaled(b.op(tosa.Tanh, b.scaled(scores, 1 / softcap)), softcap)
    if mask is not None:
        need(dims(mask)[-1:] == shape[-1:], "the mask must cover every key")
        scores = b.select(mask, scores, -inf) if element(mask) is BOOL else b.add(scores, mask)
        need(dims(scores) == shape, "the mask must broadcast to the scores")
    if is_causal:
        is_past = b.greater_equal(b.positions(scores, 2), b.positions(scores, 3))
        scores = b.select(is_past, scores, -inf)
    result = matmul(b, softmax(b, scores, axis=3), v)
    if rank(query) == 4:
        return result
    return b.reshape(b.transpose(result, (0, 2, 1, 3)), (batch, length, -1))


def _by_head(b: NodeBuilder, x: Value, heads: int) -> Value:
    """[batch, heads, length, width]"""
    if rank(x) == 4:
        return x
    need(rank(x) == 3 and heads > 0, "an input must have rank 4, or rank 3 and a number of heads")
    return b.transpose(b.reshape(x, (*dims(x)[:2], heads, -1)), (0, 2, 1, 3))


def _repeated(b: NodeBuilder, x: Value, heads: int) -> Value:
    """Each head of the keys or values serves a group of the query's."""
    batch, groups, length, width = dims(x)
    need(heads % groups == 0, f"{heads} heads do not make {groups} groups")
    if groups == heads:
        return x
    copies = b.tile(b.reshape(x, (batch * groups, 1, -1)), (1, heads // groups, 1))
    return b.reshape(copies, (batch, heads, length, width))
