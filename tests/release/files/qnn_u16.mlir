module {
  func.func @Tanh(%arg0: tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>> {
    %0 = qnn.Tanh %arg0 : (tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
    return %0 : tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
  }
  func.func @Add(%arg0: tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>, %arg1: tensor<1x2x1x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>> {
    %0 = qnn.ElementWiseAdd %arg0, %arg1 : (tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>, tensor<1x2x1x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
    return %0 : tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
  }
  func.func @Convert(%arg0: tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<1x2x4x!quant.uniform<u16:f32, 1.5234375314321369E-4:30005>> {
    %0 = qnn.Convert %arg0 : (tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<1x2x4x!quant.uniform<u16:f32, 1.5234375314321369E-4:30005>>
    return %0 : tensor<1x2x4x!quant.uniform<u16:f32, 1.5234375314321369E-4:30005>>
  }
  func.func @Dequantize(%arg0: tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<1x2x4xf32> {
    %0 = qnn.Dequantize %arg0 : (tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<1x2x4xf32>
    %1 = qnn.ElementWiseAbs %0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %1 : tensor<1x2x4xf32>
  }
  func.func @FullyConnected(%arg0: tensor<3x8x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<3x5x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>> {
    %0 = "tosa.const"() <{values = dense<[[29, -29, 125, 121, 47, 38, 47, -28], [-92, 56, 6, -48, -4, 98, 109, -36], [18, -45, 24, -41, -27, 98, -68, 31], [-104, 83, 72, -65, 94, -111, -41, -88], [-12, 74, -68, -112, -24, -76, -103, 20]]> : tensor<5x8xi8>}> : () -> tensor<5x8x!quant.uniform<i8:f32, 3.906250e-03>>
    %1 = "tosa.const"() <{values = dense<[-879467, 751467, -1313067, 1931733, -589333]> : tensor<5xi32>}> : () -> tensor<5x!quant.uniform<i32:f32, 4.5776366164318461E-7>>
    %2 = qnn.FullyConnected %arg0, %0, %1 : (tensor<3x8x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>, tensor<5x8x!quant.uniform<i8:f32, 3.906250e-03>>, tensor<5x!quant.uniform<i32:f32, 4.5776366164318461E-7>>) -> tensor<3x5x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
    return %2 : tensor<3x5x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
  }
  func.func @Quantize(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>> {
    %0 = qnn.ElementWiseAbs %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    %1 = qnn.Quantize %0 : (tensor<1x2x4xf32>) -> tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
    return %1 : tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
  }
  func.func @Transpose(%arg0: tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<4x2x1x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>> {
    %0 = qnn.Transpose %arg0 {perm = array<i64: 2, 1, 0>} : (tensor<1x2x4x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>) -> tensor<4x2x1x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
    return %0 : tensor<4x2x1x!quant.uniform<u16:f32, 1.1718749738065526E-4:30000>>
  }
}
