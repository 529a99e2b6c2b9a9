"""Programs of one `arith` op on tensors of rank 1."""

from xdsl.dialects.arith import CMPF_COMPARISON_OPERATIONS, CMPI_COMPARISON_OPERATIONS

FLOAT_PREDICATES, INTEGER_PREDICATES = CMPF_COMPARISON_OPERATIONS, CMPI_COMPARISON_OPERATIONS


def arith_op(text, inputs, output):
    arguments = ", ".join(f"%x{n}: tensor<?x{element}>" for n, element in enumerate(inputs))
    result = f"tensor<?x{output}>"
    return f"func.func @main({arguments}) -> {result} {{\n%y = arith.{text}\nreturn %y : {result}}}"


def binary(name, element, output=None):
    return arith_op(f"{name} %x0, %x1 : tensor<?x{element}>", [element] * 2, output or element)


def cast(name, source, to):
    return arith_op(f"{name} %x0 : tensor<?x{source}> to tensor<?x{to}>", [source], to)
