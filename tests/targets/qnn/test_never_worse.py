"""What the provider gets right stays as it came, and what it gets wrong runs whole and right."""

import numpy as np
import onnx
import pytest

import tosa_lite
from tests.targets.qnn.running import STRICT, compiled, errors
from tools.suites import qnn_cases, qnn_graphs
from tools.suites.qnn import faults
from tools.suites.qnn_graph_maker import random_graph
from tools.suites.qnn_models import Sample, in_fp16, quantized, sample
from tools.suites.qnn_node_probes import NODE_PROBES, einsum, one_node, probe
from tosa_lite.formats.onnx import from_model, to_model


def unnamed(source):
    for node in source.model.graph.node:
        node.ClearField("name")
    return source


def adaptive_pool():
    """As PyTorch exports 2 by 2 bins of 7 by 7 pixels."""
    bins = np.array([[0], [3]]) + np.arange(4)
    pixels = np.stack(np.broadcast_arrays(bins[:, :, None, None], bins), -1)
    return sample(
        """(float[1,4,7,7] x) => (float[1,4,2,2] y) {
          t = Transpose <perm = [2, 3, 0, 1]> (x) g = GatherND(t, pixels)
          u = Transpose <perm = [4, 5, 0, 1, 2, 3]> (g) y = ReduceMean <keepdims = 0> (u, axes)
        }""",
        pixels=pixels,
        axes=[3, 5],
    )


def relu_in_the_scale():
    """A quantizer drops a ReLU after a sum, and leaves its work to the sum's range."""
    return sample(
        """(float[1,8,8,8] x) => (float[1,8,8,8] y) {
          w = DequantizeLinear(stored, ws, wz) zeros = DequantizeLinear(none, tiny, zero)
          xq = QuantizeLinear(x, s, z) xd = DequantizeLinear(xq, s, z)
          c = Conv(xd, w) cq = QuantizeLinear(c, s, z) cd = DequantizeLinear(cq, s, z)
          a = Add(cd, zeros)
          aq = QuantizeLinear(a, half, zero) ad = DequantizeLinear(aq, half, zero)
          e = Conv(ad, w) eq = QuantizeLinear(e, s, z) y = DequantizeLinear(eq, s, z)
        }""",
        stored=np.random.default_rng(0).integers(0, 255, (8, 8, 1, 1), np.uint8),
        ws=1 / 300,
        wz=np.uint8(128),
        none=np.zeros((1, 8, 1, 1), np.uint16),
        tiny=1e-9,
        zero=np.uint16(0),
        s=1e-4,
        z=np.uint16(32768),
        half=5e-5,
    )


