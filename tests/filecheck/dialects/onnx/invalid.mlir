// RUN: tosa-lite-opt %s --split-input-file --verify-diagnostics

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{result type tensor<1x1x4x4xf32> does not match the inferred type tensor<1x1x3x3xf32>}}
  %y = "onnx.MaxPoolSingleOut"(%x) {kernel_shape = [2, 2]} : (tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32>
  return
}

// -----

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{attribute 'strides' must be 2 integers of at least 1}}
  %y = "onnx.AveragePool"(%x) {kernel_shape = [1, 1], strides = [0, 1]} : (tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32>
  return
}

// -----

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{has auto_pad 'SAME', which is none of}}
  %y = "onnx.AveragePool"(%x) {kernel_shape = [1, 1], auto_pad = "SAME"} : (tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32>
  return
}

// -----

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{expects 2 inputs}}
  %y = "onnx.MaxRoiPool"(%x) {pooled_shape = [1, 1]} : (tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32>
  return
}

// -----

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{input 'indices' must be i32 or i64}}
  %y = "onnx.ScatterElements"(%x, %x, %x) : (tensor<1x1x4x4xf32>, tensor<1x1x4x4xf32>, tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32>
  return
}

// -----

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{requires attribute 'value' to be a dense tensor of numbers}}
  %y = onnx.Constant {value_int = 1.5 : f32} : tensor<i64>
  return
}

// -----

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{differs from its tensor<2xi64> value}}
  %y = onnx.Constant {value_ints = [1, 2]} : tensor<3xi64>
  return
}

// -----

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{requires attributes 'function_name' and 'domain_name' to be strings}}
  %y = "onnx.Custom"(%x) : (tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32>
  return
}

// -----

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{attribute 'onnx.outputs' must be a list of strings}}
  %y = "onnx.Relu"(%x) {onnx.outputs = "y"} : (tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32>
  return
}

// -----

func.func @main(%x: tensor<1x1x4x4xf32>) {
  // expected-error @below {{has an attribute that ONNX cannot hold}}
  %y = "onnx.Relu"(%x) {callee = @f} : (tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32>
  return
}
