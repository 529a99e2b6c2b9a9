// RUN: %toy-opt %s --lower-toy --canonicalize --check --remarks --verify-diagnostics | filecheck %s

// CHECK-LABEL: @gentle
// CHECK: %[[SCALED:.*]] = tosa.mul %arg0
// CHECK-NEXT: tosa.maximum %arg0, %[[SCALED]]
func.func @gentle(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = toy.leaky_relu %x {slope = 0.25 : f32} : (tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// CHECK-LABEL: @steep
// CHECK-NEXT: toy.leaky_relu
func.func @steep(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-remark@+1 {{slope must be in (0, 1]}}
  %y = toy.leaky_relu %x {slope = 2.0 : f32} : (tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
