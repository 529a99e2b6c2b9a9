// RUN: tosa-lite-opt %s --split-input-file --verify-diagnostics

func.func @f(%a0: tensor<4xf32>, %a1: tensor<4xi32>, %a2: tensor<4xf32>) {
  // expected-error @+1 {{0 (NONE), 1 (ADD), 2 (MUL), 3 (MAX), not 'MIN'}}
  %0 = qnn.ScatterElements %a0, %a1, %a2 {reduction = MIN} : (tensor<4xf32>, tensor<4xi32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>, %a1: tensor<4xi32>, %a2: tensor<4xf32>) {
  // expected-error @+1 {{attribute 'reduction' must be one of}}
  %0 = qnn.ScatterElements %a0, %a1, %a2 {reduction = 4 : i32} : (tensor<4xf32>, tensor<4xi32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>, %a1: tensor<4xf32>) {
  // expected-error @+1 {{indices must be i32 or i64}}
  %0 = qnn.Gather %a0, %a1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<?xf32>) {
  // expected-error @+1 {{needs static shapes}}
  %0 = qnn.Relu %a0 : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xi32>) {
  // expected-error @+1 {{takes real numbers, not i32}}
  %0 = qnn.Sigmoid %a0 : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>, %a1: tensor<4x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{requires the same element type}}
  %0 = qnn.ElementWiseAdd %a0, %a1 : (tensor<4xf32>, tensor<4x!quant.uniform<u8:f32, 0.5>>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>, %a1: tensor<3xf32>) {
  // expected-error @+1 {{do not broadcast}}
  %0 = qnn.ElementWiseAdd %a0, %a1 : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<4x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{does not match the inferred type}}
  %0 = qnn.Relu %a0 : (tensor<4x!quant.uniform<u8:f32, 0.5>>) -> tensor<4xui8>
  return
}

// -----

func.func @f(%a0: tensor<4x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{use Convert, Quantize or Dequantize}}
  %0 = qnn.Cast %a0 : (tensor<4x!quant.uniform<u8:f32, 0.5>>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xi32>) {
  // expected-error @+1 {{goes from float to quantized}}
  %0 = qnn.Quantize %a0 : (tensor<4xi32>) -> tensor<4x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{cannot reshape}}
  %0 = qnn.Reshape %a0 : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{has the range (0, 5, 1) on an axis of 4}}
  %0 = qnn.StridedSlice %a0 {ranges = array<i64: 0, 5, 1>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{cannot mirror 4 elements}}
  %0 = qnn.Pad %a0 {scheme = MIRROR_REFLECT, pad_amount = array<i64: 4, 0>} : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x4x4x2xf32>, %a1: tensor<1x1x2x2xf32>) {
  // expected-error @+1 {{do not suit 0 groups}}
  %0 = qnn.Conv2d %a0, %a1 {group = 0 : i32} : (tensor<1x4x4x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x4x4x2xf32>) {
  // expected-error @+1 {{has a window that does not fit}}
  %0 = qnn.PoolMax2d %a0 {filter_size = array<i64: 5, 1>} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x4x4x2xf32>) {
  // expected-error @+1 {{values must be at least 1}}
  %0 = qnn.PoolMax2d %a0 {filter_size = array<i64: 1, 1>, stride = array<i64: 0, 1>} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{must be distinct axes}}
  %0 = qnn.ReduceSum %a0 {axes = array<i64: 1>} : (tensor<4xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{cannot take 5}}
  %0:2 = qnn.TopK %a0 {k = 5 : i32} : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xi32>)
  return
}
