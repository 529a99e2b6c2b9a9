"""Counts how often each rule fires, for `--mlir-pass-statistics`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_counts: ContextVar[Counter[str] | None] = ContextVar("tosa_lite_statistics", default=None)


@contextmanager
def counting_into(counts: Counter[str]) -> Iterator[None]:
    token = _counts.set(counts)
    try:
        yield
    finally:
        _counts.reset(token)


def count(name: str) -> None:
    """Notes one rewrite by the rule, or the step of a pass, that has this name."""
    counts = _counts.get()
    if counts is not None:
        counts[name] += 1
