"""Integer forms: the rules that turn a Q/DQ group into integer TOSA, a module for each theme.

docs/integer-forms.md lists the forms, and how far each may be from ONNX Runtime.
"""
