import numpy as np
import pytest

import tosa_lite
from tests.operators.lowered import lower, noise, op_names
from tools.suites.lowering_cases import Case
from tools.suites.lowering_oracles import by_loop
from tools.suites.lowerings import check_case
from tools.suites.tosa_cases import arm_objection
from tosa_lite.passes.validation import ValidatePass

TYPES = ("float32", "float16", "int8", "int16")


def row(values, dtype):
    return np.array(values, dtype).reshape(1, -1, 1)


def assert_gives(case, *wanted):
    """Stated by hand; `check_case` then holds the meaning and the lowering to the same loop."""
    assert [result.ravel().tolist() for result in by_loop(case)] == list(wanted)
    check_case(case)


@pytest.mark.parametrize("dtype", TYPES)
def test_taps_keep_their_phase_when_dilation_meets_begin_padding(dtype):
    """Moving the first window's start to 0 would read the 9."""
    window = {"kernel": [2], "stride": [1], "dilation": [2], "pad": [1, 1]}
    case = Case("max_pool", [row([9, 1, 2, 3, 4], dtype)], window, with_indices=True)
    assert_gives(case, [1, 9, 3, 4, 3], [1, 0, 3, 4, 3])
    assert_gives(Case("max_pool", case.operands, window), [1, 9, 3, 4, 3])


@pytest.mark.parametrize("dtype", TYPES)
def test_a_window_of_only_padding_reads_nothing(dtype):
    """The two taps straddle the input. Arm's model stops at any read out of bounds."""
    window = {"kernel": [2], "stride": [1], "dilation": [3], "pad": [1, 1]}
    lowest = float((np.finfo if "float" in dtype else np.iinfo)(dtype).min)
    x = row([1, 2], dtype)
    assert_gives(Case("max_pool", [x], window), [lowest])
    assert_gives(Case("avg_pool", [x], window), [0])
    with pytest.raises(tosa_lite.VerifyError, match="only padding, which has no index"):
        lower(Case("max_pool", [x], window, with_indices=True), (1, 1, 1))


@pytest.mark.parametrize("dtype", TYPES)
def test_padding_never_wins_the_index_from_the_lowest_value(dtype):
    lowest = -np.inf if "float" in dtype else np.iinfo(dtype).min
    window = {"kernel": [2, 2], "stride": [2, 2], "dilation": [1, 1], "pad": [1, 0, 1, 0]}
    case = Case("max_pool", [np.full((1, 3, 3, 1), lowest, dtype)], window, with_indices=True)
    assert_gives(case, [lowest] * 4, [0, 1, 3, 4])


def test_the_index_of_nan_is_the_first_nans():
    window = {"kernel": [3], "stride": [3], "dilation": [1], "pad": [0, 0]}
    x = row([np.inf, np.nan, np.nan, 1, 2, 2], "float32")
    case = Case("max_pool", [x], window, with_indices=True)
    assert by_loop(case)[1].ravel().tolist() == [1, 4]
    check_case(case)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
@pytest.mark.parametrize("dilation", [1, 2])
def test_integer_averages_round_halves_away_from_zero(dtype, dilation):
    x = np.zeros((4, 1 + dilation, 1), dtype)
    x[:, 0, 0] = [1, -1, 3, -3]
    assert_gives(Case("avg_pool", [x], {"kernel": [2], "dilation": [dilation]}), [1, -1, 2, -2])


def test_large_i16_averages_are_divided_exactly():
    x = noise((1, 170, 171, 8), "int16") // 4 + np.array([24000, -24000] * 4, np.int16)
    case = Case("adaptive_avg_pool2d", [x], {"output_size": [1, 1]})
    assert "intdiv" in op_names(lower(case, (1, 1, 1, 8)))
    check_case(case)


@pytest.mark.parametrize("op", ["adaptive_max_pool2d", "adaptive_avg_pool2d"])
@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize(
    ("sizes", "outputs"),
    [((13, 14), [5, 4]), ((5, 1), [7, 3]), ((1, 9000), [1, 1]), ((20001, 1), [2, 1])],
)
def test_adaptive_bins(op, dtype, sizes, outputs):
    check_case(Case(op, [noise((1, *sizes, 2), dtype)], {"output_size": outputs}))


