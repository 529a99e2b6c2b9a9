// RUN: tosa-lite-opt %s --decompose --check --split-input-file | filecheck %s

// Sizes 1 and 3 on each axis make (6 + 4) * (6 + 4) rows, and one more is for empty bins.
// CHECK-LABEL: @exact_edges
// CHECK: %[[TABLE:.*]] = tosa.concat {{.*}} -> tensor<1x101x2xf32>
// CHECK: tosa.floor
// CHECK: tosa.intdiv
// CHECK-COUNT-4: tosa.gather %[[TABLE]], {{.*}} -> tensor<1x12x2xf32>
// CHECK-COUNT-3: tosa.maximum
func.func @exact_edges(%x: tensor<1x6x6x2xf32>, %rois: tensor<3x5xf32>) -> tensor<3x2x2x2xf32> {
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>, spatial_scale = 0.25 : f32} : (tensor<1x6x6x2xf32>, tensor<3x5xf32>) -> tensor<3x2x2x2xf32>
  return %0 : tensor<3x2x2x2xf32>
}

// -----

// CHECK-LABEL: @float32_edges_i8
// CHECK: tensor<1x514x14xi32>
// CHECK-COUNT-2: tosa.max_pool2d
// CHECK: tosa.gather {{.*}} -> tensor<1x588x2xi8>
// CHECK: tosa.reduce_max
func.func @float32_edges_i8(%x: tensor<2x6x6x2xi8>, %rois: tensor<3x5xf32>) -> tensor<3x7x7x2xi8> {
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 7, 7>, bin_edges = FLOAT32, zero_point = -5 : i32} : (tensor<2x6x6x2xi8>, tensor<3x5xf32>) -> tensor<3x7x7x2xi8>
  return %0 : tensor<3x7x7x2xi8>
}

// -----

// CHECK-LABEL: @dynamic_count_and_batch
// CHECK-NOT: tosa_lite
// CHECK: tosa.gather {{.*}} : (tensor<1x?x2xf32>, tensor<1x?xi32>) -> tensor<1x?x2xf32>
// CHECK-NOT: tosa_lite
// CHECK: return
func.func @dynamic_count_and_batch(%x: tensor<?x4x4x2xf32>, %rois: tensor<?x5xf32>) -> tensor<?x2x2x2xf32> {
  %y = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<?x4x4x2xf32>, tensor<?x5xf32>) -> tensor<?x2x2x2xf32>
  return %y : tensor<?x2x2x2xf32>
}
