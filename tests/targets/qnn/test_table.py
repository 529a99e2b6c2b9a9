"""Pins the table of what the HTP takes. A failure here means that the provider has changed."""

import pytest

import tosa_lite
from tools.suites.qnn_node_probes import NODE_PROBES
from tools.suites.qnn_probes import PROBES
from tools.suites.qnn_programs import EXAMPLES, SHAPES, Program, fault
from tosa_lite.dialects import onnx, qnn
from tosa_lite.formats.onnx import from_model
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn.load_time import LoadTime
from tosa_lite.targets.qnn.table.accepted import ACCEPTED
from tosa_lite.targets.qnn.table.cases import OP_CASES
from tosa_lite.targets.qnn.table.node_rows import NODE_CASES
from tosa_lite.targets.qnn.table.nodes import row_for_node
from tosa_lite.targets.qnn.table.ops import GENERAL_ROWS, row_for
from tosa_lite.targets.qnn.table.row import TAKEN_ROW, DataType
from tosa_lite.targets.verdict import Support

ROWS = {row.name: row for row in (*(case.row for case in (*NODE_CASES, *OP_CASES)), *GENERAL_ROWS)}
STATES = {Support.TAKEN: "accepted", Support.REFUSED: "refused", Support.MISCOMPUTED: "miscomputed"}
TYPES = ("float", "u8", "i8", "u16", "i16", "i32", "bool")
# Their probes need the whole width, or the CPU.
BEYOND_MENDING = {
    "i64",
    "f64",
    "i64-rank",
    "i64-ports",
    "cast-other",
    "dynamic-shape",
    "grid-cubic",
    "float-modulo",
    "dynamic-scale",
    "lone-scale",
    "infinities",
}


def probe(name):
    if name in NODE_PROBES:
        model, inputs = NODE_PROBES[name]()
        return from_model(model), inputs
    type_name, build = PROBES[name]
    program = Program(type_name)
    return program.module(build(program)), program.inputs


def rows_in(module):
    load_time = LoadTime()
    for op in module.walk():
        if not isinstance(op, onnx.OnnxOp):
            yield row_for(op)
        elif op.operands and op.results and not load_time.folds(op):
            yield row_for_node(op, load_time)


def test_every_row_has_a_probe_and_every_op_an_entry():
    assert PROBES.keys() | NODE_PROBES.keys() == ROWS.keys()
    assert EXAMPLES.keys() == set(qnn.QNN.operations)
    assert {*ACCEPTED, qnn.Cast} == set(qnn.QNN.operations)


@pytest.mark.parametrize("name", ROWS)
def test_row(emulator, name):
    module, inputs = probe(name)
    assert name in [row.name for row in rows_in(module.clone())]
    found = fault(emulator, module, inputs) or "accepted"
    assert found.partition(":")[0] == STATES[ROWS[name].support], found


@pytest.mark.parametrize(
    "name", [name for name, row in ROWS.items() if row.support and name not in BEYOND_MENDING]
)
def test_remedy(emulator, name):
    module, inputs = probe(name)
    expected = tosa_lite.evaluate(module, inputs)
    tosa_lite.optimize(module, "target=qnn-htp{fallback=error}")
    assert fault(emulator, module, inputs, expected) is None


@pytest.mark.parametrize("type_name", TYPES)
def test_accepted_types_and_ranks(emulator, type_name):
    """All ops side by side, each at its highest rank, against their NumPy meanings."""
    program, results = Program(type_name), []
    for cls, example in EXAMPLES.items():
        rank = ACCEPTED.get(cls, {}).get(DataType(type_name))
        made = [] if rank is None else example(program, SHAPES[rank])
        made = made if isinstance(made, list) else [made]
        results += [value for value in made if row_for(value.owner) is TAKEN_ROW]
    assert len(results) > 10
    assert fault(emulator, program.module(results), program.inputs) is None


@pytest.mark.parametrize("type_name", TYPES)
def test_other_types_fail(emulator, type_name):
    taken = []
    for cls, example in EXAMPLES.items():
        if cls is qnn.Cast or DataType(type_name) in ACCEPTED[cls]:
            continue
        program = Program(type_name)
        try:
            module = program.module(example(program, SHAPES[4]))
        except (Invalid, Decline):
            continue  # the op has no meaning in this type
        if fault(emulator, module, program.inputs) is None:
            taken.append(cls.name)
    assert not taken
