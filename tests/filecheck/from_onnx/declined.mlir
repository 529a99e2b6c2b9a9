// RUN: tosa-lite-opt %s --split-input-file --onnx-to-tosa --verify-diagnostics

func.func @all_at_once(%x: tensor<4xf32>, %n: tensor<1xi64>) -> (tensor<4xf32>, tensor<?xf32>) {
  // expected-error @+1 {{Bernoulli is not among the operators that are converted}}
  %a = "onnx.Bernoulli"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{'Relu' of the domain 'com.example' is not one of ONNX's own}}
  %b = "onnx.Custom"(%a) {domain_name = "com.example", function_name = "Relu"} : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{p must be 1 or 2, not 3}}
  %c = "onnx.LpNormalization"(%b) {p = 3 : si64} : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{'repeats' must be constant}}
  %d = "onnx.Tile"(%x, %n) : (tensor<4xf32>, tensor<1xi64>) -> tensor<?xf32>
  %e = "onnx.Relu"(%d) : (tensor<?xf32>) -> tensor<?xf32>
  return %c, %e : tensor<4xf32>, tensor<?xf32>
}

// -----

func.func @malformed(%x: tensor<4xf32>) -> tensor<5xf32> {
  %none = "onnx.NoValue"() {value} : () -> none
  // expected-error @+1 {{its attribute 'slope' is not known}}
  %a = "onnx.LeakyRelu"(%x) {slope = 0.5 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{its attribute 'axis' has the wrong type}}
  %b = "onnx.Softmax"(%a) {axis = "last"} : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{its input 'x' is left out}}
  %c = "onnx.Add"(%none, %b) : (none, tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{missing a required argument: 'axis'}}
  %d = "onnx.Concat"(%c) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{it declares tensor<5xf32>, but gives tensor<4xf32>}}
  %e = "onnx.Relu"(%d) : (tensor<4xf32>) -> tensor<5xf32>
  return %e : tensor<5xf32>
}

// -----

func.func @beyond_tosa(%x: tensor<4xi64>, %wide: tensor<4xf64>) -> (tensor<4xi64>, tensor<4xf32>, tensor<i64>, tensor<1x1x1x1x1x1x4xi64>) {
  %big = onnx.Constant dense<4294967296> : tensor<i64>
  // expected-error @+1 {{an int64 constant does not fit i32}}
  %a = "onnx.Add"(%x, %big) : (tensor<4xi64>, tensor<i64>) -> tensor<4xi64>
  // expected-error @+1 {{TOSA's two profiles have no f64}}
  %b = "onnx.Cast"(%wide) {to = f32} : (tensor<4xf64>) -> tensor<4xf32>
  // expected-error @+1 {{a constant index is out of range}}
  %c = "onnx.Gather"(%x, %big) : (tensor<4xi64>, tensor<i64>) -> tensor<i64>
  // expected-error @+1 {{is past level 8K's rank of 6}}
  %d = "onnx.UnsqueezeV11"(%x) {axes = [0, 1, 2, 3, 4, 5]} : (tensor<4xi64>) -> tensor<1x1x1x1x1x1x4xi64>
  return %a, %b, %c, %d : tensor<4xi64>, tensor<4xf32>, tensor<i64>, tensor<1x1x1x1x1x1x4xi64>
}

// -----

func.func @fractional_size(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x4x2xf32> {
  %none = "onnx.NoValue"() {value} : () -> none
  %scales = onnx.Constant dense<[1.0, 1.0, 1.0, 0.6]> : tensor<4xf32>
  // expected-error @+1 {{runtimes differ where 4 * 0.6 is not whole}}
  %y = "onnx.Resize"(%x, %none, %scales) {coordinate_transformation_mode = "align_corners", mode = "linear"} : (tensor<1x1x4x4xf32>, none, tensor<4xf32>) -> tensor<1x1x4x2xf32>
  return %y : tensor<1x1x4x2xf32>
}
