"""Whatever goes wrong in the child process is one of our errors."""

import sys

import numpy as np
import pytest

import tosa_lite
from tools.suites.qnn_cases import NAMED, Graph
from tosa_lite.checking.runners import qnn_htp_emulator
from tosa_lite.checking.runners.qnn_htp_emulator import Emulator


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("import os; os.abort()", r"crashed \(Aborted\)"),
        ("import sys; sys.exit('no library')", "ended with status 1: no library"),
        ("import time; time.sleep(600)", "gave no answer in 2 s"),
    ],
)
def test_a_child_that_fails(script, message):
    with (
        Emulator(2 if "sleep" in script else 60, [sys.executable, "-c", script]) as emulator,
        pytest.raises(tosa_lite.EvaluationError, match=message),
    ):
        emulator.run(b"", [[np.zeros(1 << 18)]])


def test_a_valid_model_that_crashes_it_and_the_next_one(emulator):
    graph, window = Graph("u8"), {"kernel_shape": (3, 3), "strides": (2, 2), "pads": (1, 1, 2, 2)}
    graph.output(graph.node("AveragePool", graph.x(1, 3, 8, 8), **window), "")
    with pytest.raises(tosa_lite.EvaluationError, match="the HTP emulator crashed"):
        emulator.run(graph.model().SerializeToString(), [graph.inputs])
    graph = Graph("float")
    graph.output(graph.node("Abs", graph.x(3, 4)), "")
    ((output,),) = emulator.run(graph.model().SerializeToString(), [graph.inputs]).outputs
    assert np.array_equal(output, np.abs(graph.inputs[0]))


def test_a_refusal_names_the_node_and_the_reason(emulator):
    graph = Graph("u8")
    NAMED["dilated maximum"](graph)
    with pytest.raises(tosa_lite.EvaluationError, match=r"MaxPool node 'MaxPool\d+': .*dilation"):
        emulator.run(graph.model().SerializeToString(), [graph.inputs])


def test_without_the_extra(monkeypatch):
    monkeypatch.setattr(qnn_htp_emulator, "find_spec", lambda name: None)
    with pytest.raises(tosa_lite.MissingExtraError, match="'qnn' extra"):
        Emulator()


def test_a_function_without_results():
    module = tosa_lite.parse("func.func @main(%x: tensor<2xf32>) { return }")
    assert tosa_lite.evaluate(module, [np.ones(2, np.float32)], backend="qnn-htp") == []
