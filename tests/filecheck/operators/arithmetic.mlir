// RUN: tosa-lite-opt %s --decompose | filecheck %s
// RUN: tosa-lite-opt %s --target=tosa --check -o %t

// CHECK-LABEL: @divide
// CHECK: tosa.reciprocal
// CHECK: tosa.mul
// CHECK-NOT: tosa_lite
func.func @divide(%x: tensor<2x3xf32>, %z: tensor<3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.divide %x, %z : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @sqrt
// CHECK: tosa.rsqrt
// CHECK: tosa.reciprocal
// CHECK-NOT: tosa_lite
func.func @sqrt(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.sqrt %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @power
// CHECK: tosa.abs
// CHECK: tosa.pow
// CHECK: tosa.select
// CHECK-NOT: tosa_lite
func.func @power(%x: tensor<2x3xf32>, %z: tensor<3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.power %x, %z : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @round
// CHECK: tosa.clamp
// CHECK: tosa.cast
// CHECK: tosa.ceil
// CHECK: tosa.floor
// CHECK: tosa.select
// CHECK-NOT: tosa_lite
func.func @round(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.round %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @truncating_cast
// CHECK: tosa.ceil
// CHECK: tosa.floor
// CHECK: tosa.select
// CHECK: tosa.cast
// CHECK-NOT: tosa_lite
func.func @truncating_cast(%x: tensor<2x3xf32>) -> tensor<2x3xi32> {
  %y = tosa_lite.truncating_cast %x : (tensor<2x3xf32>) -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

// CHECK-LABEL: @remainder
// CHECK: tosa.intdiv
// CHECK: tosa.mul
// CHECK: tosa.sub
// CHECK-NOT: tosa_lite
func.func @remainder(%x: tensor<4xi32>, %z: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa_lite.remainder %x, %z {floored = true} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @narrow_product
// CHECK: tosa.cast
// CHECK: tosa.cast
// CHECK: tosa.mul
// CHECK: tosa.cast
// CHECK-NOT: tosa_lite
func.func @narrow_product(%x: tensor<4xi8>, %z: tensor<4xi8>) -> tensor<4xi8> {
  %y = tosa_lite.integer_binary %x, %z {function = MUL} : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @wrapping_sum
// CHECK: tosa.bitwise_or
// CHECK: tosa.add
// CHECK: tosa.bitwise_xor
// CHECK-NOT: tosa_lite
func.func @wrapping_sum(%x: tensor<4xi32>, %z: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa_lite.integer_binary %x, %z {function = ADD} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @mean
// CHECK: tosa.reduce_sum
// CHECK: tosa.reduce_sum
// CHECK: tosa.mul
// CHECK-NOT: tosa_lite
func.func @mean(%x: tensor<2x3x4xf32>) -> tensor<1x3x1xf32> {
  %y = tosa_lite.reduce %x {axes = array<i64: 0, 2>, reducer = MEAN} : (tensor<2x3x4xf32>) -> tensor<1x3x1xf32>
  return %y : tensor<1x3x1xf32>
}

// CHECK-LABEL: @maximum
// CHECK: tosa.reduce_max
// CHECK-NOT: tosa_lite
func.func @maximum(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %y = tosa_lite.reduce %x {axes = array<i64: 1>, reducer = MAX} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}
