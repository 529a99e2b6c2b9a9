"""The parts of the IREE suite that need no IREE."""

import numpy as np
import pytest

from tools.suites.iree import assert_close
from tools.suites.operator_examples import examples


def test_every_operator_has_an_example_of_static_shape():
    assert [name for name, each in examples().items() if not each] == []


def test_only_an_operator_that_rounds_may_be_off_and_only_a_little():
    wanted = np.float32([1, -2])
    assert_close(np.nextafter(wanted, 0), wanted, is_exact=False)
    for actual, is_exact in ((np.nextafter(wanted, 0), True), (wanted * 1.00001, False)):
        with pytest.raises(AssertionError):
            assert_close(actual, wanted, is_exact=is_exact)
