"""The zoo: public architectures as ONNX files, exported as their users would.

Each function makes what it returns on first use, and keeps it in the cache.
"""

from tools.zoo.cache import NAMES, photographs, sample_inputs
from tools.zoo.variants import VARIANTS, calibration_inputs, model_path

__all__ = ["NAMES", "VARIANTS", "calibration_inputs", "model_path", "photographs", "sample_inputs"]
