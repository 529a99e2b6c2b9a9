module attributes {onnx.opsets = {ai.onnx = 21 : i64}, onnx.proto = "CApCBAoAEBU="} {
  func.func @main(%arg0: tensor<1x2x6x6xf32> {onnx.name = "image"}) -> (tensor<1x3xf32> {onnx.name = "scores"}, tensor<1x3x3x3xi64> {onnx.name = "where"}) attributes {onnx.proto = "EgNjbm4="} {
    %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %1 = "tosa.const"() <{values = dense<[[[[0]], [[36]], [[72]]]]> : tensor<1x3x1x1xi32>}> : () -> tensor<1x3x1x1xi32>
    %2 = tosa.const_shape  {values = dense<[1, 3, 3, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %3 = "tosa.const"() <{values = dense<4> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %5 = "tosa.const"() <{values = dense<2> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %6 = "tosa.const"() <{values = dense<[[[0], [2], [4], [12], [14], [16], [24], [26], [28]]]> : tensor<1x9x1xi32>}> : () -> tensor<1x9x1xi32>
    %7 = tosa.const_shape  {values = dense<[4, 1, 9, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %8 = tosa.const_shape  {values = dense<[2, 3, 1, 9]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %9 = tosa.const_shape  {values = dense<[2, 3, 2, 9]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %10 = tosa.const_shape  {values = dense<[0, 0, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %11 = tosa.const_shape  {values = dense<[6, 3, 1, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %12 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
    %13 = tosa.const_shape  {values = dense<[6, 3, 2, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %14 = onnx.Constant {onnx.initializer = "w", value = dense<[[[[-6.250000e-02, 4.375000e-01, -5.625000e-01], [-1.875000e-01, -4.375000e-01, -5.625000e-01], [1.250000e-01, -5.625000e-01, -1.875000e-01]], [[3.125000e-01, 4.375000e-01, 6.250000e-02], [1.875000e-01, -3.125000e-01, 5.625000e-01], [-5.000000e-01, 3.750000e-01, -6.250000e-01]]], [[[1.875000e-01, -3.750000e-01, -3.125000e-01], [-2.500000e-01, 4.375000e-01, 4.375000e-01], [-3.750000e-01, 6.250000e-02, -6.875000e-01]], [[6.250000e-01, 7.500000e-01, -1.875000e-01], [6.250000e-02, 6.250000e-02, 4.375000e-01], [-6.875000e-01, 6.250000e-02, 5.625000e-01]]], [[[1.875000e-01, 6.250000e-02, -7.500000e-01], [6.875000e-01, -5.000000e-01, -2.500000e-01], [2.500000e-01, -6.250000e-02, 1.250000e-01]], [[1.250000e-01, -5.625000e-01, -7.500000e-01], [6.875000e-01, 5.000000e-01, -5.625000e-01], [2.500000e-01, 0.000000e+00, 3.750000e-01]]]]> : tensor<3x2x3x3xf32>} : tensor<3x2x3x3xf32>
    %15 = onnx.Constant {onnx.initializer = "b", value = dense<[-2.250000e+00, 1.250000e+00, 1.250000e+00]> : tensor<3xf32>} : tensor<3xf32>
    %16 = onnx.Constant {onnx.initializer = "scales", value = dense<[1.000000e+00, 1.000000e+00, 2.000000e+00, 2.000000e+00]> : tensor<4xf32>} : tensor<4xf32>
    %17 = onnx.Constant {onnx.initializer = "fc", value = dense<[[7.500000e-01, -3.750000e-01, -1.250000e-01, -5.625000e-01, -7.500000e-01, -6.875000e-01, -6.250000e-02, -5.000000e-01, 3.750000e-01, -5.000000e-01, 1.875000e-01, 6.250000e-02, -2.500000e-01, -6.250000e-02, 7.500000e-01, 6.875000e-01, -3.750000e-01, 6.875000e-01, -4.375000e-01, 4.375000e-01, -2.500000e-01, 2.500000e-01, 2.500000e-01, 5.625000e-01, -1.875000e-01, 6.875000e-01, 5.625000e-01], [-7.500000e-01, -6.250000e-01, -6.250000e-01, 2.500000e-01, -1.875000e-01, -5.625000e-01, -6.250000e-01, 6.250000e-01, 1.250000e-01, -7.500000e-01, -3.750000e-01, 2.500000e-01, -3.750000e-01, 4.375000e-01, -3.125000e-01, 1.875000e-01, -6.250000e-01, 5.000000e-01, 3.750000e-01, 6.250000e-02, 2.500000e-01, -6.875000e-01, 1.875000e-01, -6.250000e-02, -7.500000e-01, -7.500000e-01, -1.250000e-01], [3.750000e-01, 3.125000e-01, -5.000000e-01, -5.625000e-01, -3.750000e-01, -1.875000e-01, -5.625000e-01, -7.500000e-01, -1.875000e-01, -6.250000e-01, -5.000000e-01, -4.375000e-01, -1.875000e-01, -1.250000e-01, -6.875000e-01, -6.250000e-02, 6.250000e-01, 6.250000e-01, -5.625000e-01, -3.125000e-01, 2.500000e-01, -7.500000e-01, 1.250000e-01, 5.000000e-01, 4.375000e-01, -6.875000e-01, -3.750000e-01]]> : tensor<3x27xf32>} : tensor<3x27xf32>
    %18 = "onnx.Conv"(%arg0, %14, %15) {auto_pad = "SAME_UPPER", kernel_shape = [3, 3], onnx.outputs = ["c"], onnx.proto = "OgA=", onnx_node_name = "conv"} : (tensor<1x2x6x6xf32>, tensor<3x2x3x3xf32>, tensor<3xf32>) -> tensor<1x3x6x6xf32>
    %19 = "onnx.LeakyRelu"(%18) {alpha = 2.500000e-01 : f32, onnx.outputs = ["r"], onnx.proto = "OgA="} : (tensor<1x3x6x6xf32>) -> tensor<1x3x6x6xf32>
    %20 = tosa.transpose %19 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x3x6x6xf32>) -> tensor<1x6x6x3xf32>
    %21 = tosa.reshape %20, %13 : (tensor<1x6x6x3xf32>, !tosa.shape<4>) -> tensor<6x3x2x3xf32>
    %22 = tosa.slice %21, %12, %11 : (tensor<6x3x2x3xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<6x3x1x3xf32>
    %23 = tosa.slice %21, %10, %11 : (tensor<6x3x2x3xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<6x3x1x3xf32>
    %24 = tosa.concat %22, %23 {axis = 0 : i32} : (tensor<6x3x1x3xf32>, tensor<6x3x1x3xf32>) -> tensor<12x3x1x3xf32>
    %25 = tosa.reshape %24, %9 : (tensor<12x3x1x3xf32>, !tosa.shape<4>) -> tensor<2x3x2x9xf32>
    %26 = tosa.slice %25, %12, %8 : (tensor<2x3x2x9xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<2x3x1x9xf32>
    %27 = tosa.slice %25, %10, %8 : (tensor<2x3x2x9xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<2x3x1x9xf32>
    %28 = tosa.concat %26, %27 {axis = 0 : i32} : (tensor<2x3x1x9xf32>, tensor<2x3x1x9xf32>) -> tensor<4x3x1x9xf32>
    %29 = tosa.reshape %28, %7 : (tensor<4x3x1x9xf32>, !tosa.shape<4>) -> tensor<4x1x9x3xf32>
    %30 = tosa.reduce_max %29 {axis = 0 : i32} : (tensor<4x1x9x3xf32>) -> tensor<1x1x9x3xf32>
    %31 = tosa.argmax %29 {axis = 0 : i32} : (tensor<4x1x9x3xf32>) -> tensor<1x9x3xi32>
    %32 = tosa.intdiv %31, %5 : (tensor<1x9x3xi32>, tensor<1x1x1xi32>) -> tensor<1x9x3xi32>
    %33 = tosa.mul %32, %3, %4 : (tensor<1x9x3xi32>, tensor<1x1x1xi32>, tensor<1xi8>) -> tensor<1x9x3xi32>
    %34 = tosa.add %31, %33 : (tensor<1x9x3xi32>, tensor<1x9x3xi32>) -> tensor<1x9x3xi32>
    %35 = tosa.add %34, %6 : (tensor<1x9x3xi32>, tensor<1x9x1xi32>) -> tensor<1x9x3xi32>
    %36 = tosa.reshape %30, %2 : (tensor<1x1x9x3xf32>, !tosa.shape<4>) -> tensor<1x3x3x3xf32>
    %37 = tosa.reshape %35, %2 : (tensor<1x9x3xi32>, !tosa.shape<4>) -> tensor<1x3x3x3xi32>
    %38 = tosa.transpose %37 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32>
    %39 = tosa.add %38, %1 : (tensor<1x3x3x3xi32>, tensor<1x3x1x1xi32>) -> tensor<1x3x3x3xi32>
    %40 = tosa.transpose %36 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
    %41 = tosa.cast %39 : (tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi64>
    %42 = "onnx.NoValue"() {value} : () -> none
    %43 = "onnx.Resize"(%40, %42, %16) {mode = "linear", onnx.inputs = ["p", "", "scales"], onnx.outputs = ["u"], onnx.proto = "OgA="} : (tensor<1x3x3x3xf32>, none, tensor<4xf32>) -> tensor<1x3x6x6xf32>
    %44 = tosa.transpose %43 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x3x6x6xf32>) -> tensor<1x6x6x3xf32>
    %45 = tosa.avg_pool2d %44, %0, %0 {acc_type = f32, kernel = array<i64: 3, 3>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x6x6x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x3xf32>
    %46 = tosa.transpose %45 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
    %47 = onnx.Constant {onnx.outputs = ["s"], onnx.proto = "Kg4KBXZhbHVlKgU6AQBCADoA", value = dense<[1, -1]> : tensor<2xi64>} : tensor<2xi64>
    %48 = "onnx.Reshape"(%46, %47) {onnx.inputs = ["a", "s"], onnx.outputs = ["f"], onnx.proto = "OgA="} : (tensor<1x3x3x3xf32>, tensor<2xi64>) -> tensor<1x27xf32>
    %49 = "onnx.Gemm"(%48, %17) {alpha = 1.250000e-01 : f32, onnx.outputs = ["g"], onnx.proto = "KggKBnRyYW5zQioHCgVhbHBoYToA", transB = 1 : si64} : (tensor<1x27xf32>, tensor<3x27xf32>) -> tensor<1x3xf32>
    %50 = "onnx.Softmax"(%49) {axis = -1 : si64, onnx.outputs = ["scores"], onnx.proto = "OgA="} : (tensor<1x3xf32>) -> tensor<1x3xf32>
    return %50, %41 : tensor<1x3xf32>, tensor<1x3x3x3xi64>
  }
}