RIGHT_ALONE = {
    "a HardSwish in two nodes without names": lambda: unnamed(NODE_PROBES["hard-swish"]()),
    "constants times a matrix, in 16 bits": probe(
        """(float[1,8,8,16] x) => (float[1,8,20,16] y) {
          cd = DequantizeLinear(c, s, z) kd = DequantizeLinear(k, s, z)
          m = Mul(cd, kd) mq = QuantizeLinear(m, s, z) md = DequantizeLinear(mq, s, z)
          xq = QuantizeLinear(x, s, z) xd = DequantizeLinear(xq, s, z)
          p = MatMul(md, xd) pq = QuantizeLinear(p, wide, z) y = DequantizeLinear(pq, wide, z)
        }""",
        c=np.random.default_rng(0).integers(20000, 45000, (1, 8, 20, 8), np.uint16),
        k=np.uint16(38000),
        s=1e-4,
        wide=2e-4,
        z=np.uint16(32768),
    ),
    "a pad that also crops": lambda: in_fp16(
        sample(
            """(float[1,1,7,12] x) => (float[1,12,1,3] y) {
              t = Transpose <perm = [0, 3, 1, 2]> (x) m = MatMul(t, w) y = Pad(m, pads, fill)
            }""",
            w=(1, 7, 3),
            pads=[0, 0, 0, -1, 0, 0, 0, 1],
            fill=0.5,
        )
    ),
    "a resize as TensorFlow does it": one_node(
        """Resize <coordinate_transformation_mode = "tf_half_pixel_for_nn", nearest_mode = "floor">
           (x, roi, scales)""",
        "1,2,4,6",
        "1,2,6,9",
        opset=11,
        roi=np.zeros(0),
        scales=[1, 1, 1.5, 1.5],
    ),
    "an average of many channels": one_node(
        "AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x)", "1,32,28,28"
    ),
    "a gate in 16 bits": probe(
        "(float[1,4,4,6] x) => (float[1,4,4,6] y) { g = HardSigmoid(x) y = Mul(g, x) }", "u16"
    ),
    "a concatenation between scales": probe(
        """(float[1,4,6] x) => (float[1,8,6] y) { t = Tanh(x) y = Concat <axis = 1> (t, x) }""",
        "u8",
    ),
    "a nearest resize of a row": one_node(
        """Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">
           (x, "", scales)""",
        "1,4,6",
        "1,4,12",
        scales=[1.0, 1, 2],
    ),
    "a quantized maximum and a quotient of rank 5": probe(
        "(float[2,3,2,4,3] x) => (float[2,3,2,4,3] y) { m = Max(x, low) y = Div(x, m) }",
        "u8",
        low=1.0,
    ),
    "a selection of rank 5": probe(
        """(bool[2,3,2,4,3] m, float[2,3,2,4,3] x) => (float[2,3,2,4,3] y) {
          y = Where(m, x, other)
        }""",
        other=(2, 3, 2, 4, 3),
    ),
    "one pixel that is spread over an image": one_node(
        'Resize <mode = "linear"> (x, "", "", sizes)', "1,4,1,1", "1,4,8,8", sizes=[1, 4, 8, 8]
    ),
    "an embedding": probe("(int64[1,7] i) => (float[1,7,8] y) { y = Gather(w, i) }", w=(50, 8)),
    "the elements that a TopK names": probe(
        """(float[2,9] x) => (float[2,3] y) {
          v, i = TopK(x, k) y = GatherElements <axis = 1> (x, i)
        }""",
        k=[3],
    ),
    "sizes worked out from a shape": probe(
        """(float[2,3,4] x) => (float[2,12] y) {
          n = Shape <end = 1> (x) s = Concat <axis = 0> (n, rest) r = Reshape(x, s) y = Relu(r)
        }""",
        rest=[-1],
    ),
}

