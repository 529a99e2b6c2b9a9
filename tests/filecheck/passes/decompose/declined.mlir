// RUN: tosa-lite-opt %s --decompose --remarks --split-input-file --verify-diagnostics

// Sizes are worked out before anything is built, so none of these takes time or memory.

func.func @f(%x: tensor<1x?x6x2xf32>) -> tensor<1x?x4x2xf32> {
  // expected-remark @+1 {{needs a static shape}}
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2, 2>, dilation = array<i64: 2, 2>} : (tensor<1x?x6x2xf32>) -> tensor<1x?x4x2xf32>
  return %0 : tensor<1x?x4x2xf32>
}

// -----

func.func @f(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-remark @+1 {{needs a static shape}}
  %0 = tosa_lite.adaptive_avg_pool2d %x {output_size = array<i64: 2, 2>} : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @f(%x: tensor<1x?x6x2xf32>, %rois: tensor<?x5xf32>) -> tensor<?x2x2x2xf32> {
  // expected-remark @+1 {{needs a static shape}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x?x6x2xf32>, tensor<?x5xf32>) -> tensor<?x2x2x2xf32>
  return %0 : tensor<?x2x2x2xf32>
}

// -----

func.func @f(%data: tensor<3xf32>, %indices: tensor<?xi32>, %updates: tensor<?xf32>) -> tensor<3xf32> {
  // expected-remark @+1 {{needs a static shape}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xf32>, tensor<?xi32>, tensor<?xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>, %rois: tensor<0x5xf32>) -> tensor<0x2x2x2xf32> {
  // expected-remark @+1 {{TOSA has no empty tensors}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>, tensor<0x5xf32>) -> tensor<0x2x2x2xf32>
  return %0 : tensor<0x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x4x1xui32>) -> tensor<1x3x1xui32> {
  // expected-remark @+1 {{TOSA has no operators for ui32}}
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2>} : (tensor<1x4x1xui32>) -> tensor<1x3x1xui32>
  return %0 : tensor<1x3x1xui32>
}

// -----

func.func @f(%x: tensor<1x2000x2000x1xi16>) -> tensor<1x1x1x1xi16> {
  // expected-remark @+1 {{could overflow i32}}
  %0 = tosa_lite.adaptive_avg_pool2d %x {output_size = array<i64: 1, 1>} : (tensor<1x2000x2000x1xi16>) -> tensor<1x1x1x1xi16>
  return %0 : tensor<1x1x1x1xi16>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x1000000x1000000x2xf32> {
  %rois = "tosa.const"() <{values = dense<0.0> : tensor<1x5xf32>}> : () -> tensor<1x5xf32>
  // expected-remark @+1 {{a constant for its bins would take 4,000,000,000,000 bytes}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 1000000, 1000000>} : (tensor<1x6x6x2xf32>, tensor<1x5xf32>) -> tensor<1x1000000x1000000x2xf32>
  return %0 : tensor<1x1000000x1000000x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1000000000x2x2x2xf32> {
  %rois = "tosa.const"() <{values = dense<0.0> : tensor<1000000000x5xf32>}> : () -> tensor<1000000000x5xf32>
  // expected-remark @+1 {{over the budget}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>, tensor<1000000000x5xf32>) -> tensor<1000000000x2x2x2xf32>
  return %0 : tensor<1000000000x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>, %rois: tensor<1x5xf32>) -> tensor<1x1000000x1000000x2xf32> {
  // expected-remark @+1 {{over the budget}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 1000000, 1000000>} : (tensor<1x6x6x2xf32>, tensor<1x5xf32>) -> tensor<1x1000000x1000000x2xf32>
  return %0 : tensor<1x1000000x1000000x2xf32>
}

// -----

func.func @f(%x: tensor<1x1000x1000x64xf32>, %rois: tensor<1x5xf32>) -> tensor<1x2x2x64xf32> {
  // expected-remark @+1 {{its table of range maxima would take}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x1000x1000x64xf32>, tensor<1x5xf32>) -> tensor<1x2x2x64xf32>
  return %0 : tensor<1x2x2x64xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x1000000000x1000000000x2xf32> {
  // expected-remark @+1 {{over the budget}}
  %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 1000000000, 1000000000>} : (tensor<1x6x6x2xf32>) -> tensor<1x1000000000x1000000000x2xf32>
  return %0 : tensor<1x1000000000x1000000000x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x1000000006x6x2xf32> {
  // expected-remark @+1 {{its padded input would take}}
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 1, 1>, pad = array<i64: 0, 1000000000, 0, 0>} : (tensor<1x6x6x2xf32>) -> tensor<1x1000000006x6x2xf32>
  return %0 : tensor<1x1000000006x6x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x1000000006x6x2xf32> {
  // expected-remark @+1 {{over the budget}}
  %0 = tosa_lite.avg_pool %x {kernel = array<i64: 1, 1>, pad = array<i64: 0, 1000000000, 0, 0>} : (tensor<1x6x6x2xf32>) -> tensor<1x1000000006x6x2xf32>
  return %0 : tensor<1x1000000006x6x2xf32>
}

// -----

func.func @f(%x: tensor<1x10000x1xf32>) -> tensor<1x2x1xi32> {
  // expected-remark @+1 {{5,000 taps exceed the budget of 4,096; raise max-bins}}
  %0, %1 = tosa_lite.max_pool %x {kernel = array<i64: 5000>, dilation = array<i64: 2>} : (tensor<1x10000x1xf32>) -> (tensor<1x2x1xf32>, tensor<1x2x1xi32>)
  return %1 : tensor<1x2x1xi32>
}

// -----

func.func @f(%data: tensor<200000000xf32>, %indices: tensor<200000000xi32>, %updates: tensor<200000000xf32>) -> tensor<200000000xf32> {
  // expected-remark @+1 {{max-bytes=2400000000 allows it}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {reduction = MAX} : (tensor<200000000xf32>, tensor<200000000xi32>, tensor<200000000xf32>) -> tensor<200000000xf32>
  return %0 : tensor<200000000xf32>
}

// -----

func.func @f(%data: tensor<3xf32>, %updates: tensor<1000000000xf32>) -> tensor<3xf32> {
  %indices = "tosa.const"() <{values = dense<1> : tensor<1000000000xi32>}> : () -> tensor<1000000000xi32>
  // expected-remark @+1 {{a constant for its indices}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xf32>, tensor<1000000000xi32>, tensor<1000000000xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @f(%data: tensor<3xf32>, %updates: tensor<5000xf32>) -> tensor<3xf32> {
  %indices = "tosa.const"() <{values = dense<1> : tensor<5000xi32>}> : () -> tensor<5000xi32>
  // expected-remark @+1 {{5,000 repeats of one index exceed}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {reduction = ADD} : (tensor<3xf32>, tensor<5000xi32>, tensor<5000xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
