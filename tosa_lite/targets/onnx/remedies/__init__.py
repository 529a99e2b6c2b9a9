"""Other ways to say a primitive, for a list that lacks the usual one. Each file's come best first.

They may form cycles, as a - b = a + -b and -b = 0 - b do: the driver tries none inside itself.
"""

from __future__ import annotations

from tosa_lite.lowering.spelling import Spelling
from tosa_lite.rewriting.rule import rules_in
from tosa_lite.targets.onnx.remedies import (
    arithmetic,
    functions,
    gathers,
    layout,
    logic,
    nodes,
    reductions,
    upsampling,
    windows,
)

_THEMES = arithmetic, functions, logic, layout, gathers, reductions, windows, upsampling, nodes
REMEDIES = [each for each in rules_in(*_THEMES) if isinstance(each, Spelling)]
