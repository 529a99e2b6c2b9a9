"""The builder that a lowering gets."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.lowering.budget import Budget
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.rewriting import Builder


class LoweringBuilder(Builder):
    """Adds its ops to another builder's. It knows the options, and the op that it replaces."""

    def __init__(
        self, outer: Builder, source: Operation, options: LoweringOptions | None = None
    ) -> None:
        super().__init__(outer.location)
        self.ops = outer.ops
        self.source = source
        self.options = options or LoweringOptions()

    @property
    def budget(self) -> Budget:
        return Budget(self.options.max_bytes, self.options.max_bins)

    @property
    def strict(self) -> LoweringBuilder:
        """A builder of the same ops that builds just what it is told, for any shapes."""
        return LoweringBuilder(self, self.source, self.options)
