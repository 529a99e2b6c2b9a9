"""Graphs of several nodes, in ONNX's own text format, against ONNX Runtime."""

from collections import Counter

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import tosa_lite
from tools.suites.onnx_targets import difference, run_on_arm, run_on_onnx_runtime, to_tosa
from tosa_lite.ir.xdsl_internals import walk

HEADER = '<ir_version: 10, opset_import: ["" : 21, "local" : 1, "com.microsoft" : 1]>'


def parsed(text, **weights):
    """Each of `weights` is an array, or the shape of a random one."""
    model, rng = onnx.parser.parse_model(HEADER + text), np.random.default_rng(0)
    for name, given in weights.items():
        values = rng.uniform(0.1, 1, given).astype(np.float32) if type(given) is tuple else given
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
    return model


def random_inputs(model):
    rng, types = np.random.default_rng(1), [entry.type.tensor_type for entry in model.graph.input]
    return [
        (rng.standard_normal([size.dim_value for size in each.shape.dim]) * 3).astype(
            helper.tensor_dtype_to_np_dtype(each.elem_type)
        )
        for each in types
    ]


def ops_after_check(model, inputs=None, tolerance=0.0):
    """Holds the values against ONNX Runtime's, and counts the ops that are not constants."""
    inputs, module = inputs or random_inputs(model), to_tosa(model)
    expected = run_on_onnx_runtime(model, inputs)
    assert difference(expected, run_on_arm(module, inputs), tolerance, tolerance) is None
    names = [op.name.removeprefix("tosa.") for op in walk(module) if op.name.startswith("tosa.")]
    return Counter(name for name in names if "const" not in name)


def test_residual_block_stays_channels_last_and_absorbs_its_normalization():
    text = """block (float[1,4,8,8] x) => (float[1,3] y) {
        a = Conv <pads = [1,1,1,1]> (x, w)
        b = BatchNormalization(a, s, t, m, v)
        c = Relu(b)
        d = Conv <pads = [1,1,1,1], group = 4> (c, depthwise)
        e = Mul(d, gain)
        f = Add(e, c)
        g = MaxPool <kernel_shape = [2,2], strides = [2,2]> (f)
        h = GlobalAveragePool(g)
        i = Flatten(h)
        y = Gemm <transB = 1> (i, dense)
    }"""
    vectors = dict.fromkeys("stmv", (4,))
    model = parsed(
        text, w=(4, 4, 3, 3), depthwise=(4, 1, 3, 3), gain=(4, 1, 1), dense=(3, 4), **vectors
    )
    ops = ops_after_check(model, tolerance=1e-5)
    assert (ops["transpose"], ops["add"], ops["mul"]) == (1, 1, 1)


def test_a_convolution_that_is_also_read_elsewhere_keeps_its_weights():
    text = """shared (float[1,2,3,3] x) => (float[1,2,3,3] a, float[1,2,3,3] y, float[1,2,3,3] z) {
        a = Conv(x, w)
        y = Mul(a, gain)
        b = Conv(x, other)
        z = Mul(b, by_column)
    }"""
    model = parsed(text, w=(2, 2, 1, 1), other=(2, 2, 1, 1), gain=(2, 1, 1), by_column=(3,))
    assert ops_after_check(model, tolerance=1e-5)["mul"] == 2


def test_shape_arithmetic_is_done_in_int64_and_leaves_nothing():
    text = """sizes (float[2,3,41] x) => (float[?,?] y) <int64[1] huge = {4611686018427387904},
            int64[1] one = {1}, int64[1] nine = {9}, int64[1] rest = {-1}, float size = {41}> {
        shape = Shape(x)
        tail = Slice(shape, one, huge)
        nothing = Slice(shape, nine, huge)
        product = ReduceProd(tail)
        big = Add(product, huge)
        back = Sub(big, huge)
        real = Cast <to = 1> (back)
        third = Div(real, size)
        whole = Cast <to = 7> (third)
        target = Concat <axis = 0> (nothing, whole, rest)
        y = Reshape(x, target)
    }"""
    assert ops_after_check(parsed(text)) == {"reshape": 1}


def test_the_end_of_int64_is_no_bound():
    text = """bounded (int64[9] x) => (int64[9] y, bool[9] z)
            <int64 low = {-1}, int64 high = {9223372036854775807}> {
        y = Clip(x, low, high)
        z = Less(x, high)
    }"""
    assert "maximum" in ops_after_check(parsed(text))


