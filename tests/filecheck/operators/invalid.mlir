// RUN: tosa-lite-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<1x6x6x2xf32>, %rois: tensor<1x4xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{must be f32 of shape [R, 5]}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>, tensor<1x4xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>, %rois: tensor<1x5xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{pooled_shape values must be at least 1}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 0, 2>} : (tensor<1x6x6x2xf32>, tensor<1x5xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>, %rois: tensor<1x5xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{spatial_scale must be positive and finite}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>, spatial_scale = 0.0 : f32} : (tensor<1x6x6x2xf32>, tensor<1x5xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xi8>, %rois: tensor<1x5xf32>) -> tensor<1x2x2x2xi8> {
  // expected-error @+1 {{zero_point 128 does not fit i8}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>, zero_point = 128 : i32} : (tensor<1x6x6x2xi8>, tensor<1x5xf32>) -> tensor<1x2x2x2xi8>
  return %0 : tensor<1x2x2x2xi8>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  %rois = "tosa.const"() <{values = dense<[[1.0, 0.0, 0.0, 1.0, 1.0]]> : tensor<1x5xf32>}> : () -> tensor<1x5xf32>
  // expected-error @+1 {{batch index is outside [0, 0]}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>, tensor<1x5xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  %rois = "tosa.const"() <{values = dense<[[0.0, 0x7FC00000, 0.0, 1.0, 1.0]]> : tensor<1x5xf32>}> : () -> tensor<1x5xf32>
  // expected-error @+1 {{not finite}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>, tensor<1x5xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  %rois = "tosa.const"() <{values = dense<[[0.0, 0.0, 0.0, 3.0e9, 1.0]]> : tensor<1x5xf32>}> : () -> tensor<1x5xf32>
  // expected-error @+1 {{exceeds int32}}
  %0 = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>, tensor<1x5xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{needs an input of rank 3 for its kernel}}
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2>} : (tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{pools one to three axes}}
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 1, 1, 1, 1>} : (tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{needs 4 pad values for its kernel, not 2}}
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 2, 2>, pad = array<i64: 1, 1>} : (tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{dilation values must be at least 1}}
  %0 = tosa_lite.avg_pool %x {kernel = array<i64: 2, 2>, dilation = array<i64: 0, 1>} : (tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{has a window of 7 on a padded input of 6}}
  %0 = tosa_lite.avg_pool %x {kernel = array<i64: 3, 3>, dilation = array<i64: 3, 1>} : (tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> (tensor<1x3x3x2xf32>, tensor<1x3x3x2xi64>) {
  // expected-error @+1 {{does not match the inferred type tensor<1x3x3x2xi32>}}
  %0, %1 = tosa_lite.max_pool %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>} : (tensor<1x6x6x2xf32>) -> (tensor<1x3x3x2xf32>, tensor<1x3x3x2xi64>)
  return %0, %1 : tensor<1x3x3x2xf32>, tensor<1x3x3x2xi64>
}

// -----

func.func @f(%x: tensor<1x2x1xf32>) -> (tensor<1x3x1xf32>, tensor<1x3x1xi32>) {
  // expected-error @+1 {{has a window of only padding, which has no index}}
  %0, %1 = tosa_lite.max_pool %x {kernel = array<i64: 2>, pad = array<i64: 2, 0>} : (tensor<1x2x1xf32>) -> (tensor<1x3x1xf32>, tensor<1x3x1xi32>)
  return %0, %1 : tensor<1x3x1xf32>, tensor<1x3x1xi32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xi1>) -> tensor<1x2x2x2xi1> {
  // expected-error @+1 {{pools floats and integers, not i1}}
  %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 2, 2>} : (tensor<1x6x6x2xi1>) -> tensor<1x2x2x2xi1>
  return %0 : tensor<1x2x2x2xi1>
}

// -----

