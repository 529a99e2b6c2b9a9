module {
  func.func @Not(%arg0: tensor<1x2x4xi1>) -> tensor<1x2x4xi1> {
    %0 = qnn.ElementWiseNot %arg0 : (tensor<1x2x4xi1>) -> tensor<1x2x4xi1>
    return %0 : tensor<1x2x4xi1>
  }
  func.func @And(%arg0: tensor<1x2x4xi1>, %arg1: tensor<1x2x1xi1>) -> tensor<1x2x4xi1> {
    %0 = qnn.ElementWiseAnd %arg0, %arg1 : (tensor<1x2x4xi1>, tensor<1x2x1xi1>) -> tensor<1x2x4xi1>
    return %0 : tensor<1x2x4xi1>
  }
  func.func @Or(%arg0: tensor<1x2x4xi1>, %arg1: tensor<1x2x1xi1>) -> tensor<1x2x4xi1> {
    %0 = qnn.ElementWiseOr %arg0, %arg1 : (tensor<1x2x4xi1>, tensor<1x2x1xi1>) -> tensor<1x2x4xi1>
    return %0 : tensor<1x2x4xi1>
  }
  func.func @Xor(%arg0: tensor<1x2x4xi1>, %arg1: tensor<1x2x1xi1>) -> tensor<1x2x4xi1> {
    %0 = qnn.ElementWiseXor %arg0, %arg1 : (tensor<1x2x4xi1>, tensor<1x2x1xi1>) -> tensor<1x2x4xi1>
    return %0 : tensor<1x2x4xi1>
  }
}