@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
@pytest.mark.parametrize("dtype", ["float32", "int16"])
@pytest.mark.parametrize(
    "window",
    [
        {"kernel": [2, 3], "stride": [2, 1], "dilation": [2, 1], "pad": [1, 3, 1, 0]},
        {"kernel": [5, 2], "stride": [5, 2], "dilation": [1, 1], "pad": [0, 0, 0, 0]},
        {"kernel": [19, 1], "stride": [2, 1], "dilation": [2, 1], "pad": [17, 18, 0, 0]},
        {"kernel": [2, 2, 2], "stride": [1, 2, 1], "dilation": [1, 1, 2], "pad": [1] * 6},
    ],
)
def test_the_batch_may_be_dynamic(op, dtype, window):
    x = noise((11, *[7] * len(window["kernel"]), 2), dtype)
    case = Case(op, [x], window, with_indices=op == "max_pool" and window["pad"][1] < 2)
    wanted = by_loop(case)
    module = tosa_lite.parse(case.text(wanted).replace("<11x", "<?x"))
    tosa_lite.optimize(module, "decompose")
    assert f"tosa_lite.{op}" not in op_names(module)
    for ours, theirs in zip(tosa_lite.evaluate(module, [x]), wanted, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
@pytest.mark.parametrize("dtype", TYPES)
def test_op_counts_do_not_grow_with_the_input(op, dtype):
    window = {"kernel": [3, 3], "stride": [2, 2], "dilation": [2, 2], "pad": [2, 2, 2, 2]}

    def count(images, size, channels):
        x = np.zeros((images, size, size, channels), dtype)
        case = Case(op, [x], window, with_indices=op == "max_pool")
        return len(op_names(lower(case, (images, size // 2, size // 2, channels))))

    assert count(2, 8, 2) == count(4, 64, 32)


@pytest.mark.parametrize("op", ["adaptive_max_pool2d", "adaptive_avg_pool2d"])
@pytest.mark.parametrize("dtype", TYPES)
def test_op_counts_do_not_grow_with_overlapping_bins(op, dtype):
    def count(height):
        case = Case(op, [np.zeros((1, height, 10, 1), dtype)], {"output_size": [2, 4]})
        return len(op_names(lower(case, (1, 2, 4, 1))))

    assert count(11) == count(301)


@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    ("size", "window"),
    [
        (9003, {"kernel": [9000], "stride": [1], "dilation": [1], "pad": [0, 0]}),
        (5, {"kernel": [9000], "stride": [4000], "dilation": [1], "pad": [8999, 8999]}),
        (90, {"kernel": [23], "stride": [4], "dilation": [3], "pad": [7, 2], "ceil_mode": True}),
    ],
)
def test_long_kernels_take_few_ops(op, dtype, size, window):
    case = Case(op, [noise((2, size, 2), dtype)], window)
    assert len(op_names(lower(case, by_loop(case)[0].shape))) < 120
    check_case(case)


@pytest.mark.parametrize("zero_point", [None, -30000])
def test_i16_sums_past_i32_are_averaged_exactly(zero_point):
    """The extremes, and sums on and beside each kind of half."""
    x = np.zeros((1, 256, 258, 12), np.int16)
    x[..., :8] = [32767, -32768, 0, -1, 300, -301, -30000, -30001]
    x[:, 128:, :, 2:8] += 1
    x[..., 8:] = x[..., 2:6]
    x[0, 0, 0, 8:] += np.int16([-1, 1, -1, 1])
    check_case(Case("adaptive_avg_pool2d", [x], {"output_size": [1, 1]}, zero_point=zero_point))


@pytest.mark.parametrize("kernel", [1, 2, 3, 20])
def test_i32_is_averaged_exactly(kernel):
    limits = np.iinfo(np.int32)
    x = noise((1, 60, 8), "int32") >> np.int32([0, 0, 0, 0, 13, 14, 15, 30])
    x[..., :2] = limits.min, limits.max
    check_case(Case("avg_pool", [x], {"kernel": [kernel], "pad": [1, 1]}))


def run_for(case, pipeline, target):
    """The ops that the pipeline leaves, once Arm's tools find them valid and right."""
    wanted = by_loop(case)
    module = tosa_lite.parse(case.text(wanted))
    tosa_lite.optimize(module, pipeline)
    if case.zero_point is None:
        assert arm_objection(tosa_lite.to_text(module, generic=True), target) is None
    inputs = [x.astype(np.int32) if x.dtype == np.int64 else x for x in case.inputs]
    for ours, theirs in zip(tosa_lite.evaluate(module, inputs, backend="arm"), wanted, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    return op_names(module)


PLAIN = {"kernel": [3, 3], "stride": [2, 2], "pad": [1, 1, 1, 1]}
PLAIN_CASES = [
    Case(op, [noise((1, 6, 6, 2), "int16")], attributes)
    for op, attributes in [
        ("max_pool", PLAIN),
        ("avg_pool", PLAIN),
        ("adaptive_max_pool2d", {"output_size": [3, 2]}),
        ("adaptive_avg_pool2d", {"output_size": [3, 2]}),
    ]
]


@pytest.mark.parametrize("case", PLAIN_CASES, ids=lambda case: case.op)
def test_a_plain_i16_pool_suits_its_target(case):
    names = run_for(case, "target=tosa{extensions=int16}", ValidatePass(extensions=("int16",)))
    assert names == ["max_pool2d" if "max" in case.op else "avg_pool2d"]
    run_for(case, "target=tosa{profiles=pro_int}", ValidatePass(profiles=("pro_int",)))
    names = run_for(case, "target=tosa", ValidatePass())
    assert "avg" in case.op or names == ["cast", "max_pool2d", "cast"]


@pytest.mark.parametrize("options", ["", "keep-types=true"])
def test_an_i16_zero_point_never_reaches_avg_pool2d(options):
    case = Case("avg_pool", [noise((1, 6, 6, 2), "int16")], PLAIN, zero_point=77)
    assert "avg_pool2d" not in run_for(case, f"target=tosa{{extensions=int16 {options}}}", None)


@pytest.mark.parametrize(
    ("op", "attributes"),
    [
        ("max_pool", {"kernel": [2, 2], "dilation": [2, 1], "pad": [1, 1, 1, 0]}),
        ("avg_pool", PLAIN),
        ("adaptive_max_pool2d", {"output_size": [3, 70]}),
    ],
)
def test_i64_is_narrowed_before_it_is_pooled(op, attributes):
    x = noise((1, 7, 150, 2), "int32").astype(np.int64)
    run_for(Case(op, [x], attributes, with_indices=op == "max_pool"), "target=tosa", ValidatePass())


@pytest.mark.parametrize("dtype", ["int64", "float64"])
def test_narrowing_does_not_change_a_window_of_only_padding(dtype):
    case = Case("max_pool", [row([1, 2], dtype)], {"kernel": [1], "pad": [1, 0]})
    with pytest.raises(tosa_lite.VerifyError, match="only padding, which does not fit"):
        tosa_lite.optimize(tosa_lite.parse(case.text(by_loop(case))), "target=tosa")
