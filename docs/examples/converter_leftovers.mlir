// What a converter may leave behind: i64, an arith.constant, and a type that is not yet inferred.
func.func @main(%ids: tensor<4xi64>) -> tensor<?xi64> {
  %offset = arith.constant dense<2> : tensor<1xi64>
  %sum = tosa.add %ids, %offset : (tensor<4xi64>, tensor<1xi64>) -> tensor<?xi64>
  return %sum : tensor<?xi64>
}
