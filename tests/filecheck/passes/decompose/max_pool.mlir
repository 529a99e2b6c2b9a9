// RUN: tosa-lite-opt %s --decompose --check --split-input-file | filecheck %s

// The end padding is trimmed to what the last window uses.
// CHECK-LABEL: @plain
// CHECK-NEXT: tosa.max_pool2d %arg0 {kernel = array<i64: 3, 3>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 2, 2>}
// CHECK-NEXT: return
func.func @plain(%x: tensor<1x6x6x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 1, 1>} : (tensor<1x6x6x2xf32>) -> tensor<1x3x3x2xf32>
  return %0 : tensor<1x3x3x2xf32>
}

// -----

// CHECK-LABEL: @overhang_and_unused_indices
// CHECK-NEXT: tosa.max_pool2d %arg0 {kernel = array<i64: 3, 3>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 2, 2>}
// CHECK-NEXT: return
func.func @overhang_and_unused_indices(%x: tensor<1x6x6x2xi8>) -> tensor<1x3x3x2xi8> {
  %0, %1 = tosa_lite.max_pool %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, ceil_mode = true} : (tensor<1x6x6x2xi8>) -> (tensor<1x3x3x2xi8>, tensor<1x3x3x2xi32>)
  return %0 : tensor<1x3x3x2xi8>
}

// -----

// CHECK-LABEL: @stride_leaves_a_row
// CHECK: tosa.slice %arg0, {{.*}} -> tensor<1x5x5x2xf32>
// CHECK-NEXT: tosa.max_pool2d
func.func @stride_leaves_a_row(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

// CHECK-LABEL: @dilated
// CHECK: dense<0xFF800000>
// CHECK: tosa.pad %arg0, {{.*}} -> tensor<1x7x1xf32>
// CHECK-COUNT-2: tosa.slice {{.*}} -> tensor<1x5x1xf32>
// CHECK-NEXT: tosa.maximum
// CHECK-NEXT: return
func.func @dilated(%x: tensor<1x5x1xf32>) -> tensor<1x5x1xf32> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2>, dilation = array<i64: 2>, pad = array<i64: 1, 1>} : (tensor<1x5x1xf32>) -> tensor<1x5x1xf32>
  return %0 : tensor<1x5x1xf32>
}

// -----

// There is no `maximum` of i8.
// CHECK-LABEL: @dilated_i8
// CHECK-NOT: tosa.cast
// CHECK: tosa.concat
// CHECK: tosa.reduce_max
func.func @dilated_i8(%x: tensor<1x5x1xi8>) -> tensor<1x3x1xi8> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2>, dilation = array<i64: 2>} : (tensor<1x5x1xi8>) -> tensor<1x3x1xi8>
  return %0 : tensor<1x3x1xi8>
}

// -----

// CHECK-LABEL: @only_padding
// CHECK: dense<-3.40282347E+38>
// CHECK: tosa.pad
// CHECK: tosa.max_pool2d
// CHECK: tosa.select
func.func @only_padding(%x: tensor<1x2x1xf32>) -> tensor<1x3x1xf32> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2>, pad = array<i64: 2, 0>} : (tensor<1x2x1xf32>) -> tensor<1x3x1xf32>
  return %0 : tensor<1x3x1xf32>
}

// -----

// CHECK-LABEL: @three_axes
// CHECK: tosa.max_pool2d {{.*}} -> tensor<4x2x2x3xf16>
// CHECK: tosa.max_pool2d {{.*}} -> tensor<1x2x4x3xf16>
func.func @three_axes(%x: tensor<1x4x4x4x3xf16>) -> tensor<1x2x2x2x3xf16> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2, 2, 2>, stride = array<i64: 2, 2, 2>} : (tensor<1x4x4x4x3xf16>) -> tensor<1x2x2x2x3xf16>
  return %0 : tensor<1x2x2x2x3xf16>
}

// -----

// CHECK-LABEL: @indices
// CHECK: tosa.reduce_max {{.*}} (tensor<4x1x9x2xf32>)
// CHECK-NEXT: tosa.argmax
// CHECK-NEXT: tosa.maximum
func.func @indices(%x: tensor<1x6x6x2xf32>) -> (tensor<1x3x3x2xf32>, tensor<1x3x3x2xi32>) {
  %0, %1 = tosa_lite.max_pool %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 1, 0, 1, 0>} : (tensor<1x6x6x2xf32>) -> (tensor<1x3x3x2xf32>, tensor<1x3x3x2xi32>)
  return %0, %1 : tensor<1x3x3x2xf32>, tensor<1x3x3x2xi32>
}

// -----

// Pools of i16 need an extension of TOSA.
// CHECK-LABEL: @i16
// CHECK-NEXT: tosa.cast %arg0 : (tensor<1x4x4x1xi16>) -> tensor<1x4x4x1xf32>
// CHECK-NEXT: tosa.max_pool2d
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: return
func.func @i16(%x: tensor<1x4x4x1xi16>) -> tensor<1x3x3x1xi16> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2, 2>} : (tensor<1x4x4x1xi16>) -> tensor<1x3x3x1xi16>
  return %0 : tensor<1x3x3x1xi16>
}

// -----

// CHECK-LABEL: @dilated_i16
// CHECK: tosa.cast %arg0 : (tensor<1x5x1xi16>) -> tensor<1x5x1xi32>
// CHECK-NOT: tosa.max_pool2d
// CHECK: tosa.maximum
func.func @dilated_i16(%x: tensor<1x5x1xi16>) -> tensor<1x3x1xi16> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2>, dilation = array<i64: 2>} : (tensor<1x5x1xi16>) -> tensor<1x3x1xi16>
  return %0 : tensor<1x3x1xi16>
}

// -----

// Windows of 2, 4, 8 and 16 taps, and then two of 16 and one more tap.
// CHECK-LABEL: @long_kernel
// CHECK-COUNT-6: tosa.maximum
// CHECK-NEXT: return
func.func @long_kernel(%x: tensor<1x70x1xf32>) -> tensor<1x6x1xf32> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 33>, dilation = array<i64: 2>} : (tensor<1x70x1xf32>) -> tensor<1x6x1xf32>
  return %0 : tensor<1x6x1xf32>
}

// -----

// CHECK-LABEL: @unsigned
// CHECK: tosa.rescale {{.*}}input_unsigned = true
// CHECK-NEXT: tosa.max_pool2d {{.*}}xi8>
// CHECK-NEXT: tosa.rescale {{.*}}output_unsigned = true
func.func @unsigned(%x: tensor<1x4x4x1xui8>) -> tensor<1x3x3x1xui8> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2, 2>} : (tensor<1x4x4x1xui8>) -> tensor<1x3x3x1xui8>
  return %0 : tensor<1x3x3x1xui8>
}

// -----

// CHECK-LABEL: @one_tap
// CHECK-NEXT: tosa.identity %arg0
func.func @one_tap(%x: tensor<1x4x1xf32>) -> tensor<1x?x1xf32> {
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 1>} : (tensor<1x4x1xf32>) -> tensor<1x?x1xf32>
  return %0 : tensor<1x?x1xf32>
}
