"""A quotient, root or power that is rounded, cast or compared is exact, on any device."""

import numpy as np
import pytest

import tosa_lite
from tests.from_onnx.models import assert_agrees, model_of
from tests.from_onnx.sloppy_device import run_sloppily
from tools.suites.onnx_targets import difference, run_on_onnx_runtime, to_tosa
from tosa_lite.formats.onnx import to_model

RNG = np.random.default_rng(0)
WHOLE = np.arange(1, 201, dtype=np.float32)
TYPES = {"float32": "float", "float16": "float16"}


def assert_exact_everywhere(model, inputs, expected=None):
    expected = expected or run_on_onnx_runtime(model, inputs)
    module = to_tosa(model)
    for direction in -1, 0, 1:
        assert difference(expected, run_sloppily(module, inputs, direction)) is None


def assert_rounds_as(node, inputs, expected, **weights):
    """The node's result is also floored, so it must be exact."""
    tensor = f"{TYPES[inputs[0].dtype.name]}[{inputs[0].size}]"
    given = ", ".join(f"{tensor} {name}" for name, _ in zip("xy", inputs))
    text = f"g ({given}) => ({tensor} r, {tensor} f) {{ r = {node}\n f = Floor(r) }}"
    expected = expected.astype(inputs[0].dtype)
    assert_exact_everywhere(model_of(text, **weights), inputs, [expected, np.floor(expected)])


def any_size(count, largest_exponent):
    exponents = RNG.integers(-largest_exponent, largest_exponent, count)
    return np.ldexp(RNG.uniform(1, 2, count), exponents).astype(np.float32)


def around_powers_of_two():
    """Their quotients and roots come closest to halfway between two floats."""
    return (np.float32([[1], [2]]).view(np.int32) + np.arange(-40, 40, dtype=np.int32)).view("f")


def test_quotients_are_rounded_as_by_division():
    y = any_size(50_000, 100) * RNG.choice(np.float32([-1, 1]), 50_000)
    near_x, near_y = np.meshgrid(*[around_powers_of_two()] * 2)
    special = np.float32([0, -0.0, np.inf, -np.inf, np.nan, 3])
    special_x, special_y = np.meshgrid(special, special)
    extreme = np.float32([3e38, 1e38, 2e-38, 1e-42])
    x = np.concatenate([y * any_size(y.size, 25), near_x, special_x, extreme], axis=None)
    y = np.concatenate([y, near_y, special_y, extreme], axis=None)
    with np.errstate(all="ignore"):
        assert_rounds_as("Div(x, y)", [x, y], x / y)


@pytest.mark.parametrize("node", ["Sqrt(x)", "Pow(x, half)"])
def test_roots_are_rounded_as_by_ieee_754(node):
    special = np.float32([0, np.inf, np.nan, -1])
    x = np.concatenate([any_size(50_000, 70), around_powers_of_two(), WHOLE**2, special], axis=None)
    with np.errstate(all="ignore"):
        assert_rounds_as(node, [x], np.sqrt(x), half=np.float32(0.5))


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("node", ["Reciprocal(x)", "Pow(x, minus_one)"])
def test_reciprocals_are_rounded_as_by_division(node, kind):
    x = np.concatenate([any_size(5000, 12), 1 / WHOLE]).astype(kind)
    assert_rounds_as(node, [x], 1 / x.astype(float), minus_one=np.array(-1, kind))


@pytest.mark.parametrize("kind", TYPES)
def test_powers_that_the_type_can_hold_are_exact(kind):
    """And so are those halfway between two floats, such as 17 ** 6."""
    roots, y = np.meshgrid(np.arange(1.0, 400), np.arange(-40, 41))
    with np.errstate(all="ignore"):
        x = np.concatenate([roots, -roots, roots / 8, roots**2, roots**4], axis=None)
        y = np.concatenate([y, y, y, y / 2, y / 4], axis=None)
        exact, info = x**y, np.finfo(kind)
        is_short = np.ldexp(np.frexp(exact)[0], info.nmant + 2) % 1 == 0
        kept = is_short & (x.astype(kind) == x) & (np.abs(exact) >= info.tiny)
        assert_rounds_as("Pow(x, y)", [x[kept].astype(kind), y[kept].astype(kind)], exact[kept])


@pytest.mark.parametrize("exponent", [-3, -2, -0.5, 0.25, 1.5, 4, 6, 70])
def test_constant_exponents(exponent):
    x = np.float32([0, 1, 2**-4, 16, 81, 256, 625, 4096, 17, np.inf, np.nan])
    with np.errstate(all="ignore"):
        assert_rounds_as("Pow(x, y)", [x], x.astype(float) ** exponent, y=np.float32(exponent))


