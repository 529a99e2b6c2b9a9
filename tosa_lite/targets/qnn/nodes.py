"""Decides for each ONNX node whether it stays as it came, and translates those that do not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import BlockArgument, Operation

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.onnx.quantization import QUANTIZE, as_linear
from tosa_lite.from_onnx.driver import is_node
from tosa_lite.ir.diagnostics import about, report
from tosa_lite.ir.op import producer, splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import ops_of, users_of, walk
from tosa_lite.lowering.operands import element, need
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.numerics.elements import F16
from tosa_lite.rewriting import Decline
from tosa_lite.rewriting.draft import is_unused
from tosa_lite.targets.qnn.fitting import HtpFitting
from tosa_lite.targets.qnn.load_time import LoadTime
from tosa_lite.targets.qnn.report import Fate, Report
from tosa_lite.targets.qnn.table import patterns
from tosa_lite.targets.qnn.table.chips import row_on_chip
from tosa_lite.targets.qnn.table.nodes import row_for_node
from tosa_lite.targets.qnn.table.ops import HIGH_RANK, row_for
from tosa_lite.targets.qnn.table.provider import OWN_FORMS, operator_of
from tosa_lite.targets.qnn.table.row import TAKEN_ROW, Row
from tosa_lite.targets.qnn.translation import translate
from tosa_lite.targets.qnn.units import Unit, is_linear
from tosa_lite.targets.verdict import Support

_LEAST_FP16 = 2.0**-24


def _nodes_of(holder: Operation, load_time: LoadTime) -> Iterator[onnx.OnnxOp]:
    """Those that the provider gets to see, in program order. Subgraphs are left out."""
    for region in holder.regions:
        for op in (op for block in region.blocks for op in ops_of(block)):
            if not isinstance(op, onnx.OnnxOp):
                yield from _nodes_of(op, load_time)
            elif is_node(op) and op.results and not is_unused(op):
                # We know a Size, but ONNX Runtime does not work it out.
                yield from [op] if not load_time.folds(op) or op.op_type == "Size" else []


def _rows_of(holder: Operation, load_time: LoadTime, soc: int) -> dict[onnx.OnnxOp, Row]:
    """The subgraphs of a node count only if the provider takes that."""
    rows = {}
    for node in _nodes_of(holder, load_time):
        rows[node] = row_on_chip(node, soc, load_time) or row_for_node(node, load_time)
        if node.regions and rows[node].support is Support.TAKEN:
            rows |= _rows_of(node, load_time, soc)
    return rows


class _Standing(NamedTuple):
    """How far some ops are from running on the HTP. Less is better."""

    worst: Support
    faults: int

    @staticmethod
    def of(supports: Iterable[Support]) -> _Standing:
        faulty = [support for support in supports if support > Support.COSTLY]
        return _Standing(max(faulty, default=Support.TAKEN), len(faulty))


def fit_nodes(module: ModuleOp, options: LoweringOptions, soc: int, findings: Report) -> None:
    """A node that the provider takes stays as it is, and so does one that nothing improves."""
    load_time = LoadTime()
    rows = _rows_of(module, load_time, soc)
    obstacles: dict[onnx.OnnxOp, str] = {}
    for node, row in rows.items():
        if (
            row.support < Support.REFUSED
            or row.is_final
            or node.parent is None
            or node in obstacles
        ):
            continue
        members = patterns.companions(node, load_time)
        try:
            before = [rows.get(member, TAKEN_ROW) for member in members]
            _rewrite(Unit(members, load_time, options), before, options, soc)
        except Decline as obstacle:
            obstacles.update(dict.fromkeys(members, str(obstacle)))
    for node, row in rows.items():
        if node.parent is not None:
            findings.note_left(node, row, obstacles.get(node))
        elif row.support >= Support.REFUSED and not (is_linear(node) and row is HIGH_RANK):
            findings.add(node, Fate.REWRITTEN, row.sentence)
    _translate_quantized_inputs(module, load_time)
    _translate_narrowing_casts(module, load_time)


def _rewrite(unit: Unit, before: Sequence[Row], options: LoweringOptions, soc: int) -> None:
    """Raises `Decline` if the unit would be no better."""
    fitting = HtpFitting(options)
    fitting.translate(unit.draft.root)
    if fitting.rewritten:  # by lowerings that were written for f32
        need(not any(map(_scales_beyond_fp16, unit.draft.ops)), "its lowering needs more than fp16")
    fitting.mend(unit.draft.root)
    ops = [op for op in unit.draft.ops if op.operands]
    inner = [op for op in ops if not _is_a_cast_at_the_edge(op)] or ops
    after = {op: row_on_chip(op, soc) or row_for(op) for op in inner}
    if _Standing.of(r.support for r in after.values()) < _Standing.of(r.support for r in before):
        unit.commit()
        return
    culprit = max(after, key=lambda op: after[op].support)
    raise Decline(fitting.obstacles.get(culprit) or after[culprit].sentence)


def _scales_beyond_fp16(op: Operation) -> bool:
    if not isinstance(op, qnn.Multiply | qnn.Divide) or not op.result_type.element.is_float:
        return False
    factors = [abs(factor) for factor in map(splat_of, op.operands) if factor]
    return any(not _LEAST_FP16 <= factor <= F16.largest_finite for factor in factors)


def _is_a_cast_at_the_edge(op: Operation) -> bool:
    """A cast from or to a wide type may stay on the CPU, if the work itself does not."""
    return isinstance(op, qnn.Cast) and 64 in (element(op.input).bits, op.result_type.element.bits)


def _translate_quantized_inputs(module: ModuleOp, load_time: LoadTime) -> None:
    """The rows on rounding look at what follows a Quantize, so it joins the `qnn` ops after it."""
    for op in walk(module):
        node = as_linear(op, QUANTIZE)
        if node is not None and isinstance(node.operands[0], BlockArgument):
            users = users_of(node.results[0])
            if users and all(isinstance(user, qnn.QnnOp) for user in users):
                _translate(node, load_time)


def _translate_narrowing_casts(module: ModuleOp, load_time: LoadTime) -> None:
    """A Cast of the i64 that a rewrite gives cancels the rewrite's own, which may be refused."""
    for op in walk(module):
        if isinstance(op, onnx.OnnxOp) and op.op_type == "Cast":
            source = producer(op.operands[0], qnn.Cast)
            if source is not None and row_for(source).support is Support.REFUSED:
                _translate(op, load_time)


