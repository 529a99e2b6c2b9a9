"""Our own xDSL context. xDSL's `tosa` dialect is another one, so nothing registers globally."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.ir import Dialect, Operation

from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.ir.usage import expect, expect_list, instance_of

_DIALECTS = {
    "tosa": ("tosa_lite.dialects.tosa", "TOSA"),
    "tosa_lite": ("tosa_lite.operators.dialect", "TOSA_LITE"),
    "onnx": ("tosa_lite.dialects.onnx", "ONNX"),
    "qnn": ("tosa_lite.dialects.qnn", "QNN"),
    "quant": ("tosa_lite.dialects.quant", "QUANT"),
}


def _loader(module: str, name: str) -> Callable[[], Dialect]:
    return lambda: getattr(import_module(module), name)


def register_dialects(context: Context) -> None:
    """Adds `tosa`, `tosa_lite`, `onnx`, `qnn` and `quant` to a context, to load on first use."""
    expect("context", context, Context, "an xDSL Context")
    if taken := _DIALECTS.keys() & context.registered_dialect_names:
        raise UsageError(f"the context has a dialect named '{min(taken)}' already")
    for dialect, place in _DIALECTS.items():
        context.register_dialect(dialect, _loader(*place))


class _Context(Context):
    def get_optional_op(
        self, name: str, *, dialect_stack: Sequence[str] = ()
    ) -> type[Operation] | None:
        if name.startswith("onnx."):  # an open set: any node may be carried
            return import_module("tosa_lite.dialects.onnx").op_class(name)
        if name.startswith("arith."):
            from tosa_lite.ir.arith_rules import MISSING_IN_XDSL

            if name in MISSING_IN_XDSL:
                return MISSING_IN_XDSL[name]
        return super().get_optional_op(name, dialect_stack=dialect_stack)


def new_context(dialects: Iterable[Dialect] = (), *, allow_unregistered: bool = False) -> Context:
    """A context with our dialects, the given ones, and all of xDSL's that have other names."""
    context = _Context(allow_unregistered)
    register_dialects(context)
    for dialect in expect_list("dialects", dialects, instance_of(Dialect), "an xDSL Dialect"):
        if dialect.name in context.registered_dialect_names:
            raise UsageError(f"the context has a dialect named '{dialect.name}' already")
        context.load_dialect(dialect)
    taken = set(context.registered_dialect_names)
    for name, load in get_all_dialects().items():
        if name not in taken:
            context.register_dialect(name, load)
    return context
