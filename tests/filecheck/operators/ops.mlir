// RUN: tosa-lite-opt %s --mlir-print-op-generic | tosa-lite-opt | filecheck %s

// CHECK-LABEL: @rois
// CHECK: tosa_lite.max_roi_pool %arg0, %arg1 {pooled_shape = array<i64: 7, 5>} : (tensor<2x9x9x3xi8>, tensor<?x5xf32>) -> tensor<?x7x5x3xi8>
// CHECK: {bin_edges = FLOAT32, pooled_shape = array<i64: 7, 5>, spatial_scale = 6.250000e-02 : f32, zero_point = -128 : i32}
func.func @rois(%x: tensor<2x9x9x3xi8>, %r: tensor<?x5xf32>) {
  %0 = tosa_lite.max_roi_pool %x, %r {pooled_shape = array<i64: 7, 5>} : (tensor<2x9x9x3xi8>, tensor<?x5xf32>) -> tensor<?x7x5x3xi8>
  %1 = tosa_lite.max_roi_pool %x, %r {pooled_shape = array<i64: 7, 5>, spatial_scale = 0.0625 : f32, bin_edges = FLOAT32, zero_point = -128 : i32} : (tensor<2x9x9x3xi8>, tensor<?x5xf32>) -> tensor<?x7x5x3xi8>
  return
}

// With ceil_mode, a fourth window would start in the end padding, so there are three.
// CHECK-LABEL: @pools
// CHECK: tosa_lite.max_pool %arg0 {ceil_mode = true, kernel = array<i64: 2>, pad = array<i64: 1, 1>, stride = array<i64: 2>} : (tensor<1x5x2xf16>) -> (tensor<1x3x2xf16>, tensor<1x3x2xi32>)
// CHECK: tosa_lite.avg_pool %arg0 {count_include_pad = true, dilation = array<i64: 3>, kernel = array<i64: 2>}
// CHECK: tosa_lite.adaptive_max_pool2d %arg1 {output_size = array<i64: 7, 2>} : (tensor<*xf32>) -> tensor<?x7x2x?xf32>
// CHECK: tosa_lite.adaptive_avg_pool2d %arg1 {output_size = array<i64: 1, 1>}
func.func @pools(%x: tensor<1x5x2xf16>, %any: tensor<*xf32>) {
  %0:2 = tosa_lite.max_pool %x {kernel = array<i64: 2>, stride = array<i64: 2>, pad = array<i64: 1, 1>, ceil_mode = true} : (tensor<1x5x2xf16>) -> (tensor<1x3x2xf16>, tensor<1x3x2xi32>)
  %1 = tosa_lite.avg_pool %x {kernel = array<i64: 2>, dilation = array<i64: 3>, count_include_pad = true} : (tensor<1x5x2xf16>) -> tensor<1x2x2xf16>
  %2 = tosa_lite.adaptive_max_pool2d %any {output_size = array<i64: 7, 2>} : (tensor<*xf32>) -> tensor<?x7x2x?xf32>
  %3 = tosa_lite.adaptive_avg_pool2d %any {output_size = array<i64: 1, 1>} : (tensor<*xf32>) -> tensor<*xf32>
  return
}

// CHECK-LABEL: @scatter
// CHECK: tosa_lite.scatter_elements %arg0, %arg1, %arg2 {axis = -1 : i32, reduction = MIN} :
// CHECK: tosa_lite.scatter_elements %arg0, %arg1, %arg0 :
func.func @scatter(%d: tensor<2x3xi32>, %i: tensor<2x3xi64>, %u: tensor<2x?xi32>) {
  %0 = tosa_lite.scatter_elements %d, %i, %u {axis = -1 : i32, reduction = MIN} : (tensor<2x3xi32>, tensor<2x3xi64>, tensor<2x?xi32>) -> tensor<2x3xi32>
  %1 = tosa_lite.scatter_elements %d, %i, %d : (tensor<2x3xi32>, tensor<2x3xi64>, tensor<2x3xi32>) -> tensor<2x3xi32>
  return
}
