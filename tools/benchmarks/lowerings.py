"""Times `--decompose="ops=..."` in ONNX Runtime beside the native kernel, at real models' sizes.

The ratio is the lowered model's time over the kernel's, so above 1 the lowering is slower on a CPU.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tools.benchmarks import image_cases, ordering_cases
from tools.benchmarks.roi_pool import timed
from tools.suites.onnx_random import model_of
from tools.suites.onnx_random_nodes import Fixed, Node, Rng
from tools.suites.onnx_targets import difference, to_tosa
from tosa_lite.formats.onnx import to_model
from tosa_lite.numerics import Array

_ACTIVATIONS = (1, 128, 768)  # of BERT-base


def _normal(rng: Rng, *shape: int, scale: float = 1.0) -> Array:
    return rng.standard_normal(shape, np.float32) * np.float32(scale)


def _recurrent(op_type: str, gates: int, **attributes: int) -> Callable[[Rng], Node]:
    """CRNN's first recurrent layer, on a line of text 256 pixels wide."""
    steps, features, size = 64, 512, 256

    def node(rng: Rng) -> Node:
        shapes = (gates * size, features), (gates * size, size), (2 * gates * size,)
        weights = [Fixed(_normal(rng, 2, *shape, scale=0.04)) for shape in shapes]
        stated = {"direction": "bidirectional", "hidden_size": size, **attributes}
        return Node(op_type, [_normal(rng, steps, 1, features), *weights], stated, tolerance=1e-4)

    return node


def _function(op_type: str, scale: float = 1.0, offset: float = 0.0) -> Callable[[Rng], Node]:
    def node(rng: Rng) -> Node:
        x = rng.uniform(offset - scale, offset + scale, _ACTIVATIONS).astype(np.float32)
        return Node(op_type, [x], tolerance=1e-6)

    return node


def _remainder(rng: Rng) -> Node:
    return Node(
        "Mod", [_normal(rng, *_ACTIVATIONS, scale=50), Fixed(np.float32(6.28))], {"fmod": 1}
    )


def _rotary_embedding(rng: Rng) -> Node:
    """Llama 3.2 1B's queries, for 128 tokens."""
    angles = _normal(rng, 2048, 32)
    tables = Fixed(np.cos(angles)), Fixed(np.sin(angles))
    inputs = [_normal(rng, 1, 32, 128, 64), *tables, np.arange(128)[None]]
    return Node("RotaryEmbedding", inputs, opset=23, tolerance=1e-5)


def _dynamic_quantize(rng: Rng) -> Node:
    return Node("DynamicQuantizeLinear", [_normal(rng, *_ACTIVATIONS)], outputs=3)


CASES: dict[str, Callable[[Rng], Node]] = {
    "LSTM": _recurrent("LSTM", 4),
    "GRU": _recurrent("GRU", 3, linear_before_reset=1),
    "RNN": _recurrent("RNN", 1),
    "RotaryEmbedding": _rotary_embedding,
    "DynamicQuantizeLinear": _dynamic_quantize,
    "Mod": _remainder,
    **{name: _function(name) for name in ("Asin", "Acos", "Atanh")},
    **{name: _function(name, 5) for name in ("Atan", "Sinh", "Cosh", "Asinh")},
    "Acosh": _function("Acosh", 5, 6),
    **ordering_cases.CASES,
    **image_cases.CASES,
}


def main() -> int:
    print("Median CPU ms on one thread, with ONNX Runtime's optimizer on")
    print(f"{'case':<28}{'kernel':>9}{'lowered':>9}{'ratio':>8}{'nodes':>7}  values")
    all_agree = True
    for name, make in CASES.items():
        node = make(np.random.default_rng(0))
        native, inputs = model_of([node])
        lowered = to_model(to_tosa(native, f"decompose{{ops={node.op_type}}},canonicalize"))
        assert all(each.op_type != node.op_type for each in lowered.graph.node), f"{name} was left"
        feeds = {entry.name: x for entry, x in zip(native.graph.input, inputs)}
        (kernel, ours), (expected, actual) = timed([native, lowered], feeds, optimized=True)
        problem = difference([expected], [actual], node.tolerance, node.tolerance)
        all_agree &= problem is None
        counts = f"{kernel:9.2f}{ours:9.2f}{ours / kernel:7.1f}x{len(lowered.graph.node):7}"
        print(f"{name:<28}{counts}  {problem or 'agree'}", flush=True)
    return 0 if all_agree else 1
