"""Translates to the `qnn` dialect, and mends what Qualcomm's HTP refuses or miscomputes."""

from tosa_lite.targets.qnn.passes import QnnHtpTarget, ToQnnPass

__all__ = ["QnnHtpTarget", "ToQnnPass"]
