"""What the HTP takes, as measured on the emulator. A probe in the tests pins every entry.

`accepted.py` gives each `qnn` op's types and highest rank, and `cases/` its special cases.
`node_rows.py` says what the provider does with ONNX's nodes beyond that.
"""
