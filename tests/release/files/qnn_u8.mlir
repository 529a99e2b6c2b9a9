module {
  func.func @Sigmoid(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.Sigmoid %arg0 : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @Add(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, %arg1: tensor<1x2x1x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.ElementWiseAdd %arg0, %arg1 : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, tensor<1x2x1x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @Multiply(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, %arg1: tensor<1x2x1x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.ElementWiseMultiply %arg0, %arg1 : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, tensor<1x2x1x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @ReduceMean(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x1x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.ReduceMean %arg0 {axes = array<i64: 1>, keep_dims = true} : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x1x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x1x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @Softmax(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.Softmax %arg0 {axis = 2 : i32} : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @Concat(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, %arg1: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x4x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.Concat %arg0, %arg1 {axis = 1 : i32} : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x4x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x4x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @Conv2d(%arg0: tensor<1x3x3x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x3x6x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = "tosa.const"() <{values = dense<[[[[-4, 98, 109, -36, 18, -45], [24, -41, -27, 98, -68, 31]], [[-104, 83, 72, -65, 94, -111], [-41, -88, -12, 74, -68, -112]]], [[[-24, -76, -103, 20, -50, 43], [-75, 111, -34, -99, 32, 107]], [[-15, 114, 0, -19, 30, 124], [113, -10, 65, -1, 7, 72]]], [[[-21, 59, 53, 108, -97, 57], [107, 117, -122, 91, 121, 115]], [[-88, 119, 98, 81, -5, -67], [76, 106, -59, 10, -14, 108]]]]> : tensor<3x2x2x6xi8>}> : () -> tensor<3x2x2x6x!quant.uniform<i8:f32, 3.906250e-03>>
    %1 = "tosa.const"() <{values = dense<[-7842, 3960, 1952, -8050, 3742, -8258]> : tensor<6xi32>}> : () -> tensor<6x!quant.uniform<i32:f32, 1.1718749738065526E-4>>
    %2 = qnn.Conv2d %arg0, %0, %1 {group = 2 : i32, pad_amount = array<i64: 1, 2, 0, 1>, stride = array<i64: 2, 1>} : (tensor<1x3x3x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, tensor<3x2x2x6x!quant.uniform<i8:f32, 3.906250e-03>>, tensor<6x!quant.uniform<i32:f32, 1.1718749738065526E-4>>) -> tensor<1x2x3x6x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %2 : tensor<1x2x3x6x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @Convert(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.039000000804662704:125>> {
    %0 = qnn.Convert %arg0 : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.039000000804662704:125>>
    return %0 : tensor<1x2x4x!quant.uniform<u8:f32, 0.039000000804662704:125>>
  }
  func.func @Dequantize(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4xf32> {
    %0 = qnn.Dequantize %arg0 : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4xf32>
    %1 = qnn.ElementWiseAbs %0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %1 : tensor<1x2x4xf32>
  }
  func.func @FullyConnected(%arg0: tensor<3x8x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<3x5x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = "tosa.const"() <{values = dense<[[29, -29, 125, 121, 47, 38, 47, -28], [-92, 56, 6, -48, -4, 98, 109, -36], [18, -45, 24, -41, -27, 98, -68, 31], [-104, 83, 72, -65, 94, -111, -41, -88], [-12, 74, -68, -112, -24, -76, -103, 20]]> : tensor<5x8xi8>}> : () -> tensor<5x8x!quant.uniform<i8:f32, 3.906250e-03>>
    %1 = "tosa.const"() <{values = dense<[-3435, 2935, -5129, 7546, -2302]> : tensor<5xi32>}> : () -> tensor<5x!quant.uniform<i32:f32, 1.1718749738065526E-4>>
    %2 = qnn.FullyConnected %arg0, %0, %1 : (tensor<3x8x!quant.uniform<u8:f32, 0.029999999329447746:120>>, tensor<5x8x!quant.uniform<i8:f32, 3.906250e-03>>, tensor<5x!quant.uniform<i32:f32, 1.1718749738065526E-4>>) -> tensor<3x5x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %2 : tensor<3x5x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @Gather(%arg0: tensor<9x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<5x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = "tosa.const"() <{values = dense<[3, 0, 7, 3, 1]> : tensor<5xi32>}> : () -> tensor<5xi32>
    %1 = qnn.Gather %arg0, %0 : (tensor<9x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, tensor<5xi32>) -> tensor<5x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %1 : tensor<5x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @LayerNorm(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = "tosa.const"() <{values = dense<[198, 155, 130, 81]> : tensor<4xui8>}> : () -> tensor<4x!quant.uniform<u8:f32, 7.812500e-03:128>>
    %1 = "tosa.const"() <{values = dense<[-7833, -8250, 5346, 7046]> : tensor<4xi32>}> : () -> tensor<4x!quant.uniform<i32:f32, 1.1718749738065526E-4>>
    %2 = qnn.LayerNorm %arg0, %0, %1 {axes = array<i64: 2>, epsilon = 1.000000e-03 : f32} : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, tensor<4x!quant.uniform<u8:f32, 7.812500e-03:128>>, tensor<4x!quant.uniform<i32:f32, 1.1718749738065526E-4>>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %2 : tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @MatMul(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, %arg1: tensor<1x4x3x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x3x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.MatMul %arg0, %arg1 : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>, tensor<1x4x3x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x3x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x2x3x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @Pad(%arg0: tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x5x5x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.Pad %arg0 {pad_amount = array<i64: 0, 0, 1, 2, 0, 1>, pad_constant_value = 1.000000e+00 : f32, scheme = 0 : i32} : (tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x5x5x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x5x5x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @PoolMax2d(%arg0: tensor<1x4x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.PoolMax2d %arg0 {filter_size = array<i64: 3, 2>, pad_amount = array<i64: 0, 1, 1, 1>, stride = array<i64: 2, 2>} : (tensor<1x4x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x2x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x2x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @Quantize(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.ElementWiseAbs %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    %1 = qnn.Quantize %0 : (tensor<1x2x4xf32>) -> tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %1 : tensor<1x2x4x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
  func.func @ResizeBilinear(%arg0: tensor<1x4x5x2x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x7x10x2x!quant.uniform<u8:f32, 0.029999999329447746:120>> {
    %0 = qnn.ResizeBilinear %arg0 {half_pixel_centers = true} : (tensor<1x4x5x2x!quant.uniform<u8:f32, 0.029999999329447746:120>>) -> tensor<1x7x10x2x!quant.uniform<u8:f32, 0.029999999329447746:120>>
    return %0 : tensor<1x7x10x2x!quant.uniform<u8:f32, 0.029999999329447746:120>>
  }
}
