// RUN: tosa-lite-opt %s --canonicalize --check --split-input-file | filecheck %s
// RUN: tosa-lite-opt %s --canonicalize="roi-strategy=gather" --check --split-input-file | filecheck %s --check-prefix=GATHER

// CHECK-LABEL: @uneven
// CHECK-COUNT-2: tosa.reduce_max {{.*}} {axis = 1 : i32}
// CHECK: tosa.concat
// CHECK-COUNT-3: tosa.reduce_max {{.*}} {axis = 2 : i32}
// CHECK-NEXT: tosa.concat
// CHECK-NEXT: return
// GATHER-LABEL: @uneven
// GATHER: tosa.gather
func.func @uneven(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x3x2xf32> {
  %rois = "tosa.const"() <{values = dense<[[0.0, 2.0, 0.0, 10.0, 8.0]]> : tensor<1x5xf32>}> : () -> tensor<1x5xf32>
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 3>, spatial_scale = 0.5 : f32} : (tensor<1x6x6x2xf32>, tensor<1x5xf32>) -> tensor<1x2x3x2xf32>
  return %0 : tensor<1x2x3x2xf32>
}

// -----

// CHECK-LABEL: @uniform_and_repeated
// CHECK: tosa.slice %arg0
// CHECK-NEXT: %[[POOLED:.*]] = tosa.max_pool2d {{.*}}kernel = array<i64: 2, 2>
// CHECK-NEXT: tosa.concat %[[POOLED]], %[[POOLED]]
func.func @uniform_and_repeated(%x: tensor<2x6x6x2xf16>) -> tensor<2x2x2x2xf16> {
  %rois = "tosa.const"() <{values = dense<[[1.0, 1.0, 1.0, 4.0, 4.0], [1.9, 1.0, 1.0, 4.0, 4.0]]> : tensor<2x5xf32>}> : () -> tensor<2x5xf32>
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<2x6x6x2xf16>, tensor<2x5xf32>) -> tensor<2x2x2x2xf16>
  return %0 : tensor<2x2x2x2xf16>
}

// -----

// CHECK-LABEL: @off_the_image
// CHECK-NEXT: dense<-128> : tensor<1x2x2x2xi8>
// CHECK-NEXT: return
// GATHER-LABEL: @off_the_image
// GATHER-NEXT: dense<-128> : tensor<1x2x2x2xi8>
func.func @off_the_image(%x: tensor<1x6x6x2xi8>) -> tensor<1x2x2x2xi8> {
  %rois = "tosa.const"() <{values = dense<[[0.0, 7.0, 7.0, 9.0, 9.0]]> : tensor<1x5xf32>}> : () -> tensor<1x5xf32>
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>, zero_point = -128 : i32} : (tensor<1x6x6x2xi8>, tensor<1x5xf32>) -> tensor<1x2x2x2xi8>
  return %0 : tensor<1x2x2x2xi8>
}

// -----

// Overlapping bins on a small map: a table, here with a level for every length.
// CHECK-LABEL: @many_bins
// CHECK: tosa.maximum
// CHECK: tosa.gather
// CHECK-NOT: tosa.reduce_max
func.func @many_bins(%x: tensor<1x6x6x2xf32>) -> tensor<2x14x14x2xf32> {
  %rois = "tosa.const"() <{values = dense<[[0.0, 0.0, 0.0, 5.0, 5.0], [0.0, -1.0, 1.0, 4.0, 7.0]]> : tensor<2x5xf32>}> : () -> tensor<2x5xf32>
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 14, 14>, bin_edges = FLOAT32} : (tensor<1x6x6x2xf32>, tensor<2x5xf32>) -> tensor<2x14x14x2xf32>
  return %0 : tensor<2x14x14x2xf32>
}

// -----

// Small ROIs on a large map: their pixels are gathered.
// CHECK-LABEL: @far_apart
// CHECK: tosa.gather
// CHECK: tosa.reduce_max
// CHECK: tosa.gather
func.func @far_apart(%x: tensor<1x64x64x2xf32>) -> tensor<2x7x7x2xf32> {
  %rois = "tosa.const"() <{values = dense<[[0.0, 0.0, 0.0, 9.0, 9.0], [0.0, 50.0, 52.0, 63.0, 63.0]]> : tensor<2x5xf32>}> : () -> tensor<2x5xf32>
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 7, 7>} : (tensor<1x64x64x2xf32>, tensor<2x5xf32>) -> tensor<2x7x7x2xf32>
  return %0 : tensor<2x7x7x2xf32>
}

// -----

// CHECK-LABEL: @off_the_image_with_a_dynamic_result
// CHECK-NOT: tosa_lite
// CHECK: tosa.identity {{.*}} -> tensor<?x2x2x1xf32>
func.func @off_the_image_with_a_dynamic_result(%x: tensor<1x4x4x1xf32>) -> tensor<?x2x2x1xf32> {
  %rois = "tosa.const"() <{values = dense<[[0.0, 9.0, 9.0, 12.0, 12.0]]> : tensor<1x5xf32>}> : () -> tensor<1x5xf32>
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x4x4x1xf32>, tensor<1x5xf32>) -> tensor<?x2x2x1xf32>
  return %0 : tensor<?x2x2x1xf32>
}
