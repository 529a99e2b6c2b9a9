"""`--symbol-dce`, and the search for live symbols that the inliner shares."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation
from xdsl.passes import ModulePass

from tosa_lite.ir.strings import unescape
from tosa_lite.ir.verbatim import VerbatimAttr
from tosa_lite.ir.xdsl_internals import erase, ops_of, walk
from tosa_lite.rewriting import statistics

_SYMBOL_IN_TEXT = r'@(?:([\w$.]+)|"((?:[^"\\]|\\.)*)")'


@dataclass(frozen=True)
class SymbolDcePass(ModulePass):
    """Erases the private functions, and other private symbols, that nothing live refers to."""

    name = "symbol-dce"
    VERIFIES_ITS_CHANGES = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        erase_dead_symbols(op, is_discardable)


def is_discardable(op: Operation) -> bool:
    """Whether the op is a symbol that nothing outside the file can name."""
    visibility = _text(op, "sym_visibility")
    is_hidden = _text(op, "sym_name") is not None and visibility not in (None, "public")
    return is_hidden and all(result.first_use is None for result in op.results)


def erase_dead_symbols(
    module: ModuleOp,
    may_go: Callable[[Operation], bool],
    prepare: Callable[[Operation], None] = lambda op: None,
) -> None:
    """`prepare` may rewrite the inside of each live op, before its references are followed."""
    members = _members(module)
    tables: dict[Operation | None, dict[str | None, Operation]] = {}
    for member in members:
        tables.setdefault(member.parent_op(), {})[_text(member, "sym_name")] = member
    live: set[Operation] = set()
    waiting: list[Operation] = [module]
    while waiting:
        op = waiting.pop()
        if op in live:
            continue
        live.add(op)
        users: list[Operation] = [op]
        if isinstance(op, ModuleOp):
            waiting += [member for member in ops_of(op.body.block) if not may_go(member)]
            scopes = [op, op.parent_op()]
        else:
            prepare(op)
            users += walk(op)
            scopes = [op.parent_op()]
        for path in {path for user in users for path in _references(user)}:
            for scope in scopes:
                for name in path:  # @outer::@inner keeps both
                    if (scope := tables.get(scope, {}).get(name)) is None:
                        break
                    waiting.append(scope)
    for member in reversed(members):
        if member not in live:
            statistics.count("erased_symbol")
            erase(member)


def _members(module: ModuleOp) -> list[Operation]:
    """The ops of the module and of the modules in it, outer ones first."""
    members = ops_of(module.body.block)
    for member in members:  # grows
        if isinstance(member, ModuleOp):
            members += ops_of(member.body.block)
    return members


def _text(op: Operation, key: str) -> str | None:
    attribute = op.properties.get(key, op.attributes.get(key))
    return attribute.data if isinstance(attribute, StringAttr) else None


def _references(op: Operation) -> Iterator[tuple[str, ...]]:
    for attribute in (*op.properties.values(), *op.attributes.values()):
        yield from _references_in(attribute)


def _references_in(attribute: Attribute) -> Iterator[tuple[str, ...]]:
    if type(attribute) is SymbolRefAttr:
        yield tuple(name.data for name in (attribute.root_reference, *attribute.nested_references))
    elif type(attribute) is ArrayAttr:
        for entry in attribute.data:
            yield from _references_in(entry)
    elif type(attribute) is DictionaryAttr:
        for entry in attribute.data.values():
            yield from _references_in(entry)
    elif isinstance(attribute, VerbatimAttr):  # of an unknown dialect: any @name may be a use
        for bare, quoted in re.findall(_SYMBOL_IN_TEXT, attribute.data):
            yield (bare or unescape(quoted),)
