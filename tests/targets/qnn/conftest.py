from collections.abc import Iterator

import pytest

from tosa_lite.checking.runners.qnn_htp_emulator import Emulator


@pytest.fixture(scope="session")
def emulator() -> Iterator[Emulator]:
    with Emulator() as running:
        yield running
