"""The faults that a buggy conversion could make, each as an edit to one layer of an ONNX model."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tosa_lite.ir.types import Tensor
from tosa_lite.numerics import Array

_LAYERS = "Conv", "ConvTranspose", "Gemm", "MatMul"
_BEFORE_A_CONSTANT = "Cast", "DequantizeLinear", "Identity"
_DATA, _WEIGHT, _BIAS = range(3)
_SCALE, _ZERO_POINT = 1, 2
_SCALE_ERROR = 1.05


class NotApplicable(Exception):
    """The layer has nothing for this fault to spoil."""


class Site:
    """A copy of a model, and the layer in it that is to go wrong. `types` are by tensor name."""

    def __init__(
        self, model: onnx.ModelProto, place: int, types: Mapping[str, Tensor], seed: int
    ) -> None:
        self.model = onnx.ModelProto()
        self.model.CopyFrom(model)
        self.graph = self.model.graph
        self.layer = self.graph.node[place]
        self.types, self.random = types, np.random.default_rng(seed)

    def constant(self, node: onnx.NodeProto, index: int) -> Array:
        found = stored_constant(self.graph, node, index)
        if found is None:
            raise NotApplicable
        return numpy_helper.to_array(found).copy()

    def set_constant(self, node: onnx.NodeProto, index: int, values: Array) -> None:
        """Others may share the constant, so the node gets a copy, and of the nodes on the way."""
        producer = _producer(self.graph, node.input[index])
        if producer is None:
            node.input[index] = self.add_constant(values)
            return
        copy = onnx.NodeProto()
        copy.CopyFrom(producer)
        copy.name, copy.output[0] = f"{producer.name}/planted", f"{producer.output[0]}/planted"
        node.input[index] = copy.output[0]
        self.set_constant(self.insert(copy, before=node), 0, values)

    def add_constant(self, values: Array) -> str:
        name = f"planted/{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def insert(
        self, node: onnx.NodeProto, *, before: onnx.NodeProto, skip: int = 0
    ) -> onnx.NodeProto:
        place = list(self.graph.node).index(before) + skip
        self.graph.node.insert(place, node)
        return self.graph.node[place]

    def next_node(self, node: onnx.NodeProto, op_type: str) -> onnx.NodeProto:
        """The first node of that type after `node`, by way of each tensor's first user."""
        for user in self.graph.node:
            if node.output[0] in user.input:
                return user if user.op_type == op_type else self.next_node(user, op_type)
        raise NotApplicable

    def quantizer_or_dequantizer(self) -> onnx.NodeProto:
        op_type = self.random.choice(["QuantizeLinear", "DequantizeLinear"])
        return self.next_node(self.layer, str(op_type))


def _producer(graph: onnx.GraphProto, name: str) -> onnx.NodeProto | None:
    return next((node for node in graph.node if name in node.output), None)


def stored_constant(
    graph: onnx.GraphProto, node: onnx.NodeProto, index: int
) -> onnx.TensorProto | None:
    """The initializer behind an input."""
    if index >= len(node.input):
        return None
    producer = _producer(graph, node.input[index])
    if producer is None:
        return next((each for each in graph.initializer if each.name == node.input[index]), None)
    return stored_constant(graph, producer, 0) if producer.op_type in _BEFORE_A_CONSTANT else None


def layers_of(model: onnx.ModelProto) -> list[int]:
    """The places of the nodes that have weights."""
    graph = model.graph
    return [
        place
        for place, node in enumerate(graph.node)
        if node.op_type in _LAYERS and stored_constant(graph, node, _WEIGHT) is not None
    ]


def swapped_channels(site: Site) -> None:
    weights = site.constant(site.layer, _WEIGHT)
    channels = weights.T if site.layer.op_type == "MatMul" else weights
    if len(channels) < 2:
        raise NotApplicable
    pair = site.random.choice(len(channels), 2, replace=False)
    channels[pair] = channels[pair[::-1]]
    site.set_constant(site.layer, _WEIGHT, weights)


def dropped_bias(site: Site) -> None:
    site.constant(site.layer, _BIAS)
    del site.layer.input[_BIAS]


def wrong_weight(site: Site) -> None:
    """One weight is read from another's place."""
    weights = site.constant(site.layer, _WEIGHT)
    target, source = site.random.integers(weights.size, size=2)
    weights.flat[target] = weights.flat[source]
    site.set_constant(site.layer, _WEIGHT, weights)


def shifted_pad(site: Site) -> None:
    pads = next((each.ints for each in site.layer.attribute if each.name == "pads"), [0])
    if not pads[0]:
        raise NotApplicable
    pads[0] -= 1
    pads[len(pads) // 2] += 1


def zero_point_off_by_one(site: Site) -> None:
    node = site.quantizer_or_dequantizer()
    zero_point = site.constant(node, _ZERO_POINT)
    is_highest = zero_point == np.iinfo(zero_point.dtype).max
    shifted = zero_point.astype(int) + np.where(is_highest, -1, 1)
    site.set_constant(node, _ZERO_POINT, shifted.astype(zero_point.dtype))


def scale_off(site: Site) -> None:
    """Of the layer's quantized result, or in a float model of its weights."""
    node, index = site.layer, _WEIGHT
    if site.constant(node, index).dtype.kind != "f":
        node, index = site.quantizer_or_dequantizer(), _SCALE
    values = site.constant(node, index)
    site.set_constant(node, index, (values * _SCALE_ERROR).astype(values.dtype))


def wrong_rounding(site: Site) -> None:
    """The layer's result is rounded down, where it should go to the nearest step."""
    node = site.next_node(site.layer, "QuantizeLinear")
    half_step = site.add_constant(site.constant(node, _SCALE) / 2)
    lowered = f"{node.input[_DATA]}/planted"
    site.insert(
        helper.make_node("Sub", [node.input[_DATA], half_step], [lowered], lowered), before=node
    )
    node.input[_DATA] = lowered


def wrong_border_pixel(site: Site) -> None:
    """One corner of the layer's result is 0."""
    layer, result = site.layer, site.layer.output[0]
    tensor = site.types[result]
    if not (layer.op_type.startswith("Conv") and tensor.is_static and max(tensor.dims[2:]) > 1):
        raise NotApplicable
    mask = np.ones(tensor.dims[2:], tensor.element.dtype)
    mask[tuple(site.random.choice([0, -1], mask.ndim))] = 0
    name, layer.name, layer.output[0] = layer.name, f"{layer.name}/planted", f"{result}/planted"
    spoiled = helper.make_node("Mul", [layer.output[0], site.add_constant(mask)], [result], name)
    site.insert(spoiled, before=layer, skip=1)


KINDS: dict[str, Callable[[Site], None]] = {
    "swapped channels": swapped_channels,
    "dropped bias": dropped_bias,
    "one wrong weight": wrong_weight,
    "shifted pad": shifted_pad,
    "zero point off by one": zero_point_off_by_one,
    "scale off by 5%": scale_off,
    "wrong rounding": wrong_rounding,
    "wrong border pixel": wrong_border_pixel,
}
