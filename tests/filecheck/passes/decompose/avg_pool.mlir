// RUN: tosa-lite-opt %s --decompose --check --split-input-file | filecheck %s

// CHECK-LABEL: @plain
// CHECK: tosa.avg_pool2d %arg0, {{.*}} {acc_type = f32, kernel = array<i64: 3, 3>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 2, 2>}
// CHECK-NEXT: return
func.func @plain(%x: tensor<1x6x6x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa_lite.avg_pool %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, ceil_mode = true} : (tensor<1x6x6x2xf32>) -> tensor<1x3x3x2xf32>
  return %0 : tensor<1x3x3x2xf32>
}

// -----

// CHECK-LABEL: @declared_pads_count_but_not_the_overhang
// CHECK: dense<-7>
// CHECK: tosa.pad %arg0, {{.*}} -> tensor<1x8x8x2x
// CHECK-NEXT: tosa.avg_pool2d {{.*}} pad = array<i64: 0, 1, 0, 1>
// CHECK-NEXT: return
func.func @declared_pads_count_but_not_the_overhang(%x: tensor<1x6x6x2x!quant.uniform<i8:f32, 0.5:-7>>) -> tensor<1x4x4x2x!quant.uniform<i8:f32, 0.5:-7>> {
  %0 = tosa_lite.avg_pool %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 1, 1>, ceil_mode = true, count_include_pad = true} : (tensor<1x6x6x2x!quant.uniform<i8:f32, 0.5:-7>>) -> tensor<1x4x4x2x!quant.uniform<i8:f32, 0.5:-7>>
  return %0 : tensor<1x4x4x2x!quant.uniform<i8:f32, 0.5:-7>>
}

// -----

// CHECK-LABEL: @dilated_f16
// CHECK: [1.000000e+00], [5.000000e-01], [5.000000e-01], [1.000000e+00]
// CHECK: tosa.cast %arg0 : (tensor<1x4x1xf16>) -> tensor<1x4x1xf32>
// CHECK: tosa.add
// CHECK-NEXT: tosa.mul
// CHECK-NEXT: tosa.cast
func.func @dilated_f16(%x: tensor<1x4x1xf16>) -> tensor<1x4x1xf16> {
  %0 = tosa_lite.avg_pool %x {kernel = array<i64: 2>, dilation = array<i64: 2>, pad = array<i64: 1, 1>} : (tensor<1x4x1xf16>) -> tensor<1x4x1xf16>
  return %0 : tensor<1x4x1xf16>
}

// -----

// CHECK-LABEL: @dilated_i8
// CHECK: tosa.cast %arg0 : (tensor<1x5x1xi8>) -> tensor<1x5x1xi32>
// CHECK: tosa.add
// CHECK-NEXT: tosa.mul
// CHECK-NEXT: tosa.cast
func.func @dilated_i8(%x: tensor<1x5x1xi8>) -> tensor<1x3x1xi8> {
  %0 = tosa_lite.avg_pool %x {kernel = array<i64: 2>, dilation = array<i64: 2>} : (tensor<1x5x1xi8>) -> tensor<1x3x1xi8>
  return %0 : tensor<1x3x1xi8>
}

// -----

// CHECK-LABEL: @i32_in_halves
// CHECK: tosa.arithmetic_right_shift %arg0
// CHECK: tosa.bitwise_and %arg0
// CHECK: tosa.intdiv
func.func @i32_in_halves(%x: tensor<1x5x1xi32>) -> tensor<1x4x1xi32> {
  %0 = tosa_lite.avg_pool %x {kernel = array<i64: 2>} : (tensor<1x5x1xi32>) -> tensor<1x4x1xi32>
  return %0 : tensor<1x4x1xi32>
}
