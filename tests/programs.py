def unary(name="exp", type_="tensor<4xf32>", attributes="", result=None):
    result = result or type_
    return (
        f"func.func @main(%x: {type_}) -> {result} {{\n"
        f"  %y = tosa.{name} %x {attributes} : ({type_}) -> {result}\n"
        f"  return %y : {result}\n"
        "}\n"
    )


GATHER = """
func.func @main(%v: tensor<1x5x2xf32>, %i: tensor<3xi32>) -> tensor<1x3x2xf32> {
  %s = tosa.const_shape {values = dense<[1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %i, %s : (tensor<3xi32>, !tosa.shape<2>) -> tensor<1x3xi32>
  %y = tosa.gather %v, %r : (tensor<1x5x2xf32>, tensor<1x3xi32>) -> tensor<1x3x2xf32>
  return %y : tensor<1x3x2xf32>
}
"""
