"""What an op that is not pure may ask of whoever runs it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from xdsl.ir import Region

from tosa_lite.numerics import Array


class Machine(Protocol):
    variables: dict[str, Array]

    def run(self, region: Region, arguments: Sequence[Array]) -> list[Array]:
        """The operands of the region's terminator."""

    def count_iteration(self) -> None:
        """Raises `Undefined` once loops have run for too long."""
