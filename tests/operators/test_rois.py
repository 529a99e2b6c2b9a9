import numpy as np
import pytest

import tosa_lite
from tests.operators.lowered import lower, noise, op_names
from tools.benchmarks.vela import detector_rois
from tools.suites.lowering_cases import Case, random_case
from tools.suites.lowering_oracles import by_loop
from tools.suites.lowerings import check_case
from tosa_lite.operators.max_roi_pool import constant_rois
from tosa_lite.operators.max_roi_pool.runtime_rois import float32_limit


def roi_case(x, rois, pooled, edges="FLOAT32", **settings):
    attributes = {"pooled_shape": pooled, "spatial_scale": 1.0, "bin_edges": edges}
    return Case("max_roi_pool", [x, np.array(rois, np.float32)], attributes, **settings)


@pytest.mark.parametrize("dtype", ["float32", "int8", "int16"])
@pytest.mark.parametrize("zoom", [0.1, 0.5, 1, 8])
@pytest.mark.parametrize("count", [300, 3000])
def test_constant_rois_take_at_most_64_ops(dtype, zoom, count):
    rois = detector_rois(count) * zoom
    rois[:, 1:] -= max(zoom - 1, 0) * 20
    case = roi_case(noise((1, 38, 50, 2), dtype), rois, [7, 7], is_constant=True)
    names = op_names(lower(case, (count, 7, 7, 2), "canonicalize"))
    assert "gather" in names and len(names) <= 64


@pytest.mark.parametrize("dtype", ["float32", "int8", "int16"])
def test_runtime_rois_take_the_same_ops_however_many(dtype):
    def names(count):
        case = roi_case(noise((2, 38, 50, 2), dtype), detector_rois(count), [7, 7])
        return op_names(lower(case, (count, 7, 7, 2)))

    assert names(30) == names(3000)
    assert "gather" in names(30) and len(names(30)) <= 300


@pytest.mark.parametrize(
    ("form", "other"), [("by_table", "by_buckets"), ("by_buckets", "by_table")]
)
def test_each_gather_form_is_right_whichever_is_cheaper(form, other, monkeypatch):
    monkeypatch.setattr(constant_rois, other, getattr(constant_rois, form))
    for seed in range(300, 312):
        check_case(random_case("roi_gather", seed))


@pytest.mark.parametrize("is_constant", [True, False])
def test_a_detectors_rois_equal_onnx_runtime(is_constant):
    x = noise((1, 38, 50, 2))
    assert check_case(roi_case(x, detector_rois(300), [7, 7], is_constant=is_constant))


@pytest.mark.parametrize("bins", [7, 14])
def test_float32_edges_hold_for_every_size_up_to_the_limit(bins):
    """Each ROI's last edges lie on a ramp, where a row more or less changes the maximum."""
    x, limit = np.arange(80, dtype=np.float32).reshape(1, 80, 1, 1), float32_limit(80, 1)
    assert limit >= 4 * 80
    rois = [[0, 0, 70 - size, 0, 69] for size in range(1, limit + 1)]
    case = roi_case(np.concatenate([x, -x], axis=3), rois, [bins, 1])
    assert check_case(case)
    exact = roi_case(case.operands[0], rois, [bins, 1], "EXACT")
    assert not np.array_equal(by_loop(exact), by_loop(case))


def test_exact_edges_hold_for_corners_of_a_billion():
    rois = [
        [0, -1e9, -1e9, 1e9, 1e9],
        [0, 2, 1, 1e9, 5e8],
        [0, -1e9, -7e8, 3, 4],
        [0, 1e9, 0, 0, 0],
    ]
    check_case(roi_case(noise((1, 6, 6, 1)), rois, [7, 6], "EXACT"))


def test_corners_round_halves_away_from_zero():
    corners = [-1.5, -0.5, -0.49999997, 0.49999997, 0.5, 1.5, 2.5]
    rois = [[0, corner, corner, 4, 4] for corner in corners]
    assert check_case(roi_case(noise((1, 6, 6, 1)), rois, [5, 5]))


@pytest.mark.parametrize("edges", ["EXACT", "FLOAT32"])
@pytest.mark.parametrize("backend", ["numpy", "arm"])
def test_no_roi_value_gathers_out_of_range(edges, backend):
    """Both backends stop at an index out of range, at an i32 overflow and at a cast of NaN."""
    wild = [np.nan, np.inf, -np.inf, 3e38, -3e38, 2.0**31, -(2.0**31), 1e9, -1, 0, 2, 7]
    rois = np.random.default_rng(0).choice(wild, (2000, 5))
    case = roi_case(noise((2, 5, 9, 1)), rois, [7, 3], edges)
    module = lower(case, (2000, 7, 3, 1))
    (pooled,) = tosa_lite.evaluate(module, case.inputs, backend=backend)
    assert np.isin(pooled, [0, *case.operands[0].ravel()]).all()


def of_any_count_and_batch(element):
    x, rois, y = f"tensor<?x4x4x2x{element}>", "tensor<?x5xf32>", f"tensor<?x2x2x2x{element}>"
    return tosa_lite.parse(f"""func.func @main(%x: {x}, %r: {rois}) -> {y} {{
      %y = tosa_lite.max_roi_pool %x, %r {{pooled_shape = array<i64: 2, 2>}} : ({x}, {rois}) -> {y}
      return %y : {y}
    }}""")


@pytest.mark.parametrize("backend", ["numpy", "onnxruntime"])
@pytest.mark.parametrize(("element", "dtype"), [("f32", np.float32), ("i8", np.int8)])
def test_a_dynamic_batch_also_takes_the_nearest_image(element, dtype, backend):
    module = of_any_count_and_batch(element)
    tosa_lite.optimize(module, "decompose,canonicalize")
    x = np.arange(3, dtype=dtype).repeat(32).reshape(3, 4, 4, 2)
    rois = np.float32([[image, 0, 0, 3, 3] for image in (np.nan, -1, 1, 2, 3, 1e30)])
    (pooled,) = tosa_lite.evaluate(module, [x, rois], backend=backend)
    assert pooled[:, 0, 0, 0].tolist() == [0, 0, 1, 2, 2, 2]


def test_a_dynamic_count_is_one_error_for_tosa_besides_the_signature():
    with pytest.raises(tosa_lite.VerifyError) as raised:
        tosa_lite.optimize(of_any_count_and_batch("f32"), "target=tosa")
    assert sum("'func.func'" not in d.message for d in raised.value.diagnostics) == 1
