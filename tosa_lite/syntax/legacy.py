"""Recognises TOSA from before version 1.0, so that its errors can say what is really wrong."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.ir.types import type_of

_ADVICE = (
    "the file is in TOSA's pre-1.0 form, which tosa-lite does not read; "
    "export it again with tools built on LLVM 21 or newer"
)
_OLD_OPS = ("tosa.div", "tosa.int_div", "tosa.fully_connected", "tosa.reduce_prod", "tosa.reluN")
_OLD_ATTRIBUTES = {
    "tosa.clamp": ("min_fp", "max_fp", "min_int", "max_int"),
    "tosa.const": ("value",),
    "tosa.const_shape": ("value",),
    "tosa.custom": ("identifier",),
    "tosa.mul": ("shift",),
    "tosa.rescale": ("multiplier", "double_round", "input_zp"),
    "tosa.reshape": ("new_shape",),
    "tosa.resize": ("scale", "offset"),
    "tosa.slice": ("start", "size"),
    "tosa.tile": ("multiples",),
    "tosa.transpose_conv2d": ("out_shape",),
}
# Version 1.0 made zero points into operands, and a transpose's permutation into an attribute.
_OLD_OPERAND_COUNTS = {
    "tosa.avg_pool2d": 1,
    "tosa.conv2d": 3,
    "tosa.conv3d": 3,
    "tosa.depthwise_conv2d": 3,
    "tosa.matmul": 2,
    "tosa.mul": 2,
    "tosa.negate": 1,
    "tosa.pad": 2,
    "tosa.transpose": 2,
    "tosa.transpose_conv2d": 3,
}


def explain_legacy_name(name: str) -> str | None:
    return f"'{name}' no longer exists: {_ADVICE}" if name in _OLD_OPS else None


def explain_legacy_op(op: Operation) -> str | None:
    """For an op that failed to verify."""
    for name in (*_OLD_ATTRIBUTES.get(op.name, ()), "quantization_info"):
        if op.get_attr_or_prop(name) is not None:
            return f"has the attribute '{name}': {_ADVICE}"
    count = len(op.operands)
    if _OLD_OPERAND_COUNTS.get(op.name) == count:
        return f"expects {len(op.OPERANDS)} operands, but has {count}: {_ADVICE}"  # type: ignore[attr-defined]
    if op.name == "tosa.pad" and count == 3 and type_of(op.operands[1]).is_tensor:
        return f"has a tensor as its padding: {_ADVICE}"
    return None
