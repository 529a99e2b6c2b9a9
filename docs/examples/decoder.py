"""Writes decoder.onnx: a few upsampling layers with random weights, of kinds that NPUs lack."""

import numpy as np
import onnx
from onnx import numpy_helper, parser

model = parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
decoder (float[1,8,8,8] features) => (float[1,4,32,32] mask) {
    [conv] mixed = Conv<pads = [1, 1, 1, 1]>(features, mixing)
    [swish] gated = HardSwish(mixed)
    [up] larger = ConvTranspose<strides = [2, 2]>(gated, spreading)
    [gelu] active = Gelu(larger)
    scales = Constant<value = float[4] {1, 1, 2, 2}>()
    [resize] mask = Resize<mode = "linear">(active, , scales)
}""")
rng = np.random.default_rng(0)
for name, shape in (("mixing", (8, 8, 3, 3)), ("spreading", (8, 4, 2, 2))):
    weight = rng.standard_normal(shape, np.float32) / 4
    model.graph.initializer.append(numpy_helper.from_array(weight, name))
onnx.save(model, "decoder.onnx")