def test_whole_quotients_and_roots_are_not_rounded_down():
    text = """whole (float[400] x, float[400] y, float[400] square)
            => (float[400] q, int32[400] r) {
        ratio = Div(x, y)
        q = Floor(ratio)
        root = Sqrt(square)
        r = Cast <to = 6> (root)
    }"""
    divisors = np.arange(1, 401, dtype=np.float32)
    dividends = divisors * (divisors % 7)
    dividends[:3], divisors[:3] = (1, np.inf, 5), (0, 2, np.inf)
    ops_after_check(parsed(text), [dividends, divisors, np.arange(400, dtype=np.float32) ** 2])


def test_int32_wraps():
    text = """wrap (int32[6,1] x, int32[6] y)
            => (int32[6,6] a, int32[6,6] b, int32[6] c, int32[6] d) {
        a = Add(x, y)
        b = Sub(x, y)
        c = Neg(y)
        d = Abs(y)
    }"""
    ends = np.int32([-(2**31), -(2**31) + 1, -1, 0, 1, 2**31 - 1])
    ops_after_check(parsed(text), [ends[:, None], ends])


def test_functions_and_constant_branches_are_inlined():
    text = """outer (float[2,3] x) => (float[2,3] y) <int64 six = {6}> {
        a = local.Leak <slope = 0.25> (x)
        size = Size(a)
        is_six = Equal(size, six)
        y = If (is_six) <
            then_branch = taken () => (float[2,3] t) { t = local.Leak <slope = 0.5> (a) },
            else_branch = other () => (float[2,3] e) { e = Bernoulli(a) }>
    }
    <domain: "local", opset_import: ["" : 21]>
    Leak <slope> (p) => (q) { q = LeakyRelu <alpha: float = @slope> (p) }"""
    assert ops_after_check(parsed(text)) == {"mul": 2, "maximum": 2}


@pytest.mark.parametrize("stored", ["int8", "uint8"])
@pytest.mark.parametrize(
    "node",
    [
        "MaxPool <kernel_shape = [2,2]> (a)",
        "MaxRoiPool <pooled_shape = [2,2]> (a, rois)",
        "Transpose(a)",
    ],
)
def test_quantized_selections_stay_on_integers(node, stored):
    text = f"""group ({stored}[1,2,4,4] x) => ({stored}[?,?,?,?] y) {{
        a = DequantizeLinear(x, scale, zero)
        b = {node}
        y = QuantizeLinear(b, scale, zero)
    }}"""
    rois = np.float32([[0, 0, 0, 3, 2], [0, 9, 9, 11, 11]])
    model = parsed(text, scale=np.float32(0.3), zero=np.array(100, stored), rois=rois)
    x = np.random.default_rng(0).integers(0, 256, (1, 2, 4, 4)).astype(stored)
    ops_after_check(model, [x])
    assert "xf32" not in tosa_lite.to_text(to_tosa(model))


def test_a_group_with_two_scales_requantizes():
    text = """group (uint8[1,1,16,16] x) => (uint16[1,1,16,15] y)
            <float s = {0.3}, uint8 z = {7}, float t = {0.04}, uint16 u = {40000}> {
        a = DequantizeLinear(x, s, z)
        b = MaxPool <kernel_shape = [1,2]> (a)
        y = com.microsoft.QuantizeLinear(b, t, u)
    }"""
    ops_after_check(parsed(text), [np.arange(256, dtype=np.uint8).reshape(1, 1, 16, 16)])


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("bhwc,hkc->bhwk", [(2, 3, 4, 5), (3, 2, 5)]),
        ("...ij,...jk", [(2, 1, 3, 4), (1, 5, 4, 2)]),
        ("ij,j,kl->li", [(2, 3), (3,), (4, 5)]),
        ("ba", [(2, 3)]),
    ],
)
def test_einsum(equation, shapes):
    names = [f"x{n}" for n in range(len(shapes))]
    inputs = ", ".join(f"float{list(shape)} {name}" for shape, name in zip(shapes, names))
    node = f'y = Einsum <equation = "{equation}"> ({", ".join(names)})'
    ops_after_check(parsed(f"sums ({inputs}) => (float[] y) {{ {node} }}"), tolerance=1e-5)


