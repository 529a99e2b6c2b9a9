"""The special cases of QNN's ops: each one's row, its condition and its remedy.

A row covers whatever our own rewrites may build. Its `spares` says where the user's own node, left
as it came, cannot meet the fault.
"""

from __future__ import annotations

from tosa_lite.targets.qnn.table.cases import (
    activations,
    casts,
    convolutions,
    indexing,
    layers,
    padding,
    pools,
    reductions,
    reshapes,
)

_THEMES = pools, convolutions, padding, activations, layers, reshapes, indexing, reductions, casts

OP_CASES = tuple(case for theme in _THEMES for case in theme.CASES)  # the first that covers decides
