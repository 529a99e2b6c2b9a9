"""Attention, which PyTorch exports as one node from opset 23 on."""

from __future__ import annotations

from functools import reduce
from math import inf, sqrt

from tosa_lite.dialects import tosa
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, dims, element, need, need_float, rank
from tosa_lite.numerics.elements import BOOL
from tosa_lite.operators.matmul import matmul
from tosa_lite.operators.reduce import largest
from tosa_lite.operators.softmax import softmax


@converts("Attention", opset=25, in_float32=True)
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
    left_window_size: int = -1,
    q_num_heads: int = 0,
    qk_matmul_output_mode: int = 0,
    right_window_size: int = -1,
    scale: float | None = None,
    softcap: float = 0.0,
    softmax_precision: int = 1,
) -> Value:
    """softmax(query @ transpose(key) * scale + mask) @ value, for each head.

    A query that may attend no key gives 0.
    """
    need_float(query)
    need(not (past_key or past_value or lengths), "a cache of keys and values is not converted")
    q = _by_head(b, query, q_num_heads)
    batch, heads, length, width = dims(q)
    k, v = (_repeated(b, _by_head(b, x, kv_num_heads), heads) for x in (key, value))
    q = b.scaled(q, 1 / sqrt(width) if scale is None else scale)
    scores = matmul(b, q, b.transpose(k, (0, 1, 3, 2)))
    if softcap > 0:
        scores = b.scaled(b.op(tosa.Tanh, b.scaled(scores, 1 / softcap)), softcap)
    if mask is not None:
        mask = _for_every_key(b, mask, scores)
    if window := _window(b, scores, left_window_size, 0 if is_causal else right_window_size):
        mask = window if mask is None else b.select(window, mask, _hidden(mask))
    result = _attended(b, scores, mask, v)
    if rank(query) == 4:
        return result
    return b.reshape(b.transpose(result, (0, 2, 1, 3)), (batch, length, -1))


def _hidden(mask: Value) -> float:
    """What a mask holds for a key that is not attended."""
    return False if element(mask) is BOOL else -inf


def _for_every_key(b: NodeBuilder, mask: Value, scores: Value) -> Value:
    """The mask at the scores' rank. Keys past its end are hidden."""
    need(element(mask) is BOOL or element(mask).is_float, "the mask must be boolean or float")
    need(1 <= rank(mask) <= 4, "the mask must broadcast to the scores")
    mask, shape = b.ranked(mask, 4), dims(scores)
    missing = shape[3] - dims(mask)[3]
    fits = missing >= 0 and all(size in (1, full) for size, full in zip(dims(mask)[:3], shape))
    need(fits, "the mask must broadcast to the scores")
    # For a mask of one key, the specification says both to broadcast and to pad.
    need(not missing or dims(mask)[3] > 1, "the mask must cover more than one key")
    return b.pad_axis(mask, 3, 0, missing, _hidden(mask))


def _window(b: NodeBuilder, scores: Value, before: int, after: int) -> Value | None:
    """Whether a key is at most so far before and after a query. A negative size is no bound."""
    queries, keys = dims(scores)[2:]
    if before < 0 and after < 0:
        return None
    query, key = b.positions(scores, 2), b.positions(scores, 3)
    bounds = []
    if before >= 0:
        bounds.append(b.greater_equal(key, b.sub(query, min(before, queries))))
    if after >= 0:
        bounds.append(b.greater_equal(b.add(query, min(after, keys)), key))
    return reduce(b.logical_and, bounds)


def _attended(b: NodeBuilder, scores: Value, mask: Value | None, values: Value) -> Value:
    if mask is None:
        return matmul(b, softmax(b, scores, axis=3), values)
    is_boolean = element(mask) is BOOL
    top = largest(b, mask, [3])
    is_blind = b.logical_not(top) if is_boolean else b.equal(top, -inf)
    if is_boolean:  # a blind query attends every key, so that no NaN arises, and is dropped below
        scores = b.select(b.logical_or(mask, is_blind), scores, -inf)
    else:
        scores = b.add(scores, b.select(is_blind, 0, mask))
    return b.select(is_blind, 0, matmul(b, softmax(b, scores, axis=3), values))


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
