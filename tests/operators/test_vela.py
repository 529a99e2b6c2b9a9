"""Vela compiles the lowerings of the pools and scatters. `tools/bench vela` runs every example."""

import pytest

from tools.benchmarks import vela


@pytest.mark.parametrize(
    ("example", "accelerator", "compiles"),
    [
        ("`max_roi_pool`, 1 constant, `slice`", "ethos-u55-256", True),
        ("`max_roi_pool`, 1 constant, `gather`", "ethos-u55-256", False),
        ("`max_pool` 3x3, stride 2, indices", "ethos-u85-256", True),
        ("`adaptive_avg_pool2d` to 7x7", "ethos-u55-256", True),
        ("`scatter_elements` MIN, run-time indices", "ethos-u85-256", True),
    ],
)
def test_verdict(example, accelerator, compiles, tmp_path):
    file = tmp_path / "example.tosa"
    vela.lowered(dict(vela.examples())[example], file)
    assert (vela.verdict(file, accelerator) != "no") == compiles