WRONG_ALONE = {
    "a mask by GatherND": probe(
        """(int64[1,32] m) => (float[1,1,1,32] y) {
          b = Cast <to = 9> (m) g = GatherND(b, places) y = Where(g, zero, low)
        }""",
        places=np.stack([np.zeros(32, int), np.arange(32)], -1).reshape(1, 1, 1, 32, 2),
        zero=0.0,
        low=-100.0,
    ),
    "a ReLU in the scale": relu_in_the_scale,
    "an exported adaptive pool": adaptive_pool,
    "an exported adaptive pool, quantized": lambda: quantized(adaptive_pool(), "u16"),
    "the square of -0": probe(
        "(float[4] x, float[4] m) => (float[4] y) { a = Mul(x, m) y = Pow(a, two) }",
        x=[-1, -0.5, 1, 2],
        m=[0, 1, 0, 1],
        two=2.0,
    ),
    "an RMS norm by Pow": probe(
        """(float[1,4] x) => (float[1,4] y) {
          p = Pow(x, two) m = ReduceMean(p, axes) a = Add(m, epsilon) s = Sqrt(a) y = Div(x, s)
        }""",
        x=[-0.0, 1.5, -1e-9, 2],
        two=2.0,
        axes=[1],
        epsilon=1e-5,
    ),
    "a strided and dilated row": one_node(
        "Conv <dilations = [2], pads = [1, 1], strides = [2]> (x, w)", "2,3,3", "2,2,1", w=(2, 3, 3)
    ),
    "quantized fp16 at rank 5": lambda: in_fp16(
        sample(
            """(float[1,1,2,4,4] x) => (float[1,1,4,4,2] y) {
              q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z)
              t = Transpose <perm = [0, 1, 3, 4, 2]> (d) y = Neg(t)
            }""",
            s=1 / 60,
            z=np.int8(3),
        )
    ),
    "negative indices into quantized weights": probe(
        "(int64[7] i) => (float[7,6,6] y) { y = Gather(w, i) }",
        "u8",
        w=(6, 6, 6),
        i=[-6, -1, 0, 5, -3, 2, -2],
    ),
    "a concatenation that is reshaped and concatenated again": probe(
        """(float[1,4,6] x, float[1,48] w) => (float[1,96] y) {
          t = Tanh(x) c = Concat <axis = 1> (t, x) r = Flatten(c) y = Concat <axis = 1> (r, w)
        }""",
        "u8",
        w=np.linspace(-7, 7, 48),
    ),
    "an average over three axes, as PyTorch exports it": one_node(
        "AveragePool <kernel_shape = [2, 2, 2], strides = [2, 2, 2], count_include_pad = 1> (x)",
        "1,2,4,8,8",
        "1,2,2,4,4",
        "u8",
    ),
    "a mirror that only crops": one_node(
        'Pad <mode = "reflect"> (x, pads)', "2,8,3", "1,7,3", pads=[-1, -1, 0, 0, 0, 0]
    ),
    "a quantized maximum with odd padding": one_node(
        "MaxPool <kernel_shape = [2, 2], pads = [0, 1, 0, 0], strides = [2, 2]> (x)",
        "1,4,9,9",
        "1,4,4,5",
        "u8",
    ),
    "a concatenation of rank 5 between scales": probe(
        """(float[2,1,1,2,4] x, float[2,1,1,2,4] z) => (float[2,1,1,4,4] y) {
          a = LeakyRelu(x) y = Concat <axis = 3> (z, a)
        }""",
        "u8",
    ),
    "Softplus of rank 5": one_node("Softplus(x)", "1,2,2,1,8", "", "u8"),
    "Softsign": one_node("Softsign(x)", "3,4"),
    "an outer product": einsum("i,j->ij", "3", "4", "3,4"),
}


@pytest.mark.parametrize("name", RIGHT_ALONE)
def test_what_is_right_stays_as_it_came(emulator, name):
    source = RIGHT_ALONE[name]()
    assert max(errors(emulator, source)) < 0.02
    result, lines = compiled(source.model)
    assert result.graph.node == source.model.graph.node
    assert result.graph.initializer == source.model.graph.initializer
    assert result.opset_import == source.model.opset_import
    assert lines == ["qnn-htp: 0 rewritten, 0 left on the CPU"]


@pytest.mark.parametrize("name", WRONG_ALONE)
def test_what_is_wrong_is_mended(emulator, name):
    source = WRONG_ALONE[name]()
    try:
        assert max(errors(emulator, source)) > 0.1
    except tosa_lite.EvaluationError as refusal:
        assert "does not take the whole model" in str(refusal)
    assert max(errors(emulator, source, compiled(source.model)[0])) < 0.02


# Their rewrites reshape from or to rank 5, in ways that the HTP cannot prepare.
NEEDING_A_SECOND_REMEDY = {
    "a selection": probe(
        """(float[1,8,5,2,5] x, float[1,1,1,2,1] other) => (float[1,8,5,2,5] y) {
          y = Where(mask, x, other)
        }""",
        "u16",
        mask=np.arange(400).reshape(1, 8, 5, 2, 5) % 3 == 0,
    ),
    "a PRelu after a convolution": probe(
        "(float[1,2,4,8,7] x) => (float[1,2,4,8,7] y) { c = Conv(x, w) y = PRelu(c, slope) }",
        "u8",
        w=(2, 2, 1, 1, 1),
        slope=(1,),
    ),
    "a transposed convolution": one_node(
        "ConvTranspose <strides = [2, 2, 2]> (x, w)", "2,1,1,3,1", "2,5,1,5,1", w=(1, 5, 1, 1, 1)
    ),
}


