"""A model's own functions, and the order of a graph's nodes."""

from __future__ import annotations

from collections.abc import Sequence

from onnx import FunctionProto, NodeProto

from tosa_lite.formats.onnx.protos import all_nodes, domain_of, names_read, text


def function_key(node: NodeProto) -> tuple[str, str, str]:
    return domain_of(node), node.op_type, node.overload


def key_of(function: FunctionProto) -> tuple[str, str, str]:
    return domain_of(function), function.name, function.overload


def body_for(call: NodeProto, function: FunctionProto) -> Sequence[NodeProto]:
    """The function's nodes with the call's attributes in them, and its absent inputs left out."""
    given = {a.name: a for a in (*function.attribute_proto, *call.attribute)}
    present = {formal for formal, actual in zip(function.input, call.input) if actual}
    absent = set(function.input) - present
    body = FunctionProto(node=function.node)
    for node in list(all_nodes(body.node)):
        for n, name in enumerate(node.input):
            if name in absent:
                node.input[n] = ""
        for n, attribute in reversed(list(enumerate(node.attribute))):
            if attribute.ref_attr_name in given:
                name = text(attribute.name)
                attribute.CopyFrom(given[attribute.ref_attr_name])
                attribute.name = name
            elif attribute.ref_attr_name:
                del node.attribute[n]
    return body.node


def in_order(nodes: Sequence[NodeProto]) -> list[int]:
    """Places, each after those that it reads from. Runtimes accept graphs that are not sorted.

    A cycle is left for the caller to meet, as a name that is read before it is made.
    """
    makers = {name: n for n, node in enumerate(nodes) for name in node.output}
    order, seen = [], set()
    pending = [(n, False) for n in reversed(range(len(nodes)))]
    while pending:
        n, is_ready = pending.pop()
        if is_ready:
            order.append(n)
        elif n not in seen:
            seen.add(n)
            pending.append((n, True))
            pending += [(makers[name], False) for name in names_read(nodes[n]) if name in makers]
    return order