def _translate(node: onnx.OnnxOp, load_time: LoadTime, members: Sequence[onnx.OnnxOp] = ()) -> None:
    """Leaves a node that QNN has no ops for."""
    try:
        is_sized = all(x is None or type_of(x).is_static for x in node.inputs)
        need(is_sized, "its shapes are not all known: try --input-shape")
        unit = Unit(members or [node], load_time)
        obstacles = translate(unit.draft.root)
        for op in unit.draft.ops:
            is_translated = not op.operands or isinstance(op, qnn.QnnOp)
            need(is_translated, obstacles.get(op, "QNN has no such operator"))
    except Decline as reason:
        report(about(node, f"was left: {reason}", "remark", on_request=True))
    else:
        unit.commit()


def translate_nodes(module: ModuleOp) -> None:
    """All that the `qnn` dialect has ops for. The Q and DQ nodes that no group takes come last."""
    load_time = LoadTime()
    nodes = list(_nodes_of(module, load_time))
    for node in [node for node in nodes if patterns.gelu_around(node)]:
        _translate(node, load_time, patterns.companions(node, load_time))
    for node in sorted(nodes, key=is_linear):
        is_weight = is_linear(node) and node.parent is not None and node.operands[0] in load_time
        if (
            node.parent is not None
            and not is_weight
            and not (node.regions or operator_of(node) in OWN_FORMS)
        ):
            _translate(node, load_time)