@pytest.mark.parametrize("name", NEEDING_A_SECOND_REMEDY)
def test_the_reshapes_of_a_rewrite_are_mended_too(emulator, name):
    source = NEEDING_A_SECOND_REMEDY[name]()
    assert max(errors(emulator, source, compiled(source.model)[0])) < 0.02


@pytest.mark.parametrize("type_name", [None, "u16"])
@pytest.mark.parametrize("op_type", ["Softplus", "Mish"])
def test_softplus_is_as_exact_as_fp16_allows(emulator, op_type, type_name):
    graph = f"(float[64] x) => (float[64] y) {{ y = {op_type}(x) }}"
    source = probe(graph, type_name, x=np.linspace(-3, 0.5, 64))()
    assert max(errors(emulator, source)) > 0.01
    assert max(errors(emulator, source, compiled(source.model)[0])) < 0.005


NOT_RUNNING_ALONE = {
    "a mask of one column that gets a fifth axis": probe(
        """(float[1,2,3,1] x, float[1,2,4,3,2] v) => (float[1,2,4,3,2] y) {
          m = Greater(x, zero) u = Unsqueeze(m, axes) k = Cast <to = 1> (u) y = Mul(k, v)
        }""",
        zero=0.0,
        axes=[2],
    ),
    "a minimum over the batch at rank 5": probe(
        """(float[2,16,10,1] x) => (float[1,1,16,10,1] y) {
          r = Reshape(x, shape) y = ReduceMin(r, axes)
        }""",
        "u8",
        shape=[2, 1, 16, 10, 1],
        axes=[0],
    ),
    "an ArgMax after a Transpose": probe(
        """(float[1,4,2,2] x) => (int64[2,2,1] y) {
          t = Transpose <perm = [2, 1, 3, 0]> (x) y = ArgMax <axis = 1, keepdims = 0> (t)
        }"""
    ),
    "a Gather along an image's rows in f16": lambda: in_fp16(
        sample(
            """(float[1,4,5,6] x) => (float[1,4,5,2] y) {
              c = Conv(x, w) y = Gather <axis = 3> (c, columns)
            }""",
            w=(4, 4, 1, 1),
            columns=[1, 2],
        )
    ),
}


@pytest.mark.parametrize("name", NOT_RUNNING_ALONE)
def test_what_does_not_run_is_mended(emulator, name):
    source = NOT_RUNNING_ALONE[name]()
    with pytest.raises(tosa_lite.EvaluationError):
        errors(emulator, source)
    assert max(errors(emulator, source, compiled(source.model)[0])) < 0.02


def test_a_deformable_convolution_keeps_its_offsets_fractions_on_a_wide_image(emulator):
    source = sample(
        """(float[1,2,2,500] x, float[1,2,2,500] moves) => (float[1,2,2,500] y) {
          y = DeformConv(x, w, moves)
        }""",
        w=(2, 2, 1, 1),
    )
    assert max(errors(emulator, source, compiled(source.model)[0])) < 0.005


def test_a_constant_that_onnx_runtimes_own_node_quantizes_is_known():
    source = sample(
        """(float[1,2,4,4] x) => (float[1,2,8,8] y) {
          q = com.microsoft.QuantizeLinear(scales, s, z) d = com.microsoft.DequantizeLinear(q, s, z)
          r = Resize(x, "", d) y = Relu(r)
        }""",
        scales=[1.0, 1, 2, 2],
        s=0.25,
        z=np.uint16(0),
    )
    assert compiled(source.model)[1][-1] == "qnn-htp: 1 rewritten, 0 left on the CPU"


