// RUN: tosa-lite-opt %s --decompose --canonicalize --check | filecheck %s

// CHECK-LABEL: @constant_rois
// CHECK-NOT: tosa.floor
// CHECK: tosa.gather {{.*}} -> tensor<1x64x3xf32>
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: tosa.mul
// CHECK-NEXT: tosa.reduce_sum
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: return
func.func @constant_rois(%x: tensor<1x6x8x3xf32>) -> tensor<1x2x2x3xf32> {
  %rois = "tosa.const"() <{values = dense<[[0.5, 1.0, 6.25, 4.5]]> : tensor<1x4xf32>}> : () -> tensor<1x4xf32>
  %images = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y = tosa_lite.roi_align %x, %rois, %images {pooled_shape = array<i64: 2, 2>, sampling_ratio = 2 : i32} : (tensor<1x6x8x3xf32>, tensor<1x4xf32>, tensor<1xi32>) -> tensor<1x2x2x3xf32>
  return %y : tensor<1x2x2x3xf32>
}

// CHECK-LABEL: @maximum
// CHECK: tosa.floor
// CHECK: tosa.gather
// CHECK: tosa.reduce_max
// CHECK-NOT: tosa_lite
func.func @maximum(%x: tensor<2x6x8x3xf32>, %rois: tensor<4x4xf32>, %images: tensor<4xi32>) -> tensor<4x2x2x3xf32> {
  %y = tosa_lite.roi_align %x, %rois, %images {pooled_shape = array<i64: 2, 2>, sampling_ratio = 1 : i32, takes_maximum = true} : (tensor<2x6x8x3xf32>, tensor<4x4xf32>, tensor<4xi32>) -> tensor<4x2x2x3xf32>
  return %y : tensor<4x2x2x3xf32>
}

// CHECK-LABEL: @samples_by_size
// CHECK-NOT: tosa.gather
// CHECK-COUNT-2: tosa.matmul
// CHECK-NOT: tosa_lite
func.func @samples_by_size(%x: tensor<1x6x8x3xf32>, %rois: tensor<4x4xf32>, %images: tensor<4xi32>) -> tensor<4x2x2x3xf32> {
  %y = tosa_lite.roi_align %x, %rois, %images {pooled_shape = array<i64: 2, 2>, half_pixel = false} : (tensor<1x6x8x3xf32>, tensor<4x4xf32>, tensor<4xi32>) -> tensor<4x2x2x3xf32>
  return %y : tensor<4x2x2x3xf32>
}