def test_constants_become_masks_and_indices():
    text = """mask (float[3,3] x) => (float[3,3] y, float[3] z) <int64[2] shape = {3, 3}> {
        twos = ConstantOfShape <value = float[1] {2}> (shape)
        eye = EyeLike(twos)
        wide = Cast <to = 11> (twos)
        narrow = CastLike(wide, x)
        y = Mul(x, narrow)
        places = NonZero(eye)
        pairs = Transpose(places)
        z = GatherND(x, pairs)
    }"""
    assert ops_after_check(parsed(text))["mul"] == 1


@pytest.mark.parametrize("pipeline", ["onnx-to-tosa", "target=tosa"])
def test_every_node_in_the_way_is_listed_at_once(pipeline):
    text = """blocked (float[4] x, int64[1] shape) => (float[?] y, int64[1,?] z) {
        [first] a = Bernoulli(x)
        [fine] b = Relu(a)
        [unread] unused = RandomUniformLike(b)
        [second] c = Reshape(b, shape)
        [downstream] y = Relu(c)
        [third] z = NonZero(b)
    }"""
    with pytest.raises(tosa_lite.VerifyError) as raised:
        to_tosa(parsed(text), pipeline)
    assert [(d.origin.node, d.message.split(": ")[-1]) for d in raised.value.diagnostics] == [
        ("first", "Bernoulli is not among the operators that are converted"),
        ("second", "'shape' must be constant"),
        ("third", "'X' must be constant"),
    ]


@pytest.mark.parametrize("pipeline", ["onnx-to-tosa", "target=tosa"])
def test_unsigned_operands_do_not_hide_the_reason(pipeline):
    model = parsed("blocked (uint8[4] x) => (int64[1,?] y) { y = NonZero(x) }")
    with pytest.raises(tosa_lite.VerifyError, match="'X' must be constant"):
        to_tosa(model, pipeline)


@pytest.mark.parametrize("pipeline", ["onnx-to-tosa", "target=tosa"])
def test_a_symbolic_size_is_one_error(pipeline):
    model = parsed("batched (float[N,3] image) => (float[N,3] y) { a = Relu(image) y = Exp(a) }")
    with pytest.raises(tosa_lite.VerifyError, match=r"'image'.*--input-shape") as raised:
        to_tosa(model, pipeline)
    assert len(raised.value.diagnostics) == 1


@pytest.mark.parametrize("bounds", [(np.nan, 1), (-1, np.nan), (2, 1)])
def test_clip_ignores_a_bound_that_is_nan(bounds):
    model = parsed("clip (float[4] x, float a, float b) => (float[4] y) { y = Clip(x, a, b) }")
    x = np.float32([-3, 0.5, 3, np.nan])
    ops_after_check(model, [x, *(np.array(bound, np.float32) for bound in bounds)])


@pytest.mark.parametrize("pipeline", ["onnx-to-tosa", "target=tosa"])
@pytest.mark.parametrize("perm", [[0, 1, 3, 5, 2, 4, 6, 7], [7, 5, 6, 0, 4, 3, 2, 1]])
def test_windows_of_a_rank_that_tosa_lacks(perm, pipeline):
    text = f"""windows (float[2,4,3,6,2] x) => (float[?,4] y) {{
        cut = Reshape(x, blocks)
        moved = Transpose <perm = {perm}> (cut)
        y = Reshape(moved, rows)
    }}"""
    model = parsed(text, blocks=[2, 2, 2, 1, 3, 3, 2, 2], rows=[-1, 4])
    inputs = random_inputs(model)
    outputs = run_on_arm(to_tosa(model, pipeline), inputs)
    assert difference(run_on_onnx_runtime(model, inputs), outputs) is None


def test_empty_tensors_on_the_way_leave_nothing():
    text = """nothing (float[4,3] x) => (float[4,3] y, float[4,3] z) {
        none = Slice(x, two, two)
        still = Relu(none)
        y = Concat <axis = 0> (still, x)
        places = Expand(two, no_rows)
        z = ScatterND(x, places, still)
    }"""
    ops_after_check(parsed(text, two=[2], no_rows=[0, 1]))


@pytest.mark.parametrize(
    ("attributes", "scale"),
    [
        ('mode = "linear", coordinate_transformation_mode = "align_corners"', 1.5),
        ('mode = "cubic", coordinate_transformation_mode = "align_corners"', 2.3),
        ('mode = "linear"', 1.1),
    ],
)
def test_scales_that_give_no_whole_size(attributes, scale):
    text = f"grow (float[1,2,5,7] x) => (float[] y) {{ y = Resize <{attributes}> (x, , scales) }}"
    ops_after_check(parsed(text, scales=np.float32([1, 1, scale, scale])), tolerance=2e-5)


