import numpy as np
import pytest

import tosa_lite
from tests.lowerings.lowered import lower, noise, op_names
from tools.suites.lowering_cases import Case
from tools.suites.lowering_oracles import by_loop
from tools.suites.lowerings import check_case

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
    ("sizes", "outputs"), [((13, 14), [5, 4]), ((5, 1), [7, 3]), ((1, 9000), [1, 1])]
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
