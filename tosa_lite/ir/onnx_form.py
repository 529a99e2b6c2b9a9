"""Lets a pass change how a program reads in the IR, and not what is written of it as ONNX.

The earlier form is kept for one module, until anything else changes that module.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from tosa_lite.ir.nesting import values_defined_by
from tosa_lite.ir.xdsl_internals import operands_of, walk

_Outline = list[tuple[object, ...]]

_FORMS: WeakKeyDictionary[ModuleOp, tuple[_Outline, ModuleOp]] = WeakKeyDictionary()


def _outline(module: ModuleOp) -> _Outline:
    """Equal for equal programs. It holds no op, which would keep the module alive."""
    numbers: dict[SSAValue, int] = {}
    outline: _Outline = []
    for op in (module, *walk(module)):
        defined = values_defined_by(op)
        for value in defined:
            numbers[value] = len(numbers)
        operands = [numbers.get(value) for value in operands_of(op)]
        types = [value.type for value in defined]
        outline.append((type(op), operands, types, dict(op.properties), dict(op.attributes)))
    return outline


@contextmanager
def kept(module: ModuleOp) -> Iterator[None]:
    """The changes inside must keep the program's meaning."""
    form = module.clone()
    yield
    _FORMS[module] = _outline(module), form


def of(module: ModuleOp) -> ModuleOp:
    """The program to write: the module itself, unless an earlier form of it was kept."""
    outline, form = _FORMS.get(module, (None, module))
    return form if form is module or outline == _outline(module) else module


def is_left_by(step: ModulePass) -> bool:
    """Whether all that a pass does is inside `kept`, so that an ONNX file does not need it."""
    return bool(getattr(step, "LEAVES_THE_ONNX_FORM", False))
