"""The vocabularies that others define: `tosa`, `onnx`, `qnn` and `quant`."""
