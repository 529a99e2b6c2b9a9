"""Takes a model of over 2 GB through `--decompose`, and prints the CPU time and peak memory.

The weights are external data. ONNX Runtime must give equal results before and after.
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx

from tools.suites.onnx_samples import model
from tosa_lite.checking.runners.onnx_session import Session

_LAYERS, _ROWS = 9, 1 << 20  # of 64 floats: 256 MiB a layer


def write_model(folder: Path) -> Path:
    lookups = " ".join(f"g{n} = Gather(w{n}, rows)" for n in range(_LAYERS))
    proto = model(f"""(int64[1,1,5] rows) => (float[1,1,3,62] y) {{
      {lookups}
      s = Sum({", ".join(f"g{n}" for n in range(_LAYERS))})
      y = MaxPool<kernel_shape = [2, 2], dilations = [2, 2]>(s)
    }}""")
    with (folder / "weights").open("wb") as file:
        for n in range(_LAYERS):
            tensor = proto.graph.initializer.add(name=f"w{n}", data_type=1, dims=[_ROWS, 64])
            tensor.data_location = onnx.TensorProto.EXTERNAL
            for key, value in (("location", "weights"), ("offset", file.tell())):
                tensor.external_data.add(key=key, value=str(value))
            np.arange(n, n + _ROWS * 64, dtype=np.float32).tofile(file)
    (folder / "large.onnx").write_bytes(proto.SerializeToString())
    return folder / "large.onnx"


def main() -> int:
    with TemporaryDirectory() as scratch:
        before, after = write_model(Path(scratch)), Path(scratch, "fixed.onnx")
        command = [Path(sys.executable).with_name("tosa-lite-opt"), before, "-o", after]
        _, status, usage = os.wait4(subprocess.Popen([*command, "--decompose"]).pid, 0)
        if status:
            return 1
        rows = np.array([[[0, 7, _ROWS // 2, 12345, _ROWS - 1]]])
        is_equal = np.array_equal(*(Session(str(path)).run([rows]) for path in (before, after)))
        size = Path(scratch, "fixed.onnx.data").stat().st_size
    verdict = "equal" if is_equal else "DIFFER"
    print(f"{size / 1e9:.2f} GB of weights: {usage.ru_utime + usage.ru_stime:.1f} CPU seconds,")
    print(f"{usage.ru_maxrss * 1024 / 1e9:.2f} GB of memory; values {verdict}")
    return 0 if is_equal else 1
