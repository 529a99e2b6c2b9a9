// RUN: tosa-lite-opt %s --target=tosa --check | filecheck %s

// CHECK-LABEL: @uneven_bins
// CHECK-NOT: tosa_lite
func.func @uneven_bins(%x: tensor<1x7x5x2xf32>) -> (tensor<1x3x2x2xf32>, tensor<1x3x2x2xf32>) {
  %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 3, 2>} : (tensor<1x7x5x2xf32>) -> tensor<1x3x2x2xf32>
  %1 = tosa_lite.adaptive_avg_pool2d %x {output_size = array<i64: 3, 2>} : (tensor<1x7x5x2xf32>) -> tensor<1x3x2x2xf32>
  return %0, %1 : tensor<1x3x2x2xf32>, tensor<1x3x2x2xf32>
}

// CHECK-LABEL: @rois
// CHECK-NOT: tosa_lite
// CHECK: tosa.gather
// CHECK-NOT: tosa_lite
func.func @rois(%x: tensor<2x6x6x2xf32>, %rois: tensor<3x5xf32>) -> tensor<3x2x2x2xf32> {
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<2x6x6x2xf32>, tensor<3x5xf32>) -> tensor<3x2x2x2xf32>
  return %0 : tensor<3x2x2x2xf32>
}
