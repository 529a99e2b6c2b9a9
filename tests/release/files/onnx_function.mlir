module attributes {onnx.opsets = {ai.onnx = 21 : i64, com.microsoft = 1 : i64, local = 1 : i64}, onnx.proto = "CApCBAoAEBVCCQoFbG9jYWwQAUIRCg1jb20ubWljcm9zb2Z0EAHKAWEKBlNjYWxlZCIBdioDb3V0MgVzbG9wZTonCgF2EgFsIglMZWFreVJlbHUqEgoFYWxwaGGgAQGqAQVzbG9wZToAOhIKAWwKAXYSA291dCIDQWRkOgBKBAoAEBVSBWxvY2Fs"} {
  func.func @main(%arg0: tensor<2x3xf32> {onnx.name = "x"}) -> (tensor<2x3xf32> {onnx.name = "y"}) attributes {onnx.proto = "EgVjYWxscw=="} {
    %0 = "onnx.Custom"(%arg0) ({
      %3 = "onnx.LeakyRelu"(%arg0) {alpha = 5.000000e-01 : f32, onnx.proto = "OgA="} : (tensor<2x3xf32>) -> tensor<2x3xf32>
      %4 = "onnx.Add"(%3, %arg0) {onnx.proto = "OgA="} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
      onnx.Yield %4 : tensor<2x3xf32>
    }) {domain_name = "local", function_name = "Scaled", onnx.expansion, onnx.outputs = ["a"], slope = 5.000000e-01 : f32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %1 = "onnx.Custom"(%0) {domain_name = "com.microsoft", function_name = "Gelu", onnx.outputs = ["g"]} : (tensor<2x3xf32>) -> !onnx.Unknown
    %2 = "onnx.Custom"(%1) ({
      %3 = "onnx.LeakyRelu"(%1) {alpha = 2.500000e-01 : f32, onnx.proto = "OgA="} : (!onnx.Unknown) -> !onnx.Unknown
      %4 = "onnx.Add"(%3, %1) {onnx.proto = "OgA="} : (!onnx.Unknown, !onnx.Unknown) -> tensor<2x3xf32>
      onnx.Yield %4 : tensor<2x3xf32>
    }) {domain_name = "local", function_name = "Scaled", onnx.expansion, onnx.outputs = ["y"], slope = 2.500000e-01 : f32} : (!onnx.Unknown) -> tensor<2x3xf32>
    return %2 : tensor<2x3xf32>
  }
}
