"""The windows of ONNX's convolutions and pools, from their attributes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from tosa_lite.dialects.onnx.base import is_list_of
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import DYNAMIC
from tosa_lite.numerics.windows import Slide

SAME_PADS = ("SAME_UPPER", "SAME_LOWER")
AUTO_PADS = ("NOTSET", "VALID", *SAME_PADS)


class WindowAttributes(TypedDict, total=False):
    auto_pad: str
    dilations: Sequence[int]
    kernel_shape: Sequence[int]
    pads: Sequence[int]
    strides: Sequence[int]


def per_axis(name: str, values: Any, count: int, least: int) -> tuple[int, ...]:
    """An attribute with one integer for each axis. Where it is left out, each is the least."""
    if not values:
        return (least,) * count
    if not is_list_of(values, int) or len(values) != count or min(values) < least:
        raise Invalid(f"attribute '{name}' must be {count} integers of at least {least}")
    return values


def auto_pad_of(attributes: Mapping[str, Any]) -> str:
    auto_pad = attributes.get("auto_pad") or "NOTSET"
    if auto_pad not in AUTO_PADS:
        raise Invalid(f"has auto_pad {auto_pad!r}, which is none of {', '.join(AUTO_PADS)}")
    return auto_pad


def pads_to_same(attributes: Mapping[str, Any]) -> bool:
    return auto_pad_of(attributes) in SAME_PADS


def stated_window(kernel: Sequence[int], attributes: Mapping[str, Any]) -> list[Slide]:
    """The window before any automatic padding. Raises `Invalid`."""
    count = len(kernel)
    pads = per_axis("pads", attributes.get("pads"), 2 * count, 0)
    strides = per_axis("strides", attributes.get("strides"), count, 1)
    dilations = per_axis("dilations", attributes.get("dilations"), count, 1)
    if (auto_pad := auto_pad_of(attributes)) != "NOTSET" and any(pads):
        raise Invalid(f"has both pads and auto_pad {auto_pad}")
    return list(map(Slide, kernel, strides, dilations, pads[:count], pads[count:]))


def same_padding(slide: Slide, size: int) -> int:
    """How much SAME pads an axis in all. It is negative if the stride leaves inputs unread."""
    return (size - 1) // slide.stride * slide.stride + slide.span - size


def with_padding(slide: Slide, total: int, attributes: Mapping[str, Any]) -> Slide:
    """Shares a total between the two ends. Only SAME_UPPER puts the odd one at the end."""
    total = max(total, 0)
    before = total // 2 if auto_pad_of(attributes) == "SAME_UPPER" else total - total // 2
    return slide._replace(before=before, after=total - before)


def sliding_window(
    kernel: Sequence[int], sizes: Sequence[int], attributes: Mapping[str, Any]
) -> list[Slide]:
    """The window on spatial axes of these sizes. SAME pads nothing along a dynamic one."""
    window = stated_window(kernel, attributes)
    if not pads_to_same(attributes):
        return window
    return [
        slide if size == DYNAMIC else with_padding(slide, same_padding(slide, size), attributes)
        for slide, size in zip(window, sizes)
    ]


def skipped_by_convolution(slide: Slide, size: int, attributes: Mapping[str, Any]) -> int:
    """How many leading inputs a convolution with SAME padding never reads.

    ONNX does not say where the first window lies if the padding would be negative. This is where
    ONNX Runtime puts it.
    """
    if not pads_to_same(attributes):
        return 0
    left_at_the_end = 1 if auto_pad_of(attributes) == "SAME_UPPER" else 2
    return max(-same_padding(slide, size) - left_at_the_end, 0) // 2
