import numpy as np
import pytest

import tosa_lite
from tests.from_onnx.models import assert_agrees, model_of
from tests.operators.lowered import lower, noise, op_names
from tools.suites.lowering_cases import REDUCTIONS, Case
from tools.suites.lowering_oracles import by_loop
from tools.suites.lowerings import check_case
from tools.suites.onnx_targets import to_tosa
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.operators.scatter_elements import lower_scatter_elements_to_gathers
from tosa_lite.rewriting import apply_rules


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


def many_updates(shape, written, axis, dtype, reduction, options=""):
    """Half of them go to a few cells, under both of their names."""
    random, size = np.random.default_rng(0), shape[axis]
    indices = random.integers(-size, size, written)
    indices = np.where(random.random(written) < 0.5, indices % 7 - size * (indices < 0), indices)
    data, updates = noise(shape, dtype), noise(written, dtype)
    if reduction in ("ADD", "MUL"):  # so that the order hardly matters
        updates = np.sign(updates) if updates.dtype.kind == "f" else updates | 1
    case = scatter(data, indices, updates, reduction, options=options)
    case.attributes["axis"] = axis
    return case


@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_a_large_scatter_is_a_small_graph(reduction):
    case = many_updates((500_000,), (100_000,), 0, "int32", reduction)
    assert len(list(walk(lower(case, (500_000,))))) <= 1500


def test_ten_times_the_updates_take_about_ten_times_the_memory():
    def largest_tensor(count):
        module = lower(many_updates((5 * count,), (count,), 0, "int8", "NONE"), (5 * count,))
        return max(type_of(x).size for op in walk(module) for x in op.results)

    assert largest_tensor(1_000_000) <= 11 * largest_tensor(100_000) <= 11 * 700_000


@pytest.mark.parametrize(
    ("shape", "written", "axis", "dtype", "reduction"),
    [
        *(((3, 90, 4), (2, 100, 3), 1, "float32", reduction) for reduction in REDUCTIONS),
        ((2, 300), (2, 80), 1, "uint8", "ADD"),
        ((2, 300), (2, 80), 1, "uint8", "MIN"),
        ((70, 2), (200, 2), 0, "int32", "ADD"),
        ((129,), (129,), 0, "int16", "MUL"),
    ],
)
def test_sorted_updates(shape, written, axis, dtype, reduction):
    case = many_updates(shape, written, axis, dtype, reduction, "max-bytes=40000")
    assert "reverse" in op_names(lower(case, shape))
    check_case(case)


@pytest.mark.parametrize("reduction", ["NONE", "MAX"])
def test_an_index_and_a_position_that_do_not_fit_one_integer(reduction):
    case = many_updates((600_000,), (2100,), 0, "int8", reduction, "max-bytes=9000000")
    assert op_names(lower(case, (600_000,))).count("greater") == 12  # the last merge is unpacked
    check_case(case)


@pytest.mark.parametrize("count", [20, 3000])
def test_no_index_makes_a_gather_or_scatter_go_out_of_range(count):
    """Arm's model stops at an index out of range, and at an overflow."""
    case = many_updates((300_000,), (count,), 0, "float32", "MAX")
    (expected,) = by_loop(case)
    case.operands[1][:4] = [2**31 - 1, -(2**31), 300_000, -300_001]
    (result,) = tosa_lite.evaluate(lower(case, (300_000,)), case.inputs, backend="arm")
    assert (result != expected).sum() <= 6


@pytest.mark.parametrize("is_constant", [True, False])
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_a_target_may_lack_scatter(reduction, is_constant):
    case = many_updates((3000, 2), (1100, 2), 0, "float32", reduction)
    case.is_constant = is_constant
    module = tosa_lite.parse(case.text(by_loop(case)))
    apply_rules(module, [lower_scatter_elements_to_gathers])
    assert not {"scatter", "tosa_lite.scatter_elements"} & set(op_names(module))
    np.testing.assert_allclose(tosa_lite.evaluate(module, case.inputs), by_loop(case), atol=1e-5)


@pytest.mark.parametrize(
    "nodes",
    [
        "j = Expand(i, shape) y = ScatterElements<reduction = 'max'>(x, j, u)",
        "y = ScatterND<reduction = 'max'>(x, i, u)",
    ],
)
def test_indices_that_repeat_along_an_axis_are_sorted_once(nodes):
    graph = "g(float[900,24] x, int64[1000,1] i, float[1000,24] u) => (float[900,24] y)"
    model = model_of(f"{graph} {{ {nodes} }}".replace("'", '"'), shape=[1000, 24])
    inputs = [noise((900, 24)), noise((1000, 1), "int64") % 1800 - 900, noise((1000, 24))]
    assert_agrees(model, inputs)
    for pipeline in ("target=tosa", "decompose{ops=ScatterND}"):
        sorts = [op for op in walk(to_tosa(model, pipeline)) if op.name == "tosa.reverse"]
        assert {type_of(op.results[0]).size for op in sorts} == {512}
    assert "scatter" not in op_names(to_tosa(model, "decompose{ops=ScatterND}"))
