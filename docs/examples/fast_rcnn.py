"""Writes detector.onnx: a small network shaped like Fast R-CNN, with random weights.

A backbone turns the image into a feature map, MaxRoiPool cuts out the ROIs that arrive at run time,
and a head gives each ROI its class scores and box offsets.
"""

import sys

import numpy as np
import onnx
from onnx import helper, numpy_helper

ROIS, CLASSES = 16, 5
rng = np.random.default_rng(0)
nodes, weights = [], []


def node(op_type, name, *inputs, **attributes):
    nodes.append(helper.make_node(op_type, inputs, [name], name, **attributes))
    return name


def layer(op_type, name, x, shape, **attributes):
    weight = rng.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))
    for role, values in (("weight", weight), ("bias", rng.standard_normal(shape[0]) / 10)):
        weights.append(numpy_helper.from_array(values.astype(np.float32), f"{name}.{role}"))
    return node(op_type, name, x, f"{name}.weight", f"{name}.bias", **attributes)


def tensor(name, *shape):
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)


x = "image"
for n, shape in enumerate([(8, 3, 3, 3), (16, 8, 3, 3)]):
    x = node("Relu", f"relu{n}", layer("Conv", f"conv{n}", x, shape, pads=[1, 1, 1, 1]))
    x = node("MaxPool", f"pool{n}", x, kernel_shape=[2, 2], strides=[2, 2])

x = node("MaxRoiPool", "roi_pool", x, "rois", pooled_shape=[3, 3], spatial_scale=0.25)

x = node("Flatten", "flatten", x)
x = node("Relu", "relu2", layer("Gemm", "hidden", x, (32, 16 * 3 * 3), transB=1))
node("Softmax", "scores", layer("Gemm", "logits", x, (CLASSES, 32), transB=1))
layer("Gemm", "boxes", x, (4 * CLASSES, 32), transB=1)

inputs = [tensor("image", 1, 3, 64, 80), tensor("rois", ROIS, 5)]
outputs = [tensor("scores", ROIS, CLASSES), tensor("boxes", ROIS, 4 * CLASSES)]
graph = helper.make_graph(nodes, "detector", inputs, outputs, weights)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
onnx.save(model, sys.argv[1] if len(sys.argv) > 1 else "detector.onnx")
