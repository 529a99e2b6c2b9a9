"""Fits ops to the HTP with the shared driver. The table is its judge."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, qnn, tosa
from tosa_lite.ir.op import is_constant
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.operators.base import LiteOp
from tosa_lite.operators.dialect import lowerings
from tosa_lite.rewriting import Rule
from tosa_lite.targets.driver import Fitting
from tosa_lite.targets.qnn import simplify, translation
from tosa_lite.targets.qnn.remedies import pools, rois, scatter, windows
from tosa_lite.targets.qnn.table.ops import row_for
from tosa_lite.targets.qnn.table.row import NO_OPERATOR
from tosa_lite.targets.verdict import TAKEN, Support, Verdict

# The HTP's own forms of operators. The common lowerings of these meet faults that rows describe.
_OWN_LOWERINGS = [
    pools.max_pool_by_gather,
    pools.average_pool_by_gather,
    pools.adaptive_pool_by_gather,
    windows.conv3d_as_an_operator,
    windows.convolve_plane_by_plane,
    rois.pool_exact_rois,
    scatter.scatter_minima,
]
_TRANSLATED_TOSA = tuple(cls for each in translation.OF_TOSA for cls in each.roots)


class HtpFitting:
    """Serves a program or a draft."""

    def __init__(self, options: LoweringOptions) -> None:
        strategy = "gather" if options.roi_strategy == "auto" else options.roi_strategy
        # Slices take many more nodes than gathers.
        self._options = LoweringOptions.named(
            options.options() | {"keep_types": True, "roi_strategy": strategy}
        )
        own = [each.under(self._options) for each in _OWN_LOWERINGS]
        self._lowerings = [*translation.OF_OPERATORS, *own, *lowerings(self._options)]
        self.rewritten: list[tuple[Operation, Verdict]] = []
        self.obstacles: dict[Operation, str] = {}

    def translate(self, root: Operation) -> None:
        """An operator that QNN lacks is lowered."""
        self.obstacles |= translation.translate_computations(root)
        if any(isinstance(op, LiteOp) for op in walk(root)):
            self._run(Fitting(_judge_operators, self._lowerings), root, ())
            self.obstacles = translation.translate_computations(root) | self.obstacles
        self.obstacles |= translation.translate_the_rest(root)

    def mend(self, root: Operation) -> None:
        """Replaces the `qnn` ops that the HTP refuses or miscomputes."""
        self._run(Fitting(self._judge, ()), root, simplify.MERGING)

    def _run(self, fitting: Fitting, root: Operation, tidying: Sequence[Rule]) -> None:
        self.obstacles |= fitting.run(root, tidying)
        self.rewritten += fitting.rewritten

    def _judge(self, op: Operation) -> Verdict:
        if isinstance(op, onnx.OnnxOp) or _may_yet_cancel(op):
            return TAKEN
        row = row_for(op)
        remedies = [] if row.remedy is None else [row.remedy.under(self._options)]
        return Verdict(row.support, row.sentence, remedies)


def _may_yet_cancel(op: Operation) -> bool:
    """A remedy's reshapes and casts are judged later, once they have met their neighbours'."""
    return op.parent is None and isinstance(op, qnn.Reshape | qnn.Cast)


def _judge_operators(op: Operation) -> Verdict:
    is_lacking = isinstance(op, LiteOp) or (
        isinstance(op, tosa.TosaOp) and not (is_constant(op) or isinstance(op, _TRANSLATED_TOSA))
    )
    return Verdict(Support.REFUSED, NO_OPERATOR.sentence) if is_lacking else TAKEN
