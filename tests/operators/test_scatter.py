import numpy as np
import pytest

import tosa_lite
from tests.operators.lowered import lower, noise, op_names
from tools.suites.lowering_cases import REDUCTIONS, Case
from tools.suites.lowering_oracles import by_loop
from tools.suites.lowerings import check_case


def scatter(data, indices, updates, reduction, is_constant=False, **settings):
    operands = [data, np.asarray(indices, np.int32), updates]
    attributes = {"axis": 0, "reduction": reduction}
    return Case("scatter_elements", operands, attributes, is_constant, **settings)


def test_constant_indices_keep_the_order_of_a_float_sum():
    case = scatter(np.float32([1e8]), [0, 0, 0], np.float32([1, -1e8, 1]), "ADD", True)
    assert by_loop(case)[0].tolist() == [1]
    check_case(case)


@pytest.mark.parametrize("is_constant", [True, False])
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_special_updates_stay_in_their_own_cells(reduction, is_constant):
    data, updates = np.float32([1, 2, 3, -0.0]), np.float32([np.inf, np.nan])
    case = scatter(data, [0, -2], updates, reduction, is_constant)
    check_case(case)
    (result,) = tosa_lite.evaluate(lower(case, (4,)), case.inputs, backend="arm")
    assert result[1] == 2 and result[3] == 0 and np.signbit(result[3])


@pytest.mark.parametrize("is_constant", [True, False])
@pytest.mark.parametrize("reduction", ["ADD", "MUL"])
@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "uint16"])
@pytest.mark.parametrize("count", [5, 40_000])
def test_integers_wrap(count, dtype, reduction, is_constant):
    """Odd factors never reach 0, and 40,000 summands overflow an i32 sum of 16-bit digits."""
    updates = noise(count, dtype) | 1
    updates[::2] = np.iinfo(dtype).max
    check_case(scatter(noise(2, dtype) | 1, np.ones(count), updates, reduction, is_constant))


def test_one_busy_cell_does_not_widen_the_others():
    indices = np.r_[0:5000, np.zeros(5000)]
    case = scatter(noise(5000, "int8"), indices, noise(10_000, "int8"), "MAX", True)
    case.options = "max-bytes=2000000"
    check_case(case)


@pytest.mark.parametrize("reduction", ["NONE", "ADD", "MIN"])
def test_a_long_axis_is_not_compared_cell_by_cell(reduction):
    indices = np.random.default_rng(0).integers(-20, 20, 500)
    case = scatter(noise(200_000, "int32"), indices, noise(500, "int32"), reduction)
    assert "scatter" in op_names(lower(case, (200_000,)))
    check_case(case)


@pytest.mark.parametrize("is_constant", [True, False])
@pytest.mark.parametrize("reduction", ["ADD", "MAX", "MIN"])
def test_i64_data_can_be_narrowed(reduction, is_constant):
    case = scatter(np.int64([1, 2, 3]), [0, 0, -1], np.int64([-9, 5, 6]), reduction, is_constant)
    module = lower(case, (3,))
    tosa_lite.optimize(module, "target=tosa")
    (result,) = tosa_lite.evaluate(module, [x.astype(np.int32) for x in case.inputs], backend="arm")
    assert result.tolist() == by_loop(case)[0].tolist()


@pytest.mark.parametrize("is_constant", [True, False])
def test_booleans_are_moved(is_constant):
    updates = np.array([True, True, False])
    check_case(scatter(np.zeros(3, bool), [0, 1, -2], updates, "NONE", is_constant))


@pytest.mark.parametrize(
    ("dtype", "reduction", "is_constant"),
    [
        (dtype, reduction, is_constant)
        for dtype in ("float32", "int8", "int32")
        for reduction in REDUCTIONS
        for is_constant in (True, False)
        if reduction != "MUL" or dtype == "float32"
        if not (is_constant and dtype == "float32" and reduction in ("ADD", "MUL"))
    ],
)
def test_op_counts_do_not_grow_with_the_elements(dtype, reduction, is_constant):
    def count(size, updates, channels):
        indices = np.arange(updates * channels).reshape(updates, channels) % 3
        data, new = noise((size, channels), dtype), noise((updates, channels), dtype)
        case = scatter(data, indices, new, reduction, is_constant)
        return len(op_names(lower(case, data.shape)))

    assert count(4, 6, 2) == count(100, 300, 16)


@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_narrowing_says_when_a_scatter_now_wraps(reduction):
    case = scatter(np.int64([1, 2, 3]), [0, 0], np.int64([-9, 5]), reduction)
    remarks = tosa_lite.optimize(tosa_lite.parse(case.text(by_loop(case))), "target=tosa")
    wraps = [remark for remark in remarks if "now wraps at 32 bits" in str(remark)]
    assert len(wraps) == (reduction in ("ADD", "MUL"))
