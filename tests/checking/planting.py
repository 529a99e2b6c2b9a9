"""Checks one program as if passes had made it of another."""

import tosa_lite
from tools.suites.planted_faults import Become
from tosa_lite.formats.onnx import from_model

PIPELINES = ["", "target=tosa", "target=qnn-htp"]


def module_of(program):
    return tosa_lite.parse(program) if isinstance(program, str) else from_model(program)


def check_as(right, other, pipeline="", check=True, **options):
    passes = [Become(module_of(other), pipeline)]
    return tosa_lite.optimize(module_of(right), passes, check=check, **options)


def messages(diagnostics, severity):
    return [each.message for each in diagnostics if each.severity == severity]
