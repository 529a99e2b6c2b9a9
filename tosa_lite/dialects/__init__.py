"""The dialects: `tosa`, `lite` (tosa_lite), `onnx` and `qnn`."""
