"""`--target=onnx`: a model made of the operators that a list names."""
