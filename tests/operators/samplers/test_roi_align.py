"""RoiAlign against ONNX Runtime: its meaning, as TOSA on Arm's model, and as decomposed ONNX."""

from itertools import product

import numpy as np
import pytest

import tosa_lite
from tests.formats.onnx.helpers import assert_same, floats, native, op_types, rewritten
from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import run_on_arm, to_tosa
from tosa_lite.formats.onnx import from_model
from tosa_lite.from_onnx.driver import understand

ROIS = np.float32(
    [
        [0.7, 1.2, 12.9, 9.4],
        [3, 3, 3.2, 3.1],  # less than a pixel
        [-9, -7, 6, 30],  # partly off the map
        [-300, -170, 210, 190],  # each bin is larger than the map
        [40, 40, 60, 70],  # wholly off it
        [9, 8, 2, 3],  # inverted
        [-1, -1, 23, 17],  # whole samples, also on the border
    ]
)
IMAGES = np.array([0, 1, 1, 0, 1, 0, 1])
X = floats(2, 3, 6, 8)
ROUNDING = 1e-5


def roi_align(attributes, *, constant=False, opset=16, element="float"):
    boxes = "" if constant else f", {element}[7,4] rois, int64[7] images"
    graph = f"""({element}[2,3,6,8] x{boxes}) => ({element}[7,3,2,3] y) {{
      y = RoiAlign<output_height = 2, output_width = 3, spatial_scale = 0.5 {attributes}>(
        x, rois, images)
    }}"""
    return model(graph, opset, **({"rois": ROIS, "images": IMAGES} if constant else {}))


@pytest.mark.parametrize(
    ("mode", "rule", "ratio", "constant"),
    list(product(["avg", "max"], ["half_pixel", "output_half_pixel"], [0, 1, 3], [False, True])),
)
def test_every_form_matches_onnx_runtime(mode, rule, ratio, constant):
    attributes = f', mode = "{mode}", coordinate_transformation_mode = "{rule}"'
    proto = roi_align(f"{attributes}, sampling_ratio = {ratio}", constant=constant)
    inputs = [X] if constant else [X, ROIS, IMAGES]
    expected = native(proto, inputs)

    operator = from_model(proto)
    assert understand(operator) == {}
    assert_same(tosa_lite.evaluate(operator, inputs), expected, ROUNDING)
    assert_same(run_on_arm(to_tosa(proto), inputs), expected, ROUNDING)
    decomposed = rewritten(proto, "decompose{ops=RoiAlign},canonicalize", check=False)
    assert "RoiAlign" not in op_types(decomposed)
    assert_same(native(decomposed, inputs), expected, ROUNDING)


def test_opset_10_has_no_half_pixel():
    proto, inputs = roi_align(", sampling_ratio = 2", opset=10), [X, ROIS, IMAGES]
    assert_same(run_on_arm(to_tosa(proto), inputs), native(proto, inputs), ROUNDING)


def test_float16_is_computed_in_float32_and_rounded_once():
    x, rois = X.astype(np.float16), ROIS.astype(np.float16)
    (expected,) = native(roi_align(""), [x.astype(np.float32), rois.astype(np.float32), IMAGES])
    actual = run_on_arm(to_tosa(roi_align("", element="float16")), [x, rois, IMAGES])
    assert_same(actual, [expected.astype(np.float16)], np.finfo(np.float16).eps)


@pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan])
def test_what_is_not_finite_stays_in_the_bins_that_read_it(value):
    x, rois = X.copy(), np.tile(ROIS[:1], (7, 1))
    x[0, 1, 2, 3] = value
    proto, inputs = roi_align(""), [x, rois, IMAGES]
    assert_same(run_on_arm(to_tosa(proto), inputs), native(proto, inputs), ROUNDING)


@pytest.mark.parametrize("attributes", ["", ", sampling_ratio = 2", ', mode = "max"'])
def test_no_roi_makes_a_gather_go_out_of_range(attributes):
    """Arm's model stops at an index out of range, at an overflow and at a cast of NaN."""
    rois = ROIS.copy()
    rois[1:5] = [
        [np.nan, 0, 4, np.nan],
        [-np.inf, 0, np.inf, 4],
        [3e38, -3e38, -3e38, 3e38],
        [0] * 4,
    ]
    proto, images = roi_align(attributes), np.array([0, 1, 1, 0, 2**31 - 1, -5, 1])
    (actual,) = run_on_arm(to_tosa(proto), [X, rois, images])
    assert_same([actual[0]], [native(proto, [X, ROIS, IMAGES])[0][0]], ROUNDING)


def test_past_the_budget_it_says_why():
    with pytest.raises(tosa_lite.VerifyError, match=r"'onnx.RoiAlign'.* its samples would take"):
        to_tosa(roi_align(', mode = "max"'), "target=tosa{max-bytes=100000}")
