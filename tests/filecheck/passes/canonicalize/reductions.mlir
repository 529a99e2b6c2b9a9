// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// CHECK-LABEL: @unit_axis(
// CHECK-NEXT: return %arg0
func.func @unit_axis(%arg0: tensor<3x1xf32>) -> tensor<3x1xf32> {
  %0 = tosa.reduce_sum %arg0 {axis = 1 : i32} : (tensor<3x1xf32>) -> tensor<3x1xf32>
  %1 = tosa.reduce_max %0 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<3x1xf32>) -> tensor<3x1xf32>
  return %1 : tensor<3x1xf32>
}

// CHECK-LABEL: @argmax_of_one(
// CHECK-NEXT: dense<0> : tensor<3xi32>
// CHECK-NEXT: return
func.func @argmax_of_one(%arg0: tensor<3x1xf32>) -> tensor<3xi32> {
  %0 = tosa.argmax %arg0 {axis = 1 : i32} : (tensor<3x1xf32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}
