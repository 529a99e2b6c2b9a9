"""The samplers at their edges. The random families hold their usual values against ONNX Runtime."""

from itertools import islice

import numpy as np
import pytest
from onnx import shape_inference

from tests.formats.onnx.helpers import assert_same, floats, native, op_types, rewritten
from tools.suites.onnx_random import model_of, runnable
from tools.suites.onnx_random_nodes import Fixed
from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import run_on_arm, to_tosa

ROUNDING = 2e-5
FAMILIES = "grid_sample", "affine_grid", "deform_conv"


def grid_sample(mode, padding):
    return model(
        f"""(float[1,2,4,5] x, float[1,1,6,2] grid) => (float[1,2,1,6] y) {{
          y = GridSample<mode = "{mode}", padding_mode = "{padding}">(x, grid)
        }}""",
        20,
    )


@pytest.mark.parametrize("mode", ["linear", "nearest"])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
def test_no_grid_makes_a_gather_go_out_of_range(mode, padding):
    """Arm's model stops at an index out of range, at an overflow and at a cast of NaN."""
    tame = np.full((1, 1, 6, 2), 0.3, np.float32)
    wild = tame.copy()
    wild[0, 0, 1:] = [[np.nan, 0], [0, np.inf], [-np.inf, np.nan], [3e38, -3e38], [1e10, 1e-40]]
    proto, x = grid_sample(mode, padding), floats(1, 2, 4, 5)
    (actual,) = run_on_arm(to_tosa(proto), [x, wild])
    assert_same([actual[..., 0]], [native(proto, [x, tame])[0][..., 0]], ROUNDING)


def test_an_infinite_border_does_not_reach_points_off_the_image():
    x = np.full((1, 2, 4, 5), np.inf, np.float32)
    grid = np.float32([[-3, 0], [3, 0], [0, -3], [0, 3], [-1.5, -1.6], [0.1, 0.1]])[None, None]
    proto = grid_sample("linear", "zeros")
    assert_same(run_on_arm(to_tosa(proto), [x, grid]), native(proto, [x, grid]))


def as_type(x, dtype):
    if isinstance(x, Fixed):
        return Fixed(as_type(x.values, dtype))
    return x if x is None or x.dtype.kind != "f" else x.astype(np.float16).astype(dtype)


@pytest.mark.parametrize("family", FAMILIES)
def test_float16_is_computed_in_float32_and_rounded_once(family):
    nodes = [node._replace(opset=20) for node, _ in islice(runnable(family, seed=3), 6)]
    nodes = [node for node in nodes if node.attributes.get("mode") != "bilinear"]
    wide, narrow = (
        model_of([node._replace(inputs=[as_type(x, dtype) for x in node.inputs]) for node in nodes])
        for dtype in (np.float32, np.float16)
    )
    expected = [y.astype(np.float16) for y in native(*wide)]
    assert_same(run_on_arm(to_tosa(narrow[0]), narrow[1]), expected, np.finfo(np.float16).eps)


@pytest.mark.parametrize("family", FAMILIES)
def test_decomposed_nodes_match_in_onnx_runtime(family):
    for node, expected in islice(runnable(family, seed=4), 5):
        proto, inputs = model_of([node])
        typed = shape_inference.infer_shapes(proto)
        result = rewritten(typed, f"decompose{{ops={node.op_type}}},canonicalize", check=False)
        assert node.op_type not in op_types(result)
        assert_same(native(result, inputs), expected, ROUNDING)
