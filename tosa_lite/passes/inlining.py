"""Puts the bodies of functions in the place of their calls."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.ir.diagnostics import VerifyError, about, report
from tosa_lite.ir.limits import MAX_INLINED_OPS
from tosa_lite.ir.locations import location_at, origin_of
from tosa_lite.ir.verifier import symbols_of
from tosa_lite.ir.xdsl_internals import erase, insert, operands_of, ops_of, replace_uses, walk
from tosa_lite.passes.symbol_dce import erase_dead_symbols, is_discardable
from tosa_lite.rewriting import statistics

_MAX_CALL_STACK_TEXT = 1024  # characters of a call's location that its copies still repeat


def inline_calls(module: ModuleOp) -> None:
    """Works from the callers down, so that nothing is copied into a function that then goes."""
    erase_dead_symbols(module, _is_private_definition, prepare=_Inliner(module).expand)


def erase_uncalled_functions(module: ModuleOp) -> None:
    erase_dead_symbols(module, _is_private_definition)


def _is_private_definition(op: Operation) -> bool:
    return isinstance(op, FuncOp) and not op.is_declaration and is_discardable(op)


def _calls_in(op: Operation) -> list[CallOp]:
    return [inner for inner in walk(op) if type(inner) is CallOp]


def _is_marked_no_inline(op: Operation) -> bool:
    return "no_inline" in op.attributes or "no_inline" in op.properties


class _Inliner:
    def __init__(self, module: ModuleOp) -> None:
        self._callees: dict[CallOp, FuncOp] = {}
        for scope in (module, *walk(module)):
            if isinstance(scope, ModuleOp):
                symbols: dict[str, Any] = symbols_of(scope)
                members = (op for op in ops_of(scope.body.block) if not isinstance(op, ModuleOp))
                for call in (call for member in members for call in _calls_in(member)):
                    if (callee := symbols.get(call.callee.root_reference.data)) is not None:
                        self._callees[call] = callee
        self._recursive: set[FuncOp] = set()
        self._sizes: dict[FuncOp, int] = {}  # in ops, once its own calls are inlined
        for function in self._callees_first():
            self._sizes[function] = len(walk(function)) + self._growth(function)
        self._ops_left = MAX_INLINED_OPS

    def _growth(self, caller: Operation) -> int:
        inlined = (call for call in _calls_in(caller) if self._obstacle(call) is None)
        return sum(self._sizes[self._callees[call]] for call in inlined)

    def _callees_first(self) -> list[FuncOp]:
        """The functions that are called, less those that it finds to be recursive."""
        graph = {
            function: {self._callees[call] for call in _calls_in(function) if call in self._callees}
            for function in self._callees.values()
        }
        while True:
            rest = {f: graph[f] - self._recursive for f in graph if f not in self._recursive}
            try:
                return list(TopologicalSorter(rest).static_order())
            except CycleError as error:
                self._recursive.update(error.args[1])

    def _obstacle(self, call: CallOp) -> str | None:
        callee = self._callees.get(call)
        if callee is None or callee.is_declaration:
            return "its callee has no body"
        if _is_marked_no_inline(call) or _is_marked_no_inline(callee):
            return "it, or its callee, is marked no_inline"
        if callee in self._recursive:
            return "its callee is recursive"
        if len(callee.body.blocks) > 1:
            return "its callee has several blocks"
        return None

    def expand(self, caller: Operation) -> None:
        self._ops_left -= self._growth(caller)
        if self._ops_left < 0:
            raise VerifyError(about(caller, f"would grow by over {MAX_INLINED_OPS} inlined ops"))
        waiting = _calls_in(caller)
        while waiting:
            waiting += self._inline(waiting.pop())

    def _inline(self, call: CallOp) -> list[CallOp]:
        """Returns the calls among the copies."""
        if (obstacle := self._obstacle(call)) is not None:
            report(about(call, f"was left: {obstacle}", "remark", on_request=True))
            return []
        assert call.parent is not None
        body = self._callees[call].body.block
        values: dict[SSAValue, SSAValue] = dict(zip(body.args, operands_of(call)))
        *ops, terminator = ops_of(body)
        calls = []
        for op in ops:
            copy = op.clone(values)
            insert(call.parent, copy, before=call)
            for old, new in zip((op, *walk(op)), (copy, *walk(copy))):
                new.location = _called_from(old.location, call.location)
                if type(old) is CallOp and type(new) is CallOp and old in self._callees:
                    self._callees[new] = self._callees[old]
                    calls.append(new)
        for result, returned in zip(call.results, operands_of(terminator)):
            replace_uses(result, values[returned])
        erase(call)
        statistics.count("inlined_call")
        return calls


def _called_from(location: Any, call_location: Any) -> Any:
    """MLIR's `callsite(... at ...)`. Errors still point into the callee's text."""
    origin = origin_of(location)
    inner, outer = (str(each)[len("loc(") : -len(")")] for each in (location, call_location))
    if origin is None or len(outer) > _MAX_CALL_STACK_TEXT:
        return location
    return location_at(origin._replace(written=f"callsite({inner} at {outer})"))
