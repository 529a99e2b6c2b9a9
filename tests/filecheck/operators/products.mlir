// RUN: tosa-lite-opt %s --decompose | filecheck %s
// RUN: tosa-lite-opt %s --target=tosa --check -o %t

// CHECK-LABEL: @matmul_with_bias
// CHECK: tosa.transpose
// CHECK: tosa.matmul {{.*}} -> tensor<1x6x5xf32>
// CHECK: tosa.add
// CHECK-NOT: tosa_lite
func.func @matmul_with_bias(%x: tensor<2x3x4xf32>, %w: tensor<5x4xf32>, %bias: tensor<5xf32>) -> tensor<2x3x5xf32> {
  %y = tosa_lite.matmul %x, %w, %bias {transpose_right = true} : (tensor<2x3x4xf32>, tensor<5x4xf32>, tensor<5xf32>) -> tensor<2x3x5xf32>
  return %y : tensor<2x3x5xf32>
}

// CHECK-LABEL: @grouped_conv1d
// CHECK: tosa.conv2d
// CHECK: tosa.conv2d
// CHECK: tosa.concat
// CHECK-NOT: tosa_lite
func.func @grouped_conv1d(%x: tensor<1x6x4xf32>, %w: tensor<6x3x2xf32>) -> tensor<1x3x6xf32> {
  %y = tosa_lite.conv %x, %w {dilation = array<i64: 1>, groups = 2 : i32, pad = array<i64: 1, 1>, stride = array<i64: 2>} : (tensor<1x6x4xf32>, tensor<6x3x2xf32>) -> tensor<1x3x6xf32>
  return %y : tensor<1x3x6xf32>
}

// CHECK-LABEL: @depthwise_conv
// CHECK: tosa.slice
// CHECK: tosa.depthwise_conv2d
// CHECK-NOT: tosa_lite
func.func @depthwise_conv(%x: tensor<1x5x5x4xf32>, %w: tensor<4x3x3x1xf32>, %bias: tensor<4xf32>) -> tensor<1x2x3x4xf32> {
  %y = tosa_lite.conv %x, %w, %bias {dilation = array<i64: 1, 1>, groups = 4 : i32, pad = array<i64: -1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x5x5x4xf32>, tensor<4x3x3x1xf32>, tensor<4xf32>) -> tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @conv_transpose
// CHECK: tosa.transpose_conv2d
// CHECK-NOT: tosa_lite
func.func @conv_transpose(%x: tensor<1x3x3x2xf32>, %w: tensor<4x2x2x2xf32>) -> tensor<1x6x6x4xf32> {
  %y = tosa_lite.conv_transpose %x, %w {dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x3x3x2xf32>, tensor<4x2x2x2xf32>) -> tensor<1x6x6x4xf32>
  return %y : tensor<1x6x6x4xf32>
}

// CHECK-LABEL: @dilated_conv_transpose
// CHECK: tosa.reverse
// CHECK: tosa.pad
// CHECK: tosa.conv2d
// CHECK-NOT: tosa_lite
func.func @dilated_conv_transpose(%x: tensor<1x3x3x2xf32>, %w: tensor<4x2x2x2xf32>) -> tensor<1x7x7x4xf32> {
  %y = tosa_lite.conv_transpose %x, %w {dilation = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x3x3x2xf32>, tensor<4x2x2x2xf32>) -> tensor<1x7x7x4xf32>
  return %y : tensor<1x7x7x4xf32>
}
