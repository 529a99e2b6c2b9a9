module attributes {onnx.opsets = {ai.onnx = 11 : i64}, onnx.proto = "CAZCBAoAEAs="} {
  func.func @main(%arg0: tensor<1x2x4x4xf32> {onnx.name = "x"}, %arg1: tensor<2x5xf32> {onnx.name = "rois"}, %arg2: tensor<1x2xi64> {onnx.name = "i"}) -> (tensor<2x2x2x2xf32> {onnx.name = "p"}, tensor<1x2x4x4xf32> {onnx.name = "s"}, tensor<1x8xf32> {onnx.name = "y"}) attributes {onnx.proto = "EgNvbGQ="} {
    %0 = onnx.Constant {onnx.initializer = "u", value = dense<[[-2.500000e-01, 0.000000e+00]]> : tensor<1x2xf32>} : tensor<1x2xf32>
    %1 = "onnx.MaxRoiPool"(%arg0, %arg1) {onnx.outputs = ["p"], onnx.proto = "OgA=", pooled_shape = [2, 2], spatial_scale = 5.000000e-01 : f32} : (tensor<1x2x4x4xf32>, tensor<2x5xf32>) -> tensor<2x2x2x2xf32>
    %2 = "onnx.Softmax"(%arg0) {axis = 2 : si64, onnx.outputs = ["s"], onnx.proto = "OgA="} : (tensor<1x2x4x4xf32>) -> tensor<1x2x4x4xf32>
    %3 = "onnx.ReduceSum"(%arg0) {axes = [2], keepdims = 0 : si64, onnx.outputs = ["r"], onnx.proto = "OgA="} : (tensor<1x2x4x4xf32>) -> tensor<1x2x4xf32>
    %4 = "onnx.Flatten"(%3) {onnx.outputs = ["f"], onnx.proto = "OgA="} : (tensor<1x2x4xf32>) -> tensor<1x8xf32>
    %5 = "onnx.ScatterElements"(%4, %arg2, %0) {axis = 1 : si64, onnx.outputs = ["y"], onnx.proto = "OgA="} : (tensor<1x8xf32>, tensor<1x2xi64>, tensor<1x2xf32>) -> tensor<1x8xf32>
    return %1, %2, %5 : tensor<2x2x2x2xf32>, tensor<1x2x4x4xf32>, tensor<1x8xf32>
  }
}
