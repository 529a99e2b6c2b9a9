"""One-node edge cases of the pools and ScatterElements, through --target=tosa to Arm's model."""

import pytest

import tosa_lite
from tests.from_onnx.edge_cases import CASES, array
from tools.suites.onnx_random import model_of
from tools.suites.onnx_random_nodes import Fixed, Node
from tools.suites.onnx_targets import difference, run_on_arm, to_tosa


def model_and_inputs(case):
    inputs = [
        Fixed(array(tensor)) if name in case["constant"] else array(tensor)
        for name, tensor in case["inputs"].items()
    ]
    node = Node(case["op"], inputs, case["attributes"], case["opset"], case["output_count"])
    return model_of([node])


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "outputs" in case])
def test_gives_its_outputs(name):
    case = CASES[name]
    model, inputs = model_and_inputs(case)
    outputs = run_on_arm(to_tosa(model), inputs)
    rounding = 1e-6 if case["op"] == "AveragePool" else 0
    assert difference([array(tensor) for tensor in case["outputs"]], outputs, rounding) is None


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "outputs" not in case])
def test_is_refused_by_node_name(name):
    assert CASES[name]["refuse"]
    with pytest.raises(tosa_lite.Error, match=f"node0: error: 'onnx.{CASES[name]['op']}"):
        to_tosa(model_and_inputs(CASES[name])[0])
