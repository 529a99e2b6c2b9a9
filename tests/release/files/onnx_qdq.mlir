module attributes {onnx.opsets = {ai.onnx = 21 : i64}, onnx.proto = "CApCBAoAEBU="} {
  func.func @main(%arg0: tensor<1x2x4x4xf32> {onnx.name = "x"}) -> (tensor<1x3x2x2xui8> {onnx.name = "pq"}, tensor<1x3x2x2xf32> {onnx.name = "y"}) attributes {onnx.proto = "EgNxZHE="} {
    %0 = onnx.Constant {onnx.initializer = "s", value = dense<3.125000e-02> : tensor<f32>} : tensor<f32>
    %1 = onnx.Constant {onnx.initializer = "z", value = dense<120> : tensor<ui8>} : tensor<ui8>
    %2 = onnx.Constant {onnx.initializer = "w", value = dense<[[[[11, 61, -1], [-33, -16, 58], [15, -8, 93]], [[-50, -9, 91], [67, 15, -89], [11, -23, 93]]], [[[12, 14, 24], [-19, -50, 2], [-21, 66, 89]], [[-7, 29, -62], [16, -70, -87], [-60, -90, 72]]], [[[-58, 82, -73], [34, 96, -78], [-100, -44, -27]], [[-3, -89, -87], [28, -83, -91], [-24, -87, -71]]]]> : tensor<3x2x3x3xi8>} : tensor<3x2x3x3xi8>
    %3 = onnx.Constant {onnx.initializer = "ws", value = dense<[7.812500e-03, 3.906250e-03, 1.562500e-02]> : tensor<3xf32>} : tensor<3xf32>
    %4 = onnx.Constant {onnx.initializer = "wz", value = dense<0> : tensor<3xi8>} : tensor<3xi8>
    %5 = onnx.Constant {onnx.initializer = "b", value = dense<[-85, -4, -46]> : tensor<3xi32>} : tensor<3xi32>
    %6 = onnx.Constant {onnx.initializer = "bs", value = dense<[2.44140625E-4, 1.22070313E-4, 4.8828125E-4]> : tensor<3xf32>} : tensor<3xf32>
    %7 = onnx.Constant {onnx.initializer = "cs", value = dense<1.300000e-01> : tensor<f32>} : tensor<f32>
    %8 = "onnx.QuantizeLinear"(%arg0, %0, %1) {onnx.outputs = ["xq"], onnx.proto = "OgA="} : (tensor<1x2x4x4xf32>, tensor<f32>, tensor<ui8>) -> tensor<1x2x4x4xui8>
    %9 = "onnx.DequantizeLinear"(%8, %0, %1) {onnx.outputs = ["xd"], onnx.proto = "OgA="} : (tensor<1x2x4x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<1x2x4x4xf32>
    %10 = "onnx.DequantizeLinear"(%2, %3, %4) {axis = 0 : si64, onnx.outputs = ["wd"], onnx.proto = "OgA="} : (tensor<3x2x3x3xi8>, tensor<3xf32>, tensor<3xi8>) -> tensor<3x2x3x3xf32>
    %11 = "onnx.DequantizeLinear"(%5, %6) {axis = 0 : si64, onnx.outputs = ["bd"], onnx.proto = "OgA="} : (tensor<3xi32>, tensor<3xf32>) -> tensor<3xf32>
    %12 = "onnx.Conv"(%9, %10, %11) {onnx.outputs = ["c"], onnx.proto = "OgA=", pads = [1, 1, 1, 1]} : (tensor<1x2x4x4xf32>, tensor<3x2x3x3xf32>, tensor<3xf32>) -> tensor<1x3x4x4xf32>
    %13 = "onnx.QuantizeLinear"(%12, %7, %1) {onnx.outputs = ["cq"], onnx.proto = "OgA="} : (tensor<1x3x4x4xf32>, tensor<f32>, tensor<ui8>) -> tensor<1x3x4x4xui8>
    %14 = "onnx.DequantizeLinear"(%13, %7, %1) {onnx.outputs = ["cd"], onnx.proto = "OgA="} : (tensor<1x3x4x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<1x3x4x4xf32>
    %15 = "onnx.MaxPool"(%14) {kernel_shape = [2, 2], onnx.outputs = ["p"], onnx.proto = "OgA=", strides = [2, 2]} : (tensor<1x3x4x4xf32>) -> tensor<1x3x2x2xf32>
    %16 = "onnx.QuantizeLinear"(%15, %7, %1) {onnx.inputs = ["p", "cs", "z"], onnx.outputs = ["pq"], onnx.proto = "OgA="} : (tensor<1x3x2x2xf32>, tensor<f32>, tensor<ui8>) -> tensor<1x3x2x2xui8>
    %17 = "onnx.DequantizeLinear"(%16, %7, %1) {onnx.inputs = ["pq", "cs", "z"], onnx.outputs = ["y"], onnx.proto = "OgA="} : (tensor<1x3x2x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<1x3x2x2xf32>
    return %16, %17 : tensor<1x3x2x2xui8>, tensor<1x3x2x2xf32>
  }
}