def test_other_powers_are_within_an_ulp_and_keep_their_limits():
    special = np.float32([0, -0.0, 1, -1, 0.5, -2, 3, 1e30, -1e30, 1e-40, np.inf, -np.inf, np.nan])
    special_x, special_y = np.meshgrid(special, special)
    x = np.concatenate([any_size(9000, 120), RNG.uniform(0.9, 1.1, 9000)], dtype=np.float32)
    y = RNG.uniform(-87, 88, x.size) / np.log(x)
    x, y = (np.concatenate(z, axis=None, dtype="f") for z in ([x, special_x], [y, special_y]))
    tensor = f"float[{x.size}]"
    text = (
        f"g ({tensor} x, {tensor} y) => ({tensor} r, {tensor} f) {{ r = Pow(x, y)\n f = Ceil(r) }}"
    )
    powers, _ = run_sloppily(to_tosa(model_of(text)), [x, y], 0)
    with np.errstate(all="ignore"):
        expected = (x.astype(float) ** y).astype(np.float32)
    assert difference([expected], [powers], relative=2.0**-23) is None


WAYS = {
    "moves": "u = Unsqueeze(q, zero)\n t = Transpose(u)\n m = Squeeze(t)",
    "select": "p = Greater(a, one)\n m = Where(p, q, b)",
    "concat": "c = Concat <axis = 0> (b, q)\n s, m = Split <num_outputs = 2> (c)",
    "gather": "m = Gather(q, backwards)",
    "maximum": "m = Max(q, one)",
    "identities": "i = Identity(q)\n j = Dropout(i)\n m = Identity(j)",
    "arithmetic": "n = Neg(q)\n m = Add(n, b)",
    "casts": "h = Cast <to = 10> (q)\n m = Cast <to = 1> (h)",
    "if": """m = If (yes) <then_branch = t () => (float[200] v) { v = Identity(q) },
                           else_branch = e () => (float[200] w) { w = Identity(b) }>""",
}
DECISIONS = {
    "floor": "y = Floor(m)",
    "ceil": "y = Ceil(m)",
    "round": "k = Mul(m, half)\n y = Round(k)",
    "cast": "k = Cast <to = 6> (m)\n y = Cast <to = 1> (k)",
    "equal": "k = Equal(m, three)\n y = Cast <to = 1> (k)",
    "argmax": "k = ArgMax(m)\n l = Cast <to = 1> (k)\n y = Add(l, b)",
}
CHAINS = [(way, "floor") for way in WAYS] + [("moves", name) for name in list(DECISIONS)[1:]]


def chain(way, decision, node="Div(a, b)"):
    body = f"q = {node}\n {WAYS[way]}\n {DECISIONS[decision]}"
    numbers = {"one": 1, "half": 0.5, "three": 3}
    return model_of(
        f"g (float[200] a, float[200] b) => (float[200] y) {{ {body} }}",
        zero=[0],
        yes=True,
        backwards=np.arange(200)[::-1].copy(),
        **{name: np.float32(number) for name, number in numbers.items()},
    )


@pytest.mark.parametrize("way, decision", CHAINS)
def test_exact_through_moves(way, decision):
    assert_exact_everywhere(chain(way, decision), [3 * WHOLE, WHOLE])


@pytest.mark.parametrize("way, decision", CHAINS)
def test_exact_where_the_moves_stay_nodes(way, decision):
    model, inputs = chain(way, decision), [WHOLE * (1 if way != "moves" else 3), WHOLE]
    lowered = to_model(to_tosa(model, "decompose{ops=Div}"))
    assert "Div" not in {node.op_type for node in lowered.graph.node}
    assert len(lowered.graph.node) > len(model.graph.node) + 10
    assert difference(*(run_on_onnx_runtime(each, inputs) for each in (model, lowered))) is None


@pytest.mark.parametrize("pipeline", ["target=tosa", "decompose{ops=Div}"])
def test_a_quotient_that_nothing_decides_stays_short(pipeline):
    text = """g (float[4] a, float[4] b) => (float[1,4] y) {
        q = Div(a, b)
        u = Unsqueeze(q, zero)
        y = Elu(u)
    }"""
    lowered = tosa_lite.to_text(to_tosa(model_of(text, zero=[0]), pipeline))
    assert lowered.count("tosa.mul") == 1


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize(
    "node",
    [
        "ReduceMean(x, last)",
        "GlobalAveragePool(x)",
        "AveragePool <kernel_shape = [41], pads = [0, 0]> (x)",
        "AveragePool <kernel_shape = [41], dilations = [2]> (wide)",
        "Mean(x, x, x, x, x, x, x)",
        "LpNormalization <p = 1, axis = 0> (x)",
    ],
)
def test_means_of_equal_numbers(node, kind):
    name, x = TYPES[kind], np.tile(WHOLE[None, :40, None], 41).astype(kind)
    text = f"""g ({name}[1,40,41] x) => ({name}[1,40,?] below, {name}[1,40,?] above) {{
        doubled = Concat <axis = 2> (x, x)
        wide = Slice(doubled, first, last, last)
        m = {node}
        below = Floor(m)
        above = Ceil(m)
    }}"""
    expected = np.ones_like(x) if "Lp" in node else x if node.startswith("Mean") else x[..., :1]
    assert_exact_everywhere(model_of(text, first=[0], last=[-1]), [x], [expected] * 2)


def test_on_arms_model():
    assert_agrees(chain("moves", "floor"), [WHOLE, WHOLE])
    assert_agrees(chain("moves", "cast", "Pow(a, b)"), [np.full(200, 2, "f"), WHOLE % 30])