func.func @f(%x: tensor<1x0x6x2xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{which has no pixels}}
  %0 = tosa_lite.adaptive_avg_pool2d %x {output_size = array<i64: 2, 2>} : (tensor<1x0x6x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%x: tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32> {
  // expected-error @+1 {{output_size values must be at least 1}}
  %0 = tosa_lite.adaptive_avg_pool2d %x {output_size = array<i64: 2, -1>} : (tensor<1x6x6x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

func.func @f(%data: tensor<3xf32>, %updates: tensor<1xf32>) -> tensor<3xf32> {
  %indices = "tosa.const"() <{values = dense<4294967296> : tensor<1xi64>}> : () -> tensor<1xi64>
  // expected-error @+1 {{has an index outside [-3, 2]}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xf32>, tensor<1xi64>, tensor<1xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @f(%data: tensor<3xf32>, %updates: tensor<2xf32>) -> tensor<3xf32> {
  %indices = "tosa.const"() <{values = dense<[0, -4]> : tensor<2xi32>}> : () -> tensor<2xi32>
  // expected-error @+1 {{has an index outside [-3, 2]}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xf32>, tensor<2xi32>, tensor<2xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @f(%data: tensor<3xf32>, %indices: tensor<1xi32>, %updates: tensor<1xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{axis -2 is out of range}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {axis = -2 : i32} : (tensor<3xf32>, tensor<1xi32>, tensor<1xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @f(%data: tensor<2x2xf32>, %indices: tensor<1x3xi32>, %updates: tensor<1x3xf32>) -> tensor<2x2xf32> {
  // expected-error @+1 {{has 3 indices along axis 1, where its data has 2}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<2x2xf32>, tensor<1x3xi32>, tensor<1x3xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

func.func @f(%data: tensor<3xf32>, %indices: tensor<2xi32>, %updates: tensor<1xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{requires the same shape}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xf32>, tensor<2xi32>, tensor<1xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @f(%data: tensor<3xf32>, %indices: tensor<1xi32>, %updates: tensor<1xf16>) -> tensor<3xf32> {
  // expected-error @+1 {{needs updates of f32}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xf32>, tensor<1xi32>, tensor<1xf16>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @f(%data: tensor<3xf32>, %indices: tensor<1xf32>, %updates: tensor<1xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{indices must be i32 or i64}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @f(%data: tensor<3xi1>, %indices: tensor<1xi32>, %updates: tensor<1xi1>) -> tensor<3xi1> {
  // expected-error @+1 {{cannot reduce i1 with ADD}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {reduction = ADD} : (tensor<3xi1>, tensor<1xi32>, tensor<1xi1>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// -----

func.func @f(%data: tensor<3xf32>, %indices: tensor<1xi32>, %updates: tensor<1xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{must be one of NONE, ADD, MUL, MAX, MIN}}
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {reduction = MEAN} : (tensor<3xf32>, tensor<1xi32>, tensor<1xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @f(%x: tensor<1x5x4xf32>, %w: tensor<2x0x4xf32>) -> tensor<1x6x2xf32> {
  // expected-error @+1 {{needs tensors that have elements, not tensor<2x0x4xf32>}}
  %0 = tosa_lite.conv %x, %w {dilation = array<i64: 1>, pad = array<i64: 0, 0>, stride = array<i64: 1>} : (tensor<1x5x4xf32>, tensor<2x0x4xf32>) -> tensor<1x6x2xf32>
  return %0 : tensor<1x6x2xf32>
}

// -----

!q = tensor<2x2x!quant.uniform<i8:f32, 0.5>>
func.func @f(%x: !q) -> !q {
  // expected-error @+1 {{dequantize it with quant.dcast}}
  %0 = tosa_lite.matmul %x, %x : (!q, !q) -> !q
  return %0 : !q
}

// -----

func.func @f(%x: tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>> {
  // expected-error @+1 {{needs tensors of numbers}}
  %0 = tosa_lite.matmul %x, %x : (tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  return %0 : tensor<2x2xcomplex<f32>>
}

// -----

func.func @f(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  // expected-error @+1 {{needs at least one axis}}
  %0 = tosa_lite.softmax %x {axes = array<i64>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}
