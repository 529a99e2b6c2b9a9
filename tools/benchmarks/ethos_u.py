"""Compares Vela's estimate of cycles for six of the zoo's models in int8 with two other converters.

The peers are ExecuTorch 1.5.1 and onnx2tf 1.29. Each quantized and converted the same float model,
and Vela 5.2's estimates for their results are stored in `tools/benchmarks/ethos_u.py`. The ratio
is our cycles, with `io-layout=nhwc`, over the better peer's. The estimates do not depend on the
machine that runs the command.
"""

from __future__ import annotations

import time
from statistics import geometric_mean
from typing import NamedTuple

import tosa_lite
from tools import zoo
from tools.benchmarks import vela

MAX_MEAN, MAX_RATIO = 1.03, 1.15


class Peers(NamedTuple):
    """Vela 5.2's cycles for the same float model, quantized and converted by each."""

    executorch: int  # 1.5.1, with NCHW inputs
    onnx2tf: int  # 1.29, with NHWC inputs


PEERS = {
    "ds_cnn_keywords": (Peers(72_363, 78_446), Peers(50_344, 58_759)),
    "mobilenet_v2": (Peers(4_675_779, 4_652_887), Peers(2_086_713, 2_081_444)),
    "resnet18_trained": (Peers(22_196_308, 22_367_428), Peers(15_948_239, 11_483_003)),
    "mobilenet_v3_small": (Peers(3_027_973, 3_624_650), Peers(1_201_656, 1_468_703)),
    "squeezenet1_1": (Peers(2_122_897, 2_119_383), Peers(1_578_216, 1_184_846)),
    "espcn": (Peers(1_408_604, 1_345_948), Peers(2_299_474, 2_520_363)),
}
TARGETS = "ethos-u55", "ethos-u85"  # in the order of each model's peers

# With the default of 384 KiB, Vela fails to allocate this model's tensors, for the peers too.
FLAGS = {("resnet18_trained", "ethos-u85"): ("--arena-cache-size", "380000")}


def main() -> int:
    print("| Model | NPU | Cycles | Better peer | Ratio | CPU seconds |\n|---|---|--:|--:|--:|--:|")
    ratios = []
    for name, all_peers in PEERS.items():
        path = zoo.model_path(name, "int8")
        for target, peers in zip(TARGETS, all_peers):
            start = time.process_time()
            module = tosa_lite.load(path)
            tosa_lite.optimize(module, f"target={target}{{io-layout=nhwc}}")
            seconds, accelerator = time.process_time() - start, vela.DEFAULTS[target]
            cycles = vela.estimate(module, accelerator, *FLAGS.get((name, target), ()))
            if cycles is None:
                print(f"Vela does not compile {name} for {accelerator}")
                return 1
            ratios.append(cycles / min(peers))
            cells = f"{cycles:,} | {min(peers):,} | {ratios[-1]:.3f} | {seconds:.1f}"
            print(f"| {name} | {accelerator} | {cells} |", flush=True)
    print(f"\nGeometric mean {geometric_mean(ratios):.3f}, largest {max(ratios):.3f}")
    return int(geometric_mean(ratios) > MAX_MEAN or max(ratios) > MAX_RATIO)
