"""`--rest`: the largest leading part of a model that a target takes, and the remainder.

It knows nothing of any target but its errors. The nodes that those name move to the remainder, with
all that follows from them, and the leading part is compiled again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tosa_lite.ir.diagnostics import Diagnostic, Severity, VerifyError, report, reporting_to
from tosa_lite.ir.locations import Origin, origin_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.targets.partition import Partition


class Parts(NamedTuple):
    leading: ModuleOp  # compiled
    rest: ModuleOp


def split(model: ModuleOp, compile_in_place: Callable[[ModuleOp], None]) -> Parts:
    """`model` stays as it is. Raises `VerifyError` for what moving nodes does not mend."""
    partition = Partition(model)
    nodes_at: dict[Origin | None, list[Operation]] = defaultdict(list)
    for node in partition.nodes:
        for op in (node, *walk(node)):
            nodes_at[origin_of(op.location)].append(node)
    nodes_at.pop(None, None)

    obstacles: list[Diagnostic] = []
    while True:
        leading = partition.leading_part()
        remarks: list[Diagnostic] = []
        try:
            with reporting_to(remarks.append):
                compile_in_place(leading)
            break
        except VerifyError as error:
            blamed = [node for each in error.diagnostics for node in nodes_at.get(each.origin, ())]
            if not partition.refuse(blamed):
                raise
            obstacles += error.diagnostics
        if not partition.has_leading_part:
            nothing = "the target takes no leading part of the model, so --rest cannot help"
            raise VerifyError(*dict.fromkeys(obstacles), _about(model, "error", nothing))

    for obstacle in dict.fromkeys(obstacles):
        if obstacle.origin in nodes_at:
            report(obstacle._replace(severity="remark", on_request=True))
    for remark in (*remarks, _about(model, "remark", _summary(partition))):
        report(remark)
    return Parts(leading, partition.rest())


def _about(model: ModuleOp, severity: Severity, message: str) -> Diagnostic:
    return Diagnostic(severity, message, origin_of(model.location))


def _summary(partition: Partition) -> str:
    taken, left = partition.counts()
    if not left:
        return "the target takes the whole model, so the rest only passes its outputs on"
    kinds = ", ".join(partition.first_refused_operators())
    return f"the target takes {taken} of {taken + left} nodes, and the rest begins at {kinds}"
