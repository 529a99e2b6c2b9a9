import tosa_lite
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.targets.sources import Sources


def test_a_place_is_not_named_after_its_constant():
    module = tosa_lite.parse("""!t = tensor<2xf32>
    func.func @main(%x: !t) -> !t {
      %c = "tosa.const"() <{values = dense<1.0> : !t}> : () -> !t
      %y = tosa.add %x, %c : (!t, !t) -> !t
      return %y : !t
    }""")
    constant, add = (op for op in walk(module) if op.name.startswith("tosa."))
    constant.location = add.location  # as after a lowering
    assert Sources([constant, add]).about(add, "is slow").message == "'tosa.add' op is slow"
