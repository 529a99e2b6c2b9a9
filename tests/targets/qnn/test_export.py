"""Each op comes back from the provider as it went in, and as `qnn-json` shows it."""

import json

import pytest

import tosa_lite
from tools.suites import qnn_nodes
from tools.suites.qnn_programs import EXAMPLES, SHAPES, Program, fault
from tosa_lite.checking.comparison import Tolerance, first_difference
from tosa_lite.checking.runners import qnn_htp
from tosa_lite.dialects import qnn
from tosa_lite.formats import qnn_json
from tosa_lite.targets.qnn.table.accepted import ACCEPTED
from tosa_lite.targets.qnn.table.row import DataType

NEVER_EMITTED = {qnn.ExpandDims, qnn.GroupNorm, qnn.HardSwish, qnn.Pack, qnn.Rsqrt, qnn.Squeeze}
EMITTED = sorted(EXAMPLES.keys() - NEVER_EMITTED, key=lambda cls: cls.name)


def type_for(cls):
    return (
        next(iter(ACCEPTED[cls])).value
        if cls in ACCEPTED and DataType.FLOAT not in ACCEPTED[cls]
        else "float"
    )


def described(graph, node):
    """A node without its names."""

    def tensor(name):
        entry = graph["tensors"][name]
        return entry["dims"], entry["data_type"], entry["quant_params"]["scale_offset"]

    lists = {
        key: [(t["data_type"], t["dims"], t["data"]) for t in tensors.values()]
        for key, tensors in node["tensor_params"].items()
    }
    ends = [list(map(tensor, node[key])) for key in ("input_names", "output_names")]
    return node["package"], ends, node["scalar_params"] | lists


@pytest.fixture(scope="module")
def graphs(emulator):
    """Ours and the provider's, of all examples side by side."""
    program, results = Program(), []
    for cls in EMITTED:
        program.element = Program(type_for(cls)).element
        made = EXAMPLES[cls](program, SHAPES[4])
        results += made if isinstance(made, list) else [made]
    module = program.module(results)
    ours = json.loads(b"".join(qnn_json.write(module, None)[""]))["graph"]
    return ours, *qnn_htp.run_on(emulator, module, []).graphs


@pytest.mark.parametrize("cls", EMITTED, ids=lambda cls: cls.name)
def test_op_and_parameters_equal_the_providers(graphs, cls):
    """The provider may leave out a default, and adds one parameter that we have no use for."""
    ours, theirs = (
        [described(g, node) for node in g["nodes"].values() if f"qnn.{node['type']}" == cls.name]
        for g in graphs
    )
    package, ends, parameters = ours[0]
    matches = [other for other in theirs if other[:2] == (package, ends)]
    assert matches, (ours, theirs)
    stated = matches[0][2]
    stated.pop("reuse_sparse_indices", None)
    assert stated == {key: parameters.get(key) for key in stated}
    program = Program(type_for(cls))
    EXAMPLES[cls](program, SHAPES[4])
    (op,) = [op for op in program.g.base.ops if type(op) is cls]
    assert op.properties.keys() <= stated.keys()


def _slice(p):
    fields = {"begin_mask": 1, "end_mask": 4, "shrink_axes": 2, "new_axes_mask": 1}
    return p.g.op(qnn.StridedSlice, p.x(3, 4, 5), ranges=(1, 3, 1, 2, 3, 1, 3, 2, -2), **fields)


def _pad(scheme):
    return lambda p: p.g.op(qnn.Pad, p.x(2, 3, 5), scheme=scheme, pad_amount=(0, 0, 2, 1, 0, 3))


VARIANTS = [
    _slice,
    *map(_pad, ("MIRROR_SYMMETRIC", "MIRROR_REFLECT", "EDGE")),
    lambda p: p.g.op(qnn.MatMul, p.x(2, 4, 3), p.x(5, 4), transpose_in0=True, transpose_in1=True),
    lambda p: p.g.op(qnn.FullyConnected, p.x(2, 3, 4), p.weights(5, 4), keep_dims=True),
    lambda p: p.g.op(qnn.FullyConnected, p.x(2, 3, 4), p.weights(5, 12), p.bias(5)),
    lambda p: p.g.op(qnn.Softmax, p.x(3, 4), axis=0, beta=0.5),
    lambda p: p.g.op(qnn.Neuron, p.x(3, 4), operation="SOFTPLUS", beta=2.0),
    lambda p: p.g.op(qnn.Neuron, p.x(3, 4), operation="HARD_SWISH"),
    lambda p: p.g.op(qnn.DepthToSpace, p.x(1, 2, 3, 12), block_size=(2, 3)),
    lambda p: p.g.op(qnn.SpaceToDepth, p.x(1, 4, 4, 3), block_size=(2, 2), mode="CRD"),
    lambda p: p.g.op(qnn.DepthWiseConv2d, p.x(1, 5, 5, 2), p.weights(2, 2, 1, 6)),
    lambda p: p.g.op(qnn.TransposeConv2d, p.x(1, 3, 3, 4), p.weights(2, 2, 4, 3), group=2),
]


def all_forms():
    program, results = Program(), []
    for variant in VARIANTS:
        results.append(variant(program))
    for cls, example in EXAMPLES.items():
        program.element = Program(type_for(cls)).element
        made = example(program, SHAPES[4])
        results += made if isinstance(made, list) else [made]
    return program.module(results), program.inputs


def test_meanings_agree_with_onnx_runtime_on_the_export():
    module, inputs = all_forms()
    ours, theirs = (tosa_lite.evaluate(module, inputs, backend=b) for b in ("numpy", "onnxruntime"))
    returned = module.body.block.first_op.get_return_op().operands
    for value, want, got in zip(returned, theirs, ours, strict=True):
        assert first_difference(want, got, Tolerance(of_scale=1e-5)) is None, value.owner.name


def test_all_forms_run_on_the_emulator(emulator):
    module, inputs = all_forms()
    expected = tosa_lite.evaluate(module, inputs)
    tosa_lite.optimize(module, "target=qnn-htp{fallback=error}")
    assert fault(emulator, module, inputs, expected) is None


@pytest.mark.parametrize("generic", [False, True])
def test_text_reads_back(generic):
    text = tosa_lite.to_text(all_forms()[0], generic=generic)
    assert tosa_lite.to_text(tosa_lite.parse(text), generic=generic) == text


def test_a_sample_of_onnx_node_tests():
    outcomes = {t.name: qnn_nodes.outcome(t, None) for t in qnn_nodes.translated_tests()[::9]}
    assert not {name: o for name, o in outcomes.items() if o not in ("passed", "declined")}
    assert list(outcomes.values()).count("passed") > 40
