// RUN: tosa-lite-opt %s --decompose --check | filecheck %s

// CHECK-LABEL: @linear
// CHECK: tosa.pad {{.*}} -> tensor<1x7x8x3xf32>
// CHECK: tosa.gather {{.*}} -> tensor<1x16x3xf32>
// CHECK: tosa.reduce_sum
// CHECK-NOT: tosa_lite
func.func @linear(%x: tensor<1x4x5x3xf32>, %grid: tensor<1x2x2x2xf32>) -> tensor<1x2x2x3xf32> {
  %y = tosa_lite.grid_sample %x, %grid : (tensor<1x4x5x3xf32>, tensor<1x2x2x2xf32>) -> tensor<1x2x2x3xf32>
  return %y : tensor<1x2x2x3xf32>
}

// CHECK-LABEL: @nearest_in_three_dimensions
// CHECK: tosa.abs
// CHECK: tosa.gather {{.*}} -> tensor<1x4x2xf32>
// CHECK-NOT: tosa_lite
func.func @nearest_in_three_dimensions(%x: tensor<1x3x4x5x2xf32>, %grid: tensor<1x1x2x2x3xf32>) -> tensor<1x1x2x2x2xf32> {
  %y = tosa_lite.grid_sample %x, %grid {align_corners = true, nearest = true, padding = REFLECTION} : (tensor<1x3x4x5x2xf32>, tensor<1x1x2x2x3xf32>) -> tensor<1x1x2x2x2xf32>
  return %y : tensor<1x1x2x2x2xf32>
}

// CHECK-LABEL: @affine_grid
// CHECK: tosa.matmul {{.*}} -> tensor<2x20x2xf32>
// CHECK-NOT: tosa_lite
func.func @affine_grid(%theta: tensor<2x2x3xf32>) -> tensor<2x4x5x2xf32> {
  %y = tosa_lite.affine_grid %theta {sizes = array<i64: 4, 5>} : (tensor<2x2x3xf32>) -> tensor<2x4x5x2xf32>
  return %y : tensor<2x4x5x2xf32>
}

// CHECK-LABEL: @deform_conv
// CHECK: tosa.gather {{.*}} -> tensor<1x256x4xf32>
// CHECK: tosa.matmul {{.*}} -> tensor<1x16x6xf32>
// CHECK-NOT: tosa_lite
func.func @deform_conv(%x: tensor<1x5x5x4xf32>, %w: tensor<6x2x2x4xf32>, %bias: tensor<6xf32>, %offsets: tensor<1x4x4x8xf32>) -> tensor<1x4x4x6xf32> {
  %y = tosa_lite.deform_conv %x, %w, %bias, %offsets {dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x5x5x4xf32>, tensor<6x2x2x4xf32>, tensor<6xf32>, tensor<1x4x4x8xf32>) -> tensor<1x4x4x6xf32>
  return %y : tensor<1x4x4x6xf32>
}
