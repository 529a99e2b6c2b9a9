module attributes {onnx.opsets = {ai.onnx = 21 : i64}, onnx.proto = "CApCBAoAEBU="} {
  func.func @main(%arg0: tensor<1x2x6x6xf32> {onnx.name = "image"}) -> (tensor<1x3xf32> {onnx.name = "scores"}, tensor<1x3x3x3xi64> {onnx.name = "where"}) attributes {onnx.proto = "EgNjbm4="} {
    %0 = "tosa.const"() <{values = dense<[[[[0, 36, 72]]]]> : tensor<1x1x1x3xi32>}> : () -> tensor<1x1x1x3xi32>
    %1 = "tosa.const"() <{values = dense<[[[[1.000000e+00], [1.000000e+00], [1.500000e+00]], [[1.000000e+00], [1.000000e+00], [1.500000e+00]], [[1.500000e+00], [1.500000e+00], [2.250000e+00]]]]> : tensor<1x3x3x1xf32>}> : () -> tensor<1x3x3x1xf32>
    %2 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %3 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1x7x1x3xf32>}> : () -> tensor<1x7x1x3xf32>
    %4 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1x1x6x3xf32>}> : () -> tensor<1x1x6x3xf32>
    %5 = "tosa.const"() <{values = dense<[[[[true], [true], [true], [true], [true], [true], [false]], [[true], [true], [true], [true], [true], [true], [false]], [[true], [true], [true], [true], [true], [true], [false]], [[true], [true], [true], [true], [true], [true], [false]], [[true], [true], [true], [true], [true], [true], [false]], [[true], [true], [true], [true], [true], [true], [false]], [[false], [false], [false], [false], [false], [false], [false]]]]> : tensor<1x7x7x1xi1>}> : () -> tensor<1x7x7x1xi1>
    %6 = "tosa.const"() <{values = dense<0> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %7 = "tosa.const"() <{values = dense<[[[0], [1], [6], [7]], [[2], [3], [8], [9]], [[4], [5], [10], [11]], [[12], [13], [18], [19]], [[14], [15], [20], [21]], [[16], [17], [22], [23]], [[24], [25], [30], [31]], [[26], [27], [32], [33]], [[28], [29], [34], [35]]]> : tensor<9x4x1xi32>}> : () -> tensor<9x4x1xi32>
    %8 = "tosa.const"() <{values = dense<[[[0], [1], [2], [3]]]> : tensor<1x4x1xi32>}> : () -> tensor<1x4x1xi32>
    %9 = "tosa.const"() <{values = dense<[0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11, 12, 13, 18, 19, 14, 15, 20, 21, 16, 17, 22, 23, 24, 25, 30, 31, 26, 27, 32, 33, 28, 29, 34, 35]> : tensor<36xi32>}> : () -> tensor<36xi32>
    %10 = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %11 = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %12 = "tosa.const"() <{values = dense<[[7.500000e-01, -3.750000e-01, -1.250000e-01, -5.625000e-01, -7.500000e-01, -6.875000e-01, -6.250000e-02, -5.000000e-01, 3.750000e-01, -5.000000e-01, 1.875000e-01, 6.250000e-02, -2.500000e-01, -6.250000e-02, 7.500000e-01, 6.875000e-01, -3.750000e-01, 6.875000e-01, -4.375000e-01, 4.375000e-01, -2.500000e-01, 2.500000e-01, 2.500000e-01, 5.625000e-01, -1.875000e-01, 6.875000e-01, 5.625000e-01], [-7.500000e-01, -6.250000e-01, -6.250000e-01, 2.500000e-01, -1.875000e-01, -5.625000e-01, -6.250000e-01, 6.250000e-01, 1.250000e-01, -7.500000e-01, -3.750000e-01, 2.500000e-01, -3.750000e-01, 4.375000e-01, -3.125000e-01, 1.875000e-01, -6.250000e-01, 5.000000e-01, 3.750000e-01, 6.250000e-02, 2.500000e-01, -6.875000e-01, 1.875000e-01, -6.250000e-02, -7.500000e-01, -7.500000e-01, -1.250000e-01], [3.750000e-01, 3.125000e-01, -5.000000e-01, -5.625000e-01, -3.750000e-01, -1.875000e-01, -5.625000e-01, -7.500000e-01, -1.875000e-01, -6.250000e-01, -5.000000e-01, -4.375000e-01, -1.875000e-01, -1.250000e-01, -6.875000e-01, -6.250000e-02, 6.250000e-01, 6.250000e-01, -5.625000e-01, -3.125000e-01, 2.500000e-01, -7.500000e-01, 1.250000e-01, 5.000000e-01, 4.375000e-01, -6.875000e-01, -3.750000e-01]]> : tensor<3x27xf32>}> : () -> tensor<3x27xf32>
    %13 = "tosa.const"() <{values = dense<[-2.250000e+00, 1.250000e+00, 1.250000e+00]> : tensor<3xf32>}> : () -> tensor<3xf32>
    %14 = "tosa.const"() <{values = dense<[[[[-6.250000e-02, 1.875000e-01, 1.875000e-01], [3.125000e-01, 6.250000e-01, 1.250000e-01]], [[4.375000e-01, -3.750000e-01, 6.250000e-02], [4.375000e-01, 7.500000e-01, -5.625000e-01]], [[-5.625000e-01, -3.125000e-01, -7.500000e-01], [6.250000e-02, -1.875000e-01, -7.500000e-01]]], [[[-1.875000e-01, -2.500000e-01, 6.875000e-01], [1.875000e-01, 6.250000e-02, 6.875000e-01]], [[-4.375000e-01, 4.375000e-01, -5.000000e-01], [-3.125000e-01, 6.250000e-02, 5.000000e-01]], [[-5.625000e-01, 4.375000e-01, -2.500000e-01], [5.625000e-01, 4.375000e-01, -5.625000e-01]]], [[[1.250000e-01, -3.750000e-01, 2.500000e-01], [-5.000000e-01, -6.875000e-01, 2.500000e-01]], [[-5.625000e-01, 6.250000e-02, -6.250000e-02], [3.750000e-01, 6.250000e-02, 0.000000e+00]], [[-1.875000e-01, -6.875000e-01, 1.250000e-01], [-6.250000e-01, 5.625000e-01, 3.750000e-01]]]]> : tensor<3x3x2x3xf32>}> : () -> tensor<3x3x2x3xf32>
    %15 = qnn.Transpose %arg0 {perm = array<i64: 0, 2, 3, 1>} : (tensor<1x2x6x6xf32>) -> tensor<1x6x6x2xf32>
    %16 = qnn.Conv2d %15, %14, %13 {pad_amount = array<i64: 1, 1, 1, 1>} : (tensor<1x6x6x2xf32>, tensor<3x3x2x3xf32>, tensor<3xf32>) -> tensor<1x6x6x3xf32>
    %17 = qnn.Prelu %16, %10 : (tensor<1x6x6x3xf32>, tensor<1x1x1x1xf32>) -> tensor<1x6x6x3xf32>
    %18 = qnn.Reshape %17 : (tensor<1x6x6x3xf32>) -> tensor<36x3xf32>
    %19 = qnn.Gather %18, %9 : (tensor<36x3xf32>, tensor<36xi32>) -> tensor<36x3xf32>
    %20 = qnn.Reshape %19 : (tensor<36x3xf32>) -> tensor<9x4x3xf32>
    %21 = qnn.ReduceMax %20 {axes = array<i64: 1>, keep_dims = true} : (tensor<9x4x3xf32>) -> tensor<9x1x3xf32>
    %22 = qnn.Argmax %20 {axis = 1 : i32, keep_dims = true} : (tensor<9x4x3xf32>) -> tensor<9x1x3xi32>
    %23 = qnn.ElementWiseEqual %22, %8 : (tensor<9x1x3xi32>, tensor<1x4x1xi32>) -> tensor<9x4x3xi1>
    %24 = qnn.ElementWiseSelect %23, %7, %6 : (tensor<9x4x3xi1>, tensor<9x4x1xi32>, tensor<1x1x1xi32>) -> tensor<9x4x3xi32>
    %25 = qnn.ReduceMax %24 {axes = array<i64: 1>, keep_dims = true} : (tensor<9x4x3xi32>) -> tensor<9x1x3xi32>
    %26 = qnn.Reshape %21 : (tensor<9x1x3xf32>) -> tensor<1x3x3x3xf32>
    %27 = qnn.Reshape %25 : (tensor<9x1x3xi32>) -> tensor<1x3x3x3xi32>
    %28 = qnn.ElementWiseAdd %27, %0 : (tensor<1x3x3x3xi32>, tensor<1x1x1x3xi32>) -> tensor<1x3x3x3xi32>
    %29 = qnn.Transpose %28 {perm = array<i64: 0, 3, 1, 2>} : (tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32>
    %30 = qnn.Cast %29 : (tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi64>
    %31 = qnn.ResizeBilinear %26 {half_pixel_centers = true} : (tensor<1x3x3x3xf32>) -> tensor<1x6x6x3xf32>
    %32 = qnn.Concat %31, %4 {axis = 1 : i32} : (tensor<1x6x6x3xf32>, tensor<1x1x6x3xf32>) -> tensor<1x7x6x3xf32>
    %33 = qnn.Concat %32, %3 {axis = 2 : i32} : (tensor<1x7x6x3xf32>, tensor<1x7x1x3xf32>) -> tensor<1x7x7x3xf32>
    %34 = qnn.ElementWiseSelect %5, %33, %2 : (tensor<1x7x7x1xi1>, tensor<1x7x7x3xf32>, tensor<1x1x1x1xf32>) -> tensor<1x7x7x3xf32>
    %35 = qnn.PoolAvg2d %34 {filter_size = array<i64: 3, 3>, stride = array<i64: 2, 2>} : (tensor<1x7x7x3xf32>) -> tensor<1x3x3x3xf32>
    %36 = qnn.ElementWiseMultiply %35, %1 : (tensor<1x3x3x3xf32>, tensor<1x3x3x1xf32>) -> tensor<1x3x3x3xf32>
    %37 = qnn.Transpose %36 {perm = array<i64: 0, 3, 1, 2>} : (tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
    %38 = qnn.Reshape %37 : (tensor<1x3x3x3xf32>) -> tensor<1x27xf32>
    %39 = qnn.FullyConnected %38, %12 : (tensor<1x27xf32>, tensor<3x27xf32>) -> tensor<1x3xf32>
    %40 = qnn.ElementWiseMultiply %39, %11 : (tensor<1x3xf32>, tensor<1x1xf32>) -> tensor<1x3xf32>
    %41 = qnn.Softmax %40 {axis = 1 : i32} : (tensor<1x3xf32>) -> tensor<1x3xf32>
    return %41, %30 : tensor<1x3xf32>, tensor<1x3x3x3xi64>
  }
}
