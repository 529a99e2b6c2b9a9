"""`--decompose` for the ONNX nodes that stand for `tosa_lite` ops. All other nodes stay."""

from __future__ import annotations

from typing import Any

from tosa_lite.passes import decompose
from tosa_lite.passes.onnx_decompose.rules import (
    cancel_requantization,
    decompose_constant_rois,
    decompose_node,
)
from tosa_lite.rewriting import Rule

__all__ = ["all_rules", "static_rules"]

_AMONG_NODES = {"keep_types": True}  # ONNX has the unsigned and 16-bit forms that TOSA lacks


def static_rules(**options: Any) -> list[Rule]:
    """What `--canonicalize` takes: a MaxRoiPool with constant ROIs."""
    lowerings = decompose.static_rules(**options | _AMONG_NODES)
    return [decompose_constant_rois.with_options(lowerings=lowerings), cancel_requantization]


def all_rules(**options: Any) -> list[Rule]:
    """The options are those of `passes.decompose`."""
    lowerings = decompose.all_rules(**options | _AMONG_NODES)
    return [decompose_node.with_options(lowerings=lowerings), cancel_requantization]
