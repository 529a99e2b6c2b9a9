// RUN: tosa-lite-opt %s --decompose | filecheck %s
// RUN: tosa-lite-opt %s --target=tosa --check -o %t

// CHECK-LABEL: @leaky_relu
// CHECK: tosa.mul
// CHECK: tosa.maximum
// CHECK-NOT: tosa_lite
func.func @leaky_relu(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.leaky_relu %x {alpha = 0.25 : f32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @steep_leaky_relu
// CHECK: tosa.greater
// CHECK: tosa.mul
// CHECK: tosa.select
// CHECK-NOT: tosa_lite
func.func @steep_leaky_relu(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.leaky_relu %x {alpha = 2.0 : f32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @prelu
// CHECK: tosa.greater
// CHECK: tosa.mul
// CHECK: tosa.select
// CHECK-NOT: tosa_lite
func.func @prelu(%x: tensor<2x3xf32>, %z: tensor<3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.prelu %x, %z : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @hard_sigmoid
// CHECK: tosa.mul
// CHECK: tosa.add
// CHECK: tosa.clamp
// CHECK-NOT: tosa_lite
func.func @hard_sigmoid(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.hard_sigmoid %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @hard_swish_in_f16
// CHECK: tosa.cast
// CHECK: tosa.mul
// CHECK: tosa.add
// CHECK: tosa.clamp
// CHECK: tosa.mul
// CHECK: tosa.cast
// CHECK-NOT: tosa_lite
func.func @hard_swish_in_f16(%x: tensor<2x3xf16>) -> tensor<2x3xf16> {
  %y = tosa_lite.hard_swish %x : (tensor<2x3xf16>) -> tensor<2x3xf16>
  return %y : tensor<2x3xf16>
}

// CHECK-LABEL: @gelu
// CHECK: tosa.mul
// CHECK: tosa.erf
// CHECK: tosa.mul
// CHECK-NOT: tosa_lite
func.func @gelu(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.gelu %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @gelu_by_tanh
// CHECK: tosa.mul
// CHECK: tosa.tanh
// CHECK: tosa.mul
// CHECK-NOT: tosa_lite
func.func @gelu_by_tanh(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.gelu %x {by_tanh = true} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @softplus
// CHECK: tosa.abs
// CHECK: tosa.exp
// CHECK: tosa.log
// CHECK-NOT: tosa_lite
func.func @softplus(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.softplus %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @softmax
// CHECK: tosa.reduce_max
// CHECK: tosa.sub
// CHECK: tosa.exp
// CHECK: tosa.reduce_sum
// CHECK: tosa.reciprocal
// CHECK: tosa.mul
// CHECK-NOT: tosa_lite
func.func @softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.softmax %x {axes = array<i64: 1>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @log_softmax
// CHECK: tosa.reduce_max
// CHECK: tosa.reduce_max
// CHECK: tosa.sub
// CHECK: tosa.exp
// CHECK: tosa.reduce_sum
// CHECK: tosa.reduce_sum
// CHECK: tosa.log
// CHECK: tosa.sub
// CHECK-NOT: tosa_lite
func.func @log_softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.log_softmax %x {axes = array<i64: 0, 1>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
