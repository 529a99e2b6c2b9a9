module attributes {onnx.opsets = {ai.onnx = 21 : i64}, onnx.proto = "CApCBAoAEBU="} {
  func.func @main(%arg0: tensor<1x2x4x4xf32> {onnx.name = "x"}) -> (tensor<1x3x2x2xui8> {onnx.name = "pq"}, tensor<1x3x2x2xf32> {onnx.name = "y"}) attributes {onnx.proto = "EgNxZHE="} {
    %0 = "tosa.const"() <{values = dense<[[[[11, 12, -58], [-50, -7, -3]], [[61, 14, 82], [-9, 29, -89]], [[-1, 24, -73], [91, -62, -87]]], [[[-33, -19, 34], [67, 16, 28]], [[-16, -50, 96], [15, -70, -83]], [[58, 2, -78], [-89, -87, -91]]], [[[15, -21, -100], [11, -60, -24]], [[-8, 66, -44], [-23, -90, -87]], [[93, 89, -27], [93, 72, -71]]]]> : tensor<3x3x2x3xi8>}> : () -> tensor<3x3x2x3x!quant.uniform<i8:f32:3, {7.812500e-03,3.906250e-03,1.562500e-02}>>
    %1 = "tosa.const"() <{values = dense<[-85, -4, -46]> : tensor<3xi32>}> : () -> tensor<3x!quant.uniform<i32:f32:0, {2.44140625E-4,1.220703125E-4,4.8828125E-4}>>
    %2 = qnn.Quantize %arg0 : (tensor<1x2x4x4xf32>) -> tensor<1x2x4x4x!quant.uniform<u8:f32, 3.125000e-02:120>>
    %3 = qnn.Transpose %2 {perm = array<i64: 0, 2, 3, 1>} : (tensor<1x2x4x4x!quant.uniform<u8:f32, 3.125000e-02:120>>) -> tensor<1x4x4x2x!quant.uniform<u8:f32, 3.125000e-02:120>>
    %4 = qnn.Conv2d %3, %0, %1 {pad_amount = array<i64: 1, 1, 1, 1>} : (tensor<1x4x4x2x!quant.uniform<u8:f32, 3.125000e-02:120>>, tensor<3x3x2x3x!quant.uniform<i8:f32:3, {7.812500e-03,3.906250e-03,1.562500e-02}>>, tensor<3x!quant.uniform<i32:f32:0, {2.44140625E-4,1.220703125E-4,4.8828125E-4}>>) -> tensor<1x4x4x3x!quant.uniform<u8:f32, 0.12999999523162842:120>>
    %5 = qnn.PoolMax2d %4 {filter_size = array<i64: 2, 2>, stride = array<i64: 2, 2>} : (tensor<1x4x4x3x!quant.uniform<u8:f32, 0.12999999523162842:120>>) -> tensor<1x2x2x3x!quant.uniform<u8:f32, 0.12999999523162842:120>>
    %6 = qnn.Transpose %5 {perm = array<i64: 0, 3, 1, 2>} : (tensor<1x2x2x3x!quant.uniform<u8:f32, 0.12999999523162842:120>>) -> tensor<1x3x2x2x!quant.uniform<u8:f32, 0.12999999523162842:120>>
    %7 = qnn.Cast %6 : (tensor<1x3x2x2x!quant.uniform<u8:f32, 0.12999999523162842:120>>) -> tensor<1x3x2x2xui8>
    %8 = qnn.Dequantize %5 : (tensor<1x2x2x3x!quant.uniform<u8:f32, 0.12999999523162842:120>>) -> tensor<1x2x2x3xf32>
    %9 = qnn.Transpose %8 {perm = array<i64: 0, 3, 1, 2>} : (tensor<1x2x2x3xf32>) -> tensor<1x3x2x2xf32>
    return %7, %9 : tensor<1x3x2x2xui8>, tensor<1x3x2x2xf32>
  }
}