def test_negative_f16_values_keep_their_step_through_a_transpose(emulator):
    graph = """(float[1,1,2,4,4] x) => (float[1,1,4,4,2] y) {
      q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z)
      t = Transpose <perm = [0, 1, 3, 4, 2]> (d) y = Neg(t)
    }"""
    source = in_fp16(sample(graph, x=np.arange(-16, 16) / 4, s=0.25, z=np.int8(3)))
    assert max(errors(emulator, source, compiled(source.model)[0])) == 0


def between_others():
    graph = """(float[1,2,6,6] x) => (float[1,2,6,6] y) {
      a = Conv(x, w) b = Softsign(a) y = Relu(b)
    }"""
    return quantized(sample(graph, w=(2, 2, 1, 1)), "u8").model


def test_the_neighbours_of_a_rewritten_node_stay_as_they_came():
    model = between_others()
    written = {node.name: node for node in compiled(model)[0].graph.node}
    changed = [node.name for node in model.graph.node if written.get(node.name) != node]
    assert changed == ["a/DequantizeLinear", "Softsign_1", "b/QuantizeLinear"]


def test_the_ir_has_qnn_ops_and_the_file_has_the_nodes(tmp_path):
    module = from_model(between_others())
    tosa_lite.optimize(module, STRICT)
    text = tosa_lite.to_text(module)
    assert "qnn.Conv2d" in text and '"onnx.Conv"' not in text
    tosa_lite.save(module, tmp_path / "npu.onnx")
    assert "Conv_0" in [node.name for node in onnx.load(tmp_path / "npu.onnx").graph.node]


def test_a_later_change_of_the_ir_is_written(emulator):
    source = one_node("Abs(x)", "3,4")()
    module = from_model(source.model)
    tosa_lite.optimize(module, STRICT)
    function = module.body.block.first_op
    function.get_return_op().operands = [function.args[0]]
    (output,) = Sample(to_model(module), source.inputs).expected()
    assert np.array_equal(output, source.inputs[0])


def test_a_rewrite_that_is_no_better_is_dropped():
    model = one_node("Neg(x)", "2,2,2,2,2,2")().model
    result, (warning, summary) = compiled(model, "target=qnn-htp")
    assert result.graph.node == model.graph.node
    assert "falls to the CPU" in warning
    assert summary == "qnn-htp: 0 rewritten, 1 left on the CPU"


def test_what_no_probe_covers_is_not_known_and_no_error():
    _, (warning, summary) = compiled(one_node("RandomNormalLike(x)", "3,4")().model)
    assert "is not known to run on the HTP" in warning
    assert summary == "qnn-htp: 0 rewritten, 0 left on the CPU, 1 not known"


@pytest.mark.parametrize(
    "kind, type_name, seed",
    [("window", "u16", 31), ("pool", "float", 44)],
    ids=["a 16-bit maximum after a change of scale", "3-D indices that are cast to i32"],
)
def test_a_rewrite_joins_the_nodes_beside_it(emulator, kind, type_name, seed):
    graph = qnn_cases.Graph(type_name, seed, mixed=type_name != "float")
    qnn_cases.RANDOM[kind](graph)
    assert faults(emulator, graph) == []


def test_a_few_random_graphs(emulator):
    assert qnn_graphs.main(["--count", "8"]) == 0


def test_random_graphs_show_a_fault_that_is_let_through(emulator):
    graph = random_graph(0)
    trial = qnn_graphs.Trial(graph, "float", emulator)
    assert trial.verdict().finding not in qnn_graphs.FAULTS
    trial.sample = trial.sample._replace(inputs=[-x for x in trial.sample.inputs])
    assert trial.verdict().finding is qnn_graphs.Finding.WRONG