def test_an_empty_auto_pad_is_not_set():
    text = 'pads (float[1,1,3] x) => (float[] y) { y = Conv <auto_pad = ""> (x, w) }'
    ops_after_check(parsed(text, w=(1, 1, 2)), tolerance=1e-6)


@pytest.mark.parametrize("opset", [7, 10, 12])
def test_the_mask_of_dropout(opset):
    mask = "float" if opset < 10 else "bool"
    model = parsed(f"drop (float[3] x) => (float[3] y, {mask}[3] m) {{ y, m = Dropout(x) }}")
    model.opset_import[0].version = opset
    ops_after_check(model)


def test_a_sparse_initializer_is_named_as_the_cause():
    model = parsed("sparse (float[4] x) => (float[4] y) { y = Add(x, w) }")
    parts = numpy_helper.from_array(np.float32([2]), "w"), numpy_helper.from_array(np.int64([1]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(*parts, [4]))
    with pytest.raises(tosa_lite.VerifyError, match=r"w: error: .* it is sparse"):
        to_tosa(model)


def test_arithmetic_on_a_symbolic_size_adds_no_errors():
    text = """batched (float[N,3] image, float[6] table) => (float[?,?] y, float[3] z) {
        n = Shape <end = 1> (image)
        target = Concat <axis = 0> (n, rest)
        y = Reshape(table, target)
        top = ReduceMax <keepdims = 0> (image, first)
        [own] z = Bernoulli(top)
    }"""
    with pytest.raises(tosa_lite.VerifyError, match="--input-shape") as raised:
        to_tosa(parsed(text, rest=[-1], first=[0]), "onnx-to-tosa")
    assert [d.origin.node for d in raised.value.diagnostics] == [None, "own"]


def test_a_symbolic_size_is_one_error_also_for_a_pool_that_could_be_decomposed():
    text = """batched (float[N,1,6] x) => (float[N,1,4] y) {
        y = MaxPool <kernel_shape = [2], dilations = [2]> (x)
    }"""
    with pytest.raises(tosa_lite.VerifyError, match="--input-shape") as raised:
        to_tosa(parsed(text))
    assert len(raised.value.diagnostics) == 1


def test_an_input_that_is_left_out_adds_no_error():
    text = 'batched (float[N,4] x) => (float[N,8] y) { y = Resize(x, "", scales) }'
    with pytest.raises(tosa_lite.VerifyError, match="--input-shape") as raised:
        to_tosa(parsed(text, scales=np.float32([1, 2])))
    assert len(raised.value.diagnostics) == 1


@pytest.mark.parametrize("pipeline", ["onnx-to-tosa", "target=tosa"])
@pytest.mark.parametrize("node", ["Relu(x)", "Pad(x, pads)", "Split <num_outputs = 1> (x)"])
def test_an_empty_output_is_one_error_at_its_node(pipeline, node):
    text = f"empty (float[0,4] x) => (float[0,4] y) {{ [own] y = {node} }}"
    with pytest.raises(tosa_lite.VerifyError, match="TOSA has no empty tensor") as raised:
        to_tosa(parsed(text, pads=np.zeros(4, np.int64)), pipeline)
    assert [each.origin.node for each in raised.value.diagnostics] == ["own"]


@pytest.mark.parametrize(
    ("given", "node", "opset", "reason"),
    [
        ("float x", "BatchNormalization <spatial = 0> (x, v, v, v, v)", 7, "not be a scalar"),
        ("float[1,1,2] x", "LpPool <kernel_shape = [2], p = 4294967298> (x)", 21, "not fit i32"),
        ("uint8[2,2] x", "com.microsoft.QGemm(x, s, z, w, v, w)", 21, "must be matrices"),
        ("float x", "Range(tiny, huge, tiny)", 21, "the range is too long"),
    ],
)
def test_an_unsound_node_is_declined(given, node, opset, reason):
    weights = {"s": np.float32(1), "v": np.float32([1, 2]), "z": np.uint8(0), "w": np.uint8([1, 2])}
    result = "double" if node.startswith("Range") else "float"
    model = parsed(
        f"g ({given}) => ({result}[] y) {{ y = {node} }}", tiny=1e-300, huge=1e300, **weights
    )
    model.opset_import[0].version = opset
    with pytest.raises(tosa_lite.VerifyError, match=reason):
        to_tosa(model)
