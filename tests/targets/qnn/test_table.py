"""Pins the table of what the HTP takes. A failure here means that the provider has changed."""

import pytest

import tosa_lite
from tools.suites.qnn_probes import PROBES
from tools.suites.qnn_programs import EXAMPLES, SHAPES, Program, fault
from tosa_lite.dialects import qnn
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn import htp_table as table

ROWS = {row.name: row for row in (*table.ROWS, *table.GENERAL_ROWS)}
TYPES = ("float", "u8", "i8", "u16", "i16", "i32", "bool")
BEYOND_MENDING = {"i64", "f64", "i64-rank"}  # their probes need the whole width, or the CPU


def probe(name):
    type_name, build = PROBES[name]
    program = Program(type_name)
    return program.module(build(program)), program.inputs


def test_every_row_has_a_probe_and_every_op_an_entry():
    assert PROBES.keys() == ROWS.keys()
    assert EXAMPLES.keys() == set(qnn.QNN.operations)
    assert {*table.ACCEPTED, "qnn.Cast"} == {op.name for op in qnn.QNN.operations}


@pytest.mark.parametrize("name", ROWS)
def test_row(emulator, name):
    module, inputs = probe(name)
    assert name in [table.verdict(op).name for op in module.walk() if op.operands and op.results]
    found = fault(emulator, module, inputs) or "accepted"
    assert found.partition(":")[0] == ROWS[name].state, found


@pytest.mark.parametrize(
    "name", [name for name, row in ROWS.items() if row.remedy and name not in BEYOND_MENDING]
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
        rank = table.ACCEPTED.get(cls.name, {}).get(type_name)
        made = [] if rank is None else example(program, SHAPES[rank])
        made = made if isinstance(made, list) else [made]
        results += [value for value in made if table.verdict(value.owner) is table.TAKEN]
    assert len(results) > 10
    assert fault(emulator, program.module(results), program.inputs) is None


@pytest.mark.parametrize("type_name", TYPES)
def test_other_types_fail(emulator, type_name):
    taken = []
    for cls, example in EXAMPLES.items():
        if cls is qnn.Cast or type_name in table.ACCEPTED[cls.name]:
            continue
        program = Program(type_name)
        try:
            module = program.module(example(program, SHAPES[4]))
        except (Invalid, Decline):
            continue  # the op has no meaning in this type
        if fault(emulator, module, program.inputs) is None:
            taken.append(cls.name)
    assert not taken
