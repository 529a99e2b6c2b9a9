"""Operators that exporters take apart are found again, and what only looks like them is not."""

from itertools import product

import numpy as np
import pytest

from tests.formats.onnx.helpers import assert_same, floats, native
from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import run_on_arm, to_tosa
from tosa_lite.formats.onnx import from_model
from tosa_lite.from_onnx.driver import understand
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.operators.base import LiteOp
from tosa_lite.operators.dialect import RECOGNIZERS
from tosa_lite.rewriting import apply_rules

SHAPE = 2, 4, 13, 14
NUMBERS = {
    "zero": 0,
    "half": 0.5,
    "one": 1,
    "two": 2,
    "three": 3,
    "six": 6,
    "eps": 1e-5,
    "root": 2**0.5,
    "slope": 0.7978846,
    "cubic": 0.044715,
    "near": 1.42,
    "minus_half": -0.5,
}


def operators_after(nodes, opset=13, **weights):
    """The operators that are left, once the TOSA has matched ONNX Runtime on Arm's model."""
    numbers = {name: np.float32(value) for name, value in NUMBERS.items()}
    graph = f"(float{list(SHAPE)} x) => (float[?,?,?,?] y) {{ {nodes} }}"
    proto, x = model(graph, opset, **numbers, **weights), [floats(*SHAPE) * 3]
    assert_same(run_on_arm(to_tosa(proto), x), native(proto, x), 1e-5)
    module = from_model(proto)
    assert understand(module) == {}
    apply_rules(module, RECOGNIZERS)
    return [op.name.removeprefix("tosa_lite.") for op in walk(module) if isinstance(op, LiteOp)]


ERF = "a = Div(x, root) e = Erf(a) g = Add(e, one)"
TANH = "i = Add(x, c) a = Mul(slope, i) t = Tanh(a) g = Add(one, t) h = Mul(half, x) y = Mul(h, g)"
RELU6 = "a = Add(x, three) g = Clip(a, zero, six)"
VARIANCE = "p = Pow(d, two) v = ReduceMean<axes = [-1]>(p) e = Add(v, eps)"
CENTRED = f"m = ReduceMean<axes = [-1]>(x) d = Sub(x, m) {VARIANCE}"


@pytest.mark.parametrize(
    ("nodes", "operators"),
    [
        (f"{ERF} p = Mul(x, g) y = Mul(p, half)", ["gelu"]),
        (f"{ERF} p = Div(g, two) y = Mul(p, x)", ["gelu"]),
        (f"{ERF.replace('root', 'near')} p = Mul(x, g) y = Mul(p, half)", ["divide"]),
        (f"p = Pow(x, three) c = Mul(p, cubic) {TANH}", ["gelu"]),
        (f"s = Mul(x, x) p = Mul(x, s) c = Mul(cubic, p) {TANH}", ["gelu"]),
        (f"p = Mul(x, x) c = Mul(cubic, p) {TANH}", []),
        ("g = HardSigmoid<alpha = 0.16666667>(x) y = Mul(x, g)", ["hard_swish"]),
        ("g = HardSigmoid<alpha = 0.2>(x) y = Mul(x, g)", ["hard_sigmoid"]),
        (f"{RELU6} p = Mul(x, g) y = Div(p, six)", ["hard_swish"]),
        (f"{RELU6} p = Div(g, six) y = Mul(p, x)", ["hard_swish"]),
        (f"{RELU6} p = Div(g, three) y = Mul(p, x)", ["divide"]),
        (f"{CENTRED} r = Sqrt(e) n = Div(d, r) s = Mul(n, w) y = Add(s, w)", ["layer_norm"]),
        (f"{CENTRED} r = Pow(e, minus_half) y = Mul(d, r)", ["layer_norm"]),
        (
            f"d = Relu(x) {VARIANCE} r = Sqrt(e) i = Reciprocal(r) n = Mul(d, i) y = Mul(w, n)",
            ["rms_norm"],
        ),
    ],
)
def test_spelled_out_formulas(nodes, operators):
    assert operators_after(nodes, w=floats(14, seed=1)) == operators


