"""The one-node edge cases of the pools and ScatterElements, in edge_cases.jsonl."""

import json
from pathlib import Path

import numpy as np

_LINES = Path(__file__).with_suffix(".jsonl").read_text().splitlines()
CASES = {case["name"]: case for case in map(json.loads, _LINES)}


def array(tensor):
    return np.array(tensor["data"], tensor["dtype"]).reshape(tensor["shape"])
