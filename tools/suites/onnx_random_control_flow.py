"""Random Loop and Scan nodes. Their bodies hold If nodes, which capture the body's values."""

from __future__ import annotations

import numpy as np
from onnx import GraphProto, TensorProto, helper, parser

from tools.suites.onnx_random_nodes import FLOATS, Fixed, Node, Rng, int64, pick, sizes, values

# Each is exact, so that every condition has one right outcome.
_STEPS = "Neg({0})", "Abs({0})", "Max({0}, {1})", "Min({0}, {1})", "Identity({1})", "Floor({0})"


def _type(dtype: str) -> str:
    return TensorProto.DataType.Name(helper.np_dtype_to_tensor_dtype(np.dtype(dtype))).lower()


def _step(rng: Rng, name: str, kind: str, depth: int) -> str:
    """Nodes that make `name` of the values `a` and `x`."""
    operands = rng.permutation(["a", "x"])
    if not depth or rng.random() < 0.3:
        return f"{name} = {pick(rng, *_STEPS).format(*operands)}"
    then, other = (
        f"{inner} () => ({kind}[] {inner}) {{ {_step(rng, inner, kind, depth - 1)} }}"
        for inner in (f"{name}_then", f"{name}_else")
    )
    return f"""{_comparison(rng, f"{name}_holds", *operands)}
        {name} = If({name}_holds)<then_branch = {then}, else_branch = {other}>"""


def _comparison(rng: Rng, name: str, first: str, second: str) -> str:
    return f"""{name}_1 = {pick(rng, "ReduceMax", "ReduceMin")}<keepdims = 0>({first})
        {name}_2 = ReduceMax<keepdims = 0>({second})
        {name} = {pick(rng, "Greater", "LessOrEqual")}({name}_1, {name}_2)"""


def _graph(inputs: str, outputs: str, nodes: str) -> GraphProto:
    return parser.parse_graph(f"body ({inputs}) => ({outputs}) {{ {nodes} }}")


def loop(rng: Rng) -> Node:
    """It runs for a count, until its counter stops it, or until the data do."""
    dtype, shape = pick(rng, *FLOATS), sizes(rng, pick(rng, 1, 2, 3), 1, 4)
    kind, ending, trips = _type(dtype), pick(rng, "count", "counter", "data"), pick(rng, 1, 2, 5)
    goes_on = {
        "count": "goes_on = Identity(running)",
        "counter": "last = Constant<value = int64 {2}>() goes_on = Less(i, last)",
        "data": _comparison(rng, "goes_on", "next_a", "x"),
    }[ending]
    collects = ending != "data" and rng.random() < 0.7
    body = _graph(
        f"int64 i, bool running, {kind}[] a, {kind}[] x",
        f"bool goes_on, {kind}[] next_a, {kind}[] next_x" + f", {kind}[] seen" * collects,
        f"""{_step(rng, "next_a", kind, 2)} count = CastLike(i, a) next_x = Sub(a, count)
        {goes_on} seen = Identity(x)""",
    )
    limit = None if ending == "counter" and rng.random() < 0.5 else int64(trips)
    starts = values(rng, (), "bool") if ending == "data" else Fixed(np.array(True))
    state = [np.round(values(rng, shape, dtype, 0) * 4) for _ in range(2)]
    return Node("Loop", [limit, starts, *state], {"body": body}, outputs=2 + collects)


def scan(rng: Rng) -> Node:
    dtype, shape = pick(rng, *FLOATS), sizes(rng, pick(rng, 1, 2), 1, 4)
    kind, axes = _type(dtype), rng.integers(-len(shape) - 1, len(shape) + 1, 2).tolist()
    scanned = np.moveaxis(values(rng, [pick(rng, 1, 2, 5), *shape], dtype), 0, axes[0]).copy()
    entry = f"{kind}{shape}"
    nodes = f"{_step(rng, 'next_a', kind, 2)} {_step(rng, 'seen', kind, 1)}"
    attributes = {
        "body": _graph(f"{entry} a, {entry} x", f"{entry} next_a, {entry} seen", nodes),
        "num_scan_inputs": 1,
        "scan_input_axes": axes[:1],
        "scan_output_axes": axes[1:],
        "scan_input_directions": [pick(rng, 0, 1)],
        "scan_output_directions": [pick(rng, 0, 1)],
    }
    return Node("Scan", [values(rng, shape, dtype), scanned], attributes, outputs=2)


GENERATORS = loop, scan
