// RUN: tosa-lite-opt %s --decompose --canonicalize | filecheck %s

// CHECK-LABEL: @euclidean
// CHECK: tosa.mul %{{.*}}, %{{.*}} -> tensor<1x6x8x3xf32>
// CHECK: tosa.avg_pool2d
// CHECK: tosa.rsqrt
// CHECK-NOT: tosa_lite
func.func @euclidean(%x: tensor<1x6x8x3xf32>) -> tensor<1x3x4x3xf32> {
  %y = tosa_lite.lp_pool %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>} : (tensor<1x6x8x3xf32>) -> tensor<1x3x4x3xf32>
  return %y : tensor<1x3x4x3xf32>
}

// The overhang of the last window counts as zeros.
// CHECK-LABEL: @overhang
// CHECK: tosa.abs
// CHECK: tosa.pad
// CHECK: tosa.avg_pool2d
// CHECK-NOT: tosa_lite
func.func @overhang(%x: tensor<1x5x2xf16>) -> tensor<1x3x2xf16> {
  %y = tosa_lite.lp_pool %x {kernel = array<i64: 2>, stride = array<i64: 2>, ceil_mode = true, p = 1 : i32} : (tensor<1x5x2xf16>) -> tensor<1x3x2xf16>
  return %y : tensor<1x3x2xf16>
}
