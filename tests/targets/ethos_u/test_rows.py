"""Each row of the table against Vela. `tools/conformance ethos_u_probes` tries every NPU."""

import pytest

from tools.suites.ethos_u_probes import PROBES, problem, targets_of
from tosa_lite.targets.ethos_u.table import ROWS


def test_every_row_has_a_probe():
    assert PROBES.keys() == ROWS.keys()


@pytest.mark.parametrize("name", ROWS)
def test_vela_does_as_the_row_says(name):
    assert problem(name, targets_of(name)[0]) is None
