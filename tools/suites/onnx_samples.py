"""Small ONNX models that between them hold every kind of thing that a model can."""

from __future__ import annotations

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, parser


def model(
    graph: str, opset: int = 18, *, functions: str = "", **weights: object
) -> onnx.ModelProto:
    """From ONNX's own text syntax, with each keyword as an initializer and each node named."""
    imports = f'"" : {opset}, "local" : 1, "com.microsoft" : 1'
    header = f"<ir_version: {10 if opset > 18 else 8}, opset_import: [{imports}]>"
    proto = parser.parse_model(f"{header} main {graph} {functions}")
    for name, values in weights.items():
        proto.graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
    for node in proto.graph.node:
        node.name = node.name or f"make_{node.output[0]}"
    return proto


def selections() -> onnx.ModelProto:
    return model(
        """(float[1,2,6,7] x, float[3,5] rois, int64[3,1,2,2] at)
            => (float[3,2,2,2] y, int64[1,2,2,3] i) {
          zero = Constant<value = uint8 {9}>()
          q = QuantizeLinear(x, scale, zero)
          d = DequantizeLinear(q, scale, zero)
          r = MaxRoiPool<pooled_shape = [2, 2], spatial_scale = 0.5>(d, rois)
          m, i = MaxPool<kernel_shape = [2, 2], dilations = [2, 1], strides = [2, 2]>(x)
          a = AveragePool<kernel_shape = [2, 1], strides = [1, 1], pads = [0, 0, 0, 0]>(r)
          u = Transpose<perm = [0, 2, 1, 3]>(a)
          y = ScatterElements<axis = 1, reduction = "max">(r, at, u)
        }""",
        scale=np.float32(0.1),
    )


def network() -> onnx.ModelProto:
    return model(
        """(float[batch,2,4,4] x) => (float[batch,?] y) {
          c = Conv<pads = [1, 1, 1, 1], group = 2, strides = [1, 1]>(x, w)
          r = Resize<mode = "nearest">(c, , scales)
          s = Shape(r)
          n = Gather(s, first)
          target = Concat<axis = 0>(n, rest)
          f = Reshape(r, target)
          d = SpaceToDepth<blocksize = 2>(f)
          p, q = Split<axis = 1, num_outputs = 2>(d)
          t = ConvTranspose<strides = [2, 2]>(p, w4)
          l = Flatten(t)
          y = Softmax(l)
        }""",
        w=np.linspace(-1, 1, 18, dtype=np.float32).reshape(2, 1, 3, 3),
        w4=np.linspace(-1, 1, 4, dtype=np.float32).reshape(4, 1, 1, 1),
        scales=np.float32([1, 1, 2, 2]),
        first=[0],
        rest=[2, 4, 16],
    )


def control_flow() -> onnx.ModelProto:
    return model(
        """(float[1,1,5,5] x, bool flag)
            => (float[1,1,3,3] y, float[1,1,3,3] z, float[2,1,1,3,3] all) {
          y = If(flag) <
            then_branch = yes () => (float[1,1,3,3] out) {
              out = MaxPool<kernel_shape = [2, 2], dilations = [2, 2]>(x)
            },
            else_branch = no () => (float[1,1,3,3] out) { out = local.Pool<span = [2, 2]>(x) }>
          z, all = Loop(trips, , y) <
            body = step (int64 n, bool go, float[1,1,3,3] v)
                => (bool on, float[1,1,3,3] w, float[1,1,3,3] s) {
              on = Identity(go)
              s = AveragePool<kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1,
                              pads = [1, 1, 0, 0]>(x)
              w = Add(v, s)
            }>
        }""",
        19,
        functions="""<domain: "local", opset_import: ["" : 19]>
        Pool <span> (a) => (b) {
          n = Neg(a)
          b = MaxPool<kernel_shape = [2, 2], dilations: ints = @span>(n)
        }""",
        trips=np.int64(2),
    )


def oddities() -> onnx.ModelProto:
    """Not for running: no runtime has its operators."""
    graph = helper.make_graph([], "empty", [], [])
    sparse = helper.make_sparse_tensor(
        helper.make_tensor("sparse", TensorProto.FLOAT, [1], [2.5]),
        helper.make_tensor("", TensorProto.INT64, [1], [3]),
        [2, 2],
    )
    words = helper.make_tensor("words", TensorProto.STRING, [2], [b"a", b"\xff"])
    attributes = {
        "function_name": 'quote " and\nnewline',
        "onnx.outputs": 7,
        "bytes": b"\x00\xfe",
        "floats": [float("inf"), -0.0, 0.1],
        "graphs": [graph, graph],
        "kind": helper.make_sequence_type_proto(helper.make_tensor_type_proto(1, [2])),
        "sparse": sparse,
        "tensor": helper.make_tensor("named", TensorProto.INT32, [2], [1, 2]),
        "words": words,
    }
    inputs = ["é x", "", "words", "sparse", "nibbles", "default"]
    odd = helper.make_node(
        "Odd Op", inputs, ["t", "", "m"], "n\\1", "why", "my.domain", **attributes
    )
    odd.attribute.add(name="a_none", type=onnx.AttributeProto.FLOATS, doc_string="out of order")
    helper.set_metadata_props(odd, {"stack": "model.py:1"})
    nodes = [
        odd,
        helper.make_node("Return", ["t"], ["y"]),
        helper.make_node("Relu", ["y"], ["dead"]),
    ]
    mapping = helper.make_map_type_proto(TensorProto.INT64, helper.make_tensor_type_proto(1, []))
    image = helper.make_tensor_value_info("é x", 1, ["a,1:b", None, 3], "doc", ["B", "H", "W"])
    proto = helper.make_model(
        helper.make_graph(
            nodes,
            "odd",
            [helper.make_tensor_value_info("default", TensorProto.FLOAT, [1]), image],
            [
                helper.make_tensor_value_info("y", 1, [-1]),
                helper.make_value_info("m", mapping),
                image,
            ],
            [
                helper.make_tensor("default", TensorProto.FLOAT, [1], [1.5]),
                helper.make_tensor("nibbles", TensorProto.INT4, [3], b"\x9f\x07", raw=True),
                words,
            ],
            "a graph",
            [helper.make_tensor_value_info("t", 1, ["n"])],
            [sparse],
        ),
        opset_imports=[helper.make_opsetid("my.domain", 3), helper.make_opsetid("", 21)],
        producer_name="someone",
        model_version=4,
        doc_string="a model",
    )
    helper.set_model_props(proto, {"labels": "cat,dog"})
    return proto


ALL = (selections, network, control_flow, oddities)
