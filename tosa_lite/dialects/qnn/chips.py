"""Qualcomm's chips, by the number that QNN calls `soc_model`."""

DEFAULT_SOC = 60  # the Snapdragon X Elite
