"""Writes classifier.onnx, a small network with random weights, and images.npy, samples for it.

They stand in for a model that `torch.onnx.export` has written, and for images of your own.
"""

import numpy as np
import onnx
from onnx import numpy_helper, parser

random = np.random.default_rng(0)
model = parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
classifier (float[1,3,32,32] image) => (float[1,10] scores) {
    stem = Conv <strides = [2, 2], pads = [1, 1, 1, 1]> (image, stem_weights)
    features = Relu(stem)
    filtered = Conv <group = 16, pads = [1, 1, 1, 1]> (features, filters)
    activated = HardSwish(filtered)
    block = Add(features, activated)
    pooled = GlobalAveragePool(block)
    flat = Flatten(pooled)
    scores = Gemm <transB = 1> (flat, head_weights)
}""")
shapes = {"stem_weights": (16, 3, 3, 3), "filters": (16, 1, 3, 3), "head_weights": (10, 16)}
for name, shape in shapes.items():
    weights = random.normal(0, 0.3, shape).astype(np.float32)
    model.graph.initializer.append(numpy_helper.from_array(weights, name))
onnx.save(model, "classifier.onnx")
np.save("images.npy", random.random((16, 3, 32, 32), np.float32))
