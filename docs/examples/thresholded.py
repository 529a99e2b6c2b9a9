"""Writes thresholded.onnx: a tiny detector that keeps the scores above a threshold.

How many there are depends on the image, so no NPU can run its last nodes.
"""

import numpy as np
import onnx
from onnx import numpy_helper, parser

model = parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
detector (float[1,3,16,16] image) => (float[n] kept, int64[n,4] places) {
    [conv] logits = Conv<pads = [1, 1, 1, 1], strides = [2, 2]>(image, weight)
    [sigmoid] scores = Sigmoid(logits)
    threshold = Constant<value = float {0.8}>()
    [compare] is_kept = Greater(scores, threshold)
    [find] found = NonZero(is_kept)
    [rows] places = Transpose(found)
    [pick] kept = GatherND(scores, places)
}""")
weight = np.random.default_rng(0).standard_normal((4, 3, 3, 3), np.float32) / 4
model.graph.initializer.append(numpy_helper.from_array(weight, "weight"))
onnx.save(model, "thresholded.onnx")
