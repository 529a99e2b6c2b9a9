"""Verifies a module in linear time, with a position for each error."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from xdsl.dialects import func
from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    FunctionType,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
    UnregisteredOp,
)
from xdsl.ir import Attribute, Operation, Region
from xdsl.traits import IsTerminator, NoTerminator

from tosa_lite.ir.diagnostics import Diagnostic, Invalid, VerifyError, about
from tosa_lite.ir.dominance import undominated_uses
from tosa_lite.ir.foreign_rules import FOREIGN_CHECKS
from tosa_lite.ir.limits import MAX_BLOCKS
from tosa_lite.ir.op import Op
from tosa_lite.ir.types import view_of
from tosa_lite.ir.xdsl_internals import blocks_of, operands_of, ops_of, successors_of

Symbols = dict[str, Operation]

VISIBILITIES = ("public", "private", "nested")


class SymbolUser(Op):
    """An op that refers to a symbol of its module."""

    def check_symbols(self, symbols: Symbols) -> None:
        raise NotImplementedError


class _Failure(Exception):
    def __init__(self, op: Operation, message: str) -> None:
        self.op, self.message = op, message


def verify(module: ModuleOp, explain: Callable[[Operation], str | None] | None = None) -> None:
    """Raises `VerifyError` with the first error of each function, as later ones may follow from it.

    `explain` may know a better message for an op that fails.
    """
    problems: list[Diagnostic] = []
    try:
        _check_module(module)
        symbols = symbols_of(module)
    except _Failure as failure:
        raise VerifyError(about(failure.op, failure.message)) from None
    for op in ops_of(module.body.block):
        try:
            _check_ops([op], symbols)
        except _Failure as failure:
            message = explain(failure.op) if explain else None
            problems.append(about(failure.op, message or failure.message))
    if problems:
        raise VerifyError(*problems)


def verify_changed(ops: Iterable[Operation]) -> None:
    """For a module that was valid before these ops were added or got operands of the same types.

    An operand that has become constant can show that its op never was valid.
    """
    for op in {id(op): op for op in ops}.values():
        if op.parent is not None and isinstance(op, Op):
            try:
                op.check()
            except Invalid as error:
                raise VerifyError(about(op, str(error))) from None


def verify_after(module: ModuleOp, passes: Iterable[object]) -> None:
    if not all(getattr(each, "VERIFIES_ITS_CHANGES", False) for each in passes):
        verify(module)


@cache
def is_elementwise_arith(kind: type[Operation]) -> bool:
    """Whether `arith_rules` knows the op. Importing that dialect would slow every start-up."""
    if not kind.name.startswith("arith."):
        return False
    from tosa_lite.ir import arith_rules

    return kind in arith_rules.SIGNATURES


def check_detached(op: Operation) -> None:
    """For a new op of another dialect, as far as it can be checked alone. Raises `Invalid`."""
    if type(op) not in (func.CallOp, func.ReturnOp):
        _check_foreign(op, {})


def symbols_of(module: ModuleOp) -> Symbols:
    symbols: Symbols = {}
    for op in ops_of(module.body.block):
        name = op.properties.get("sym_name")
        if isinstance(name, StringAttr) and symbols.setdefault(name.data, op) is not op:
            raise _Failure(op, f"redefines the symbol @{name.data}")
    return symbols


def _check_ops(ops: Sequence[Operation], symbols: Symbols) -> None:
    for op in ops:
        try:
            if isinstance(op, Op):
                op.check()
                if isinstance(op, SymbolUser):
                    op.check_symbols(symbols)
            else:
                _check_foreign(op, symbols)
        except Invalid as error:
            raise _Failure(op, str(error)) from None
        if op.regions:
            inner = symbols_of(op) if type(op) is ModuleOp else symbols
            for region in op.regions:
                _check_region(op, region, inner)


def _check_region(owner: Operation, region: Region, symbols: Symbols) -> None:
    blocks = blocks_of(region)
    if len(blocks) > MAX_BLOCKS:
        raise _Failure(owner, f"has {len(blocks)} blocks, above the limit of {MAX_BLOCKS}")
    for block in blocks:
        _check_ops(ops_of(block), symbols)
        last = block.last_op
        if not (last and last.has_trait(IsTerminator)) and not owner.has_trait(NoTerminator):
            raise _Failure(last or owner, "ends its block, which needs a terminator such as return")
    if len(blocks) > 1:  # within one block, the reader sees to it that definitions come first
        for op, index in undominated_uses(blocks):
            raise _Failure(op, f"operand #{index} does not dominate this use")


def _check_foreign(op: Operation, symbols: Symbols) -> None:
    kind = type(op)
    if kind is func.ReturnOp:
        _check_return(op)
    elif kind is func.CallOp:
        _check_call(op, symbols)
    elif kind is func.FuncOp:
        _check_function(op)
    elif kind is ModuleOp:
        _check_module(op)
    elif op.name in FOREIGN_CHECKS:
        FOREIGN_CHECKS[op.name](op)
    elif is_elementwise_arith(kind):
        from tosa_lite.ir import arith_rules

        arith_rules.check(op)
    elif not isinstance(op, UnregisteredOp):
        try:
            op.verify_()
        except Exception as error:  # other dialects' verifiers also assert and index freely
            reason = str(error).partition("\n")[0]
            raise Invalid(f"does not verify: {reason}") from None


def _check_plain(op: Operation, *, regions: int = 0, has_values: bool = True) -> None:
    if len(op.regions) != regions or successors_of(op):
        raise Invalid(f"expects {regions} regions and no successors")
    if not has_values and (op.results or operands_of(op)):
        raise Invalid("expects no operands and no results")


def _check_module(op: Operation) -> None:
    if len(op.regions) != 1 or len(blocks_of(op.regions[0])) != 1 or op.regions[0].block.args:
        raise _Failure(op, "expects one region of one block without arguments")
    has_values = op.results or operands_of(op)
    if has_values or not isinstance(op.properties.get("sym_name"), StringAttr | None):
        raise _Failure(op, "expects no operands, no results, and a string as its name")


def _check_function(op: Operation) -> None:
    _check_plain(op, regions=1, has_values=False)
    signature = op.properties.get("function_type")
    if not isinstance(op.properties.get("sym_name"), StringAttr):
        raise Invalid("requires attribute 'sym_name'")
    if not isinstance(signature, FunctionType):
        raise Invalid("requires attribute 'function_type'")
    visibility = op.properties.get("sym_visibility")
    if visibility is not None and getattr(visibility, "data", None) not in VISIBILITIES:
        raise Invalid("has a visibility other than public, private or nested")
    for name, types in (("arg_attrs", signature.inputs), ("res_attrs", signature.outputs)):
        each = op.properties.get(name)
        if each is not None and not (
            isinstance(each, ArrayAttr)
            and len(each) == len(types)
            and all(isinstance(entry, DictionaryAttr) for entry in each)
        ):
            raise Invalid(f"attribute '{name}' must be a list of {len(types)} dictionaries")
    entry = op.regions[0].first_block
    if entry is not None:
        _check_types("argument", entry.arg_types, signature.inputs.data, "its signature")


def _check_return(op: Operation) -> None:
    _check_plain(op)
    function = op.parent_op()
    if type(function) is not func.FuncOp or op.next_op is not None or op.results:
        raise Invalid("must be the last op in a block of a function, and has no results")
    types = [value.type for value in operands_of(op)]
    _check_types("operand", types, function.function_type.outputs.data, "the function's results")


def _check_call(op: Operation, symbols: Symbols) -> None:
    _check_plain(op)
    name = op.properties.get("callee")
    if not isinstance(name, SymbolRefAttr) or name.nested_references.data:
        raise Invalid("requires attribute 'callee' to name a function")
    callee = symbols.get(name.root_reference.data)
    signature = callee.properties.get("function_type") if type(callee) is func.FuncOp else None
    if not isinstance(signature, FunctionType):
        raise Invalid(f"calls {name}, which is not a function of this module")
    types = [value.type for value in operands_of(op)]
    _check_types("operand", types, signature.inputs.data, "the callee's signature")
    _check_types("result", op.result_types, signature.outputs.data, "the callee's signature")


def _check_types(what: str, got: Sequence[Attribute], want: Sequence[Attribute], by: str) -> None:
    if len(got) != len(want):
        raise Invalid(f"has {len(got)} {what}s, against {len(want)} in {by}")
    for index, (a, b) in enumerate(zip(got, want)):
        if a is not b and view_of(a) != view_of(b):
            raise Invalid(f"{what} #{index} is {view_of(a)}, against {view_of(b)} in {by}")
