// RUN: tosa-lite-opt %s --canonicalize="roi-strategy=slice max-bins=7 max-bytes=200" --remarks --split-input-file --verify-diagnostics
// RUN: tosa-lite-opt %s --decompose="roi-strategy=slice max-bins=8 max-bytes=9000" --split-input-file --check | filecheck %s

// CHECK-COUNT-3: func.func

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<2x2x2x2xf32> {
  %rois = "tosa.const"() <{values = dense<1.0e-01> : tensor<2x5xf32>}> : () -> tensor<2x5xf32>
  // expected-remark @+1 {{its 8 bins exceed max-bins=7}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>, tensor<2x5xf32>) -> tensor<2x2x2x2xf32>
  return %0 : tensor<2x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>, %rois: tensor<1x5xf32>) -> tensor<1x2x2x2xf32> {
  // expected-remark @+1 {{its ROIs are not constant}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>, tensor<1x5xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x5x5x2xf32> {
  // expected-remark @+1 {{over the budget of 12; max-bytes=320 allows it}}
  %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 5, 5>} : (tensor<1x6x6x2xf32>) -> tensor<1x5x5x2xf32>
  return %0 : tensor<1x5x5x2xf32>
}
