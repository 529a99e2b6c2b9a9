"""Qualcomm's chips, by the number that QNN calls `soc_model`."""

DEFAULT_SOC = 60  # the Snapdragon X Elite; the table was measured for it

# Those that were tried on the emulator.
WITH_FLOATS = frozenset([36, 42, 43, 52, 57, 60, 69, 87, 88])
WITHOUT_FLOATS = frozenset([35, 37, 68])
