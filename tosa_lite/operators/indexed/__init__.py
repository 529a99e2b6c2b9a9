"""Ops that address elements by index. A negative index counts from the end.

An index out of range is the caller's error, as in ONNX.
"""
