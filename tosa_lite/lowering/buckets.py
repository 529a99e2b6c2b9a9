"""Reduces many groups of a table's rows at once, in a number of ops that does not depend on them.

Groups of about one size share a bucket. Each is filled up to the bucket's largest, so that one
gather and one reduction serve them all.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.ir.types import type_of
from tosa_lite.lowering.budget import Budget
from tosa_lite.numerics import Array, np
from tosa_lite.rewriting import Builder

_MAX_BUCKETS = 8
_FREE_FILLING = 1 << 12  # rows that are not worth another bucket


class Bucket(NamedTuple):
    groups: Array
    width: int

    @property
    def rows(self) -> int:
        return len(self.groups) * self.width


def buckets_for(sizes: Array) -> list[Bucket]:
    """For groups of these sizes, none of them 0. The buckets' widths grow by one factor."""
    smallest, largest = int(sizes.min()), int(sizes.max())
    if largest * len(sizes) - int(sizes.sum()) <= _FREE_FILLING:
        return [Bucket(np.arange(len(sizes)), largest)]
    bounds = np.geomspace(smallest, largest, _MAX_BUCKETS + 1)[1:-1]
    classes = np.searchsorted(bounds, sizes)
    members = [np.flatnonzero(classes == number) for number in np.unique(classes)]
    return [Bucket(groups, int(sizes[groups].max())) for groups in members]


def reduce_buckets(
    b: Builder,
    table: SSAValue,
    buckets: list[Bucket],
    rows_of: Callable[[Bucket], Array],
    reduce: Callable[[SSAValue], SSAValue],
    budget: Budget,
) -> list[SSAValue]:
    """[1, groups, C] for each bucket.

    `rows_of` gives a bucket's rows of `table` as [width, groups], and `reduce` takes axis 1 of
    [1, width, groups, C].
    """
    channels, element = type_of(table).dims[2], type_of(table).element
    budget.constant("its gathers", sum(bucket.rows for bucket in buckets))
    budget.tensor("its gathered rows", max(bucket.rows for bucket in buckets) * channels, element)
    results = []
    for bucket in buckets:
        shape = len(bucket.groups), channels
        stack = b.reshape(b.gather(table, rows_of(bucket)), (1, bucket.width, *shape))
        results.append(b.reshape(reduce(stack), (1, *shape)))
    return results
