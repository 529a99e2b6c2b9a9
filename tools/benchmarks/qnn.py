"""MaxRoiPool on the HTP's emulator: the provider's own decomposition against ours."""

from __future__ import annotations

import time

import tosa_lite
from tools.suites.qnn_cases import Graph, roi_pool
from tosa_lite.checking.runners.qnn_htp_emulator import Emulator
from tosa_lite.formats.onnx import from_model, to_model

MAP, ROIS, BINS = (1, 32, 38, 50), 83, (7, 7)  # 4,067 bins; the provider refuses more than 4,096


def main() -> int:
    graph = Graph("float")
    roi_pool(graph, MAP, ROIS, "constant", bins=BINS)
    original = graph.model()
    start = time.process_time()
    module = from_model(original)
    tosa_lite.optimize(module, "target=qnn-htp{fallback=error}")
    rewritten = to_model(module)
    compiling = time.process_time() - start

    print(f"MaxRoiPool, {ROIS} constant ROIs, {BINS} bins, map {MAP}; CPU seconds on the emulator")
    print(f"{'':12}{'QNN nodes':>10}{'preparing':>11}  values against ONNX Runtime's CPU")
    figures, faults = [], []
    for name, model in (("provider", original), ("tosa-lite", rewritten)):
        with Emulator() as emulator:  # a child each, so both pay for loading the library
            outcome = emulator.run(model.SerializeToString(), [graph.inputs])
        nodes = sum(len(dump["nodes"]) for dump in outcome.graphs)
        faults = graph.differences(original, outcome.outputs[0])
        values = faults[0].rpartition("(")[2].rstrip(")") if faults else "equal"
        print(f"{name:12}{nodes:10}{outcome.seconds:11.2f}  {values}")
        figures.append((nodes, outcome.seconds))
    fewer, faster = (theirs / ours for theirs, ours in zip(*figures))
    print(f"{fewer:.0f} times fewer nodes, prepared {faster:.0f} times as fast")
    print(f"tosa-lite's own rewrite took {compiling:.2f} s")
    return 1 if faults else 0


if __name__ == "__main__":
    raise SystemExit(main())
