func.func @main(%x: tensor<6xf32>, %shape: tensor<2xi64>) -> tensor<?x?xf32> {
  %a = "onnx.Bernoulli"(%x) : (tensor<6xf32>) -> tensor<6xf32>
  %y = "onnx.Reshape"(%a, %shape) : (tensor<6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