def test_a_group_norm_made_of_an_instance_norm():
    nodes = """g = Reshape(x, groups) i = InstanceNormalization(g, ones, zeros) s = Shape(x)
      n = Reshape(i, s) m = Mul(n, w) y = Add(m, w)"""
    plain = {"ones": np.ones(2, np.float32), "zeros": np.zeros(2, np.float32)}
    assert operators_after(nodes, groups=[0, 2, -1], w=floats(4, 1, 1), **plain) == ["group_norm"]


def bins(size, count):
    """Each bin's pixels, filled up with the last of the axis, and which are fillers."""
    starts = np.arange(count) * size // count
    ends = -(-np.arange(1, count + 1) * size // count)
    pixels = starts[:, None] + np.arange((ends - starts).max())
    return np.minimum(pixels, size - 1), pixels >= ends[:, None]


def adaptive_pool(rows, columns, shift=0):
    (down, spare_down), (across, spare_across) = bins(13, rows), bins(14, columns)
    pixels = np.stack(np.broadcast_arrays(down[:, :, None, None], (across + shift) % 14), -1)
    nodes = """t = Transpose<perm = [2, 3, 0, 1]>(x) g = GatherND(t, pixels)
      b = Transpose<perm = [4, 5, 0, 1, 2, 3]>(g) """
    if not spare_down.any() and not spare_across.any():
        return operators_after(
            f"{nodes} y = ReduceMean<axes = [-3, -1], keepdims = 0>(b)", pixels=pixels
        )
    nodes += "c = Where(spare_down, zero, b) m = Where(spare_across, zero, c) "
    for n, (i, j) in enumerate(product(range(down.shape[1]), range(across.shape[1]))):
        nodes += f"r{n} = Gather<axis = 3>(m, tap{i}) p{n} = Gather<axis = 4>(r{n}, tap{j}) "
        nodes += f"s{n} = Add(s{n - 1}, p{n}) " if n else "s0 = Identity(p0) "
    return operators_after(
        f"{nodes} y = Div(s{n}, counts)",
        pixels=pixels,
        spare_down=spare_down[:, :, None, None],
        spare_across=spare_across,
        counts=np.outer((~spare_down).sum(1), (~spare_across).sum(1)).astype(np.float32),
        **{f"tap{i}": i for i in range(14)},
    )


@pytest.mark.parametrize("size", [(2, 7), (5, 4), (4, 9)])
def test_pytorchs_adaptive_pools(size):
    assert adaptive_pool(*size) == ["adaptive_avg_pool2d"]
    assert "gather_nd" in adaptive_pool(*size, shift=1)


def max_unpool(window, shift=0):
    nodes = f"""p, i = MaxPool<{window}>(x) unused, all = MaxPool<kernel_shape = [1, 1]>(x)
      starts = Slice(all, origin, corner, spatial) within = Sub(i, starts) at = Add(within, planes)
      column = Reshape(at, as_column) doubled = Mul(p, two) updates = Reshape(doubled, flat)
      scattered = ScatterND(canvas, column, updates) s = Shape(x) y = Reshape(scattered, s)"""
    return operators_after(
        nodes,
        origin=[0, 0],
        corner=[1, 1],
        spatial=[2, 3],
        as_column=[-1, 1],
        flat=[-1],
        planes=np.roll(np.arange(8), shift).reshape(2, 4, 1, 1) * 13 * 14,
        canvas=np.zeros(np.prod(SHAPE), np.float32),
    )


@pytest.mark.parametrize(
    "window",
    [
        "kernel_shape = [2, 2], strides = [2, 2]",
        "kernel_shape = [3, 2], strides = [3, 4], pads = [1, 1, 1, 0]",
        "kernel_shape = [2, 3], strides = [2, 3], ceil_mode = 1",
    ],
)
def test_pytorchs_max_unpool(window):
    assert max_unpool(window) == ["max_pool"]


def test_an_unpool_that_needs_a_scatter_keeps_it():
    assert "scatter_nd" in max_unpool("kernel_shape = [5, 5], strides = [4, 4]")
    assert "scatter_nd" in max_unpool("kernel_shape = [4, 4], strides = [4, 4]", shift=1)
