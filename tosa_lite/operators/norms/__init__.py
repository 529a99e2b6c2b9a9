"""Normalizations. Those with channels have them on axis 1, as ONNX does."""
