"""The `tosa_lite` dialect: the operators that TOSA lacks, or that some target wants whole.

Each has one home, a module or a folder, with its fields, shape rule and meaning, the converter of
its ONNX node, and its lowerings. `dialect.py` finds them all.
"""
