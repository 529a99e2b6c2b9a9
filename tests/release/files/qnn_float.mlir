module {
  func.func @Abs(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseAbs %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Ceil(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseCeil %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Cos(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseCos %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Floor(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseFloor %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Gelu(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.Gelu %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @HardSwish(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.HardSwish %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Neg(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseNeg %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Relu(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.Relu %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Round(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseRound %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Sigmoid(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.Sigmoid %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Sin(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseSin %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Tanh(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.Tanh %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Exp(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseExp %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Log(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseLog %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Rsqrt(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseRsqrt %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @SquareRoot(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseSquareRoot %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Add(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseAdd %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Equal(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xi1> {
    %0 = qnn.ElementWiseEqual %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xi1>
    return %0 : tensor<1x2x4xi1>
  }
  func.func @Greater(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xi1> {
    %0 = qnn.ElementWiseGreater %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xi1>
    return %0 : tensor<1x2x4xi1>
  }
  func.func @GreaterEqual(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xi1> {
    %0 = qnn.ElementWiseGreaterEqual %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xi1>
    return %0 : tensor<1x2x4xi1>
  }
  func.func @Less(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xi1> {
    %0 = qnn.ElementWiseLess %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xi1>
    return %0 : tensor<1x2x4xi1>
  }
  func.func @LessEqual(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xi1> {
    %0 = qnn.ElementWiseLessEqual %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xi1>
    return %0 : tensor<1x2x4xi1>
  }
  func.func @Maximum(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseMaximum %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Minimum(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseMinimum %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Multiply(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseMultiply %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Subtract(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseSubtract %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Divide(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseDivide %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Power(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x1xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWisePower %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x2x1xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @ReduceMax(%arg0: tensor<1x2x4xf32>) -> tensor<1x1x4xf32> {
    %0 = qnn.ReduceMax %arg0 {axes = array<i64: 1>, keep_dims = true} : (tensor<1x2x4xf32>) -> tensor<1x1x4xf32>
    return %0 : tensor<1x1x4xf32>
  }
  func.func @ReduceMean(%arg0: tensor<1x2x4xf32>) -> tensor<1x1x4xf32> {
    %0 = qnn.ReduceMean %arg0 {axes = array<i64: 1>, keep_dims = true} : (tensor<1x2x4xf32>) -> tensor<1x1x4xf32>
    return %0 : tensor<1x1x4xf32>
  }
  func.func @ReduceMin(%arg0: tensor<1x2x4xf32>) -> tensor<1x1x4xf32> {
    %0 = qnn.ReduceMin %arg0 {axes = array<i64: 1>, keep_dims = true} : (tensor<1x2x4xf32>) -> tensor<1x1x4xf32>
    return %0 : tensor<1x1x4xf32>
  }
  func.func @ReduceSum(%arg0: tensor<1x2x4xf32>) -> tensor<1x1x4xf32> {
    %0 = qnn.ReduceSum %arg0 {axes = array<i64: 1>, keep_dims = true} : (tensor<1x2x4xf32>) -> tensor<1x1x4xf32>
    return %0 : tensor<1x1x4xf32>
  }
  func.func @Argmax(%arg0: tensor<1x2x4xf32>) -> tensor<1x4xi32> {
    %0 = qnn.Argmax %arg0 {axis = 1 : i32} : (tensor<1x2x4xf32>) -> tensor<1x4xi32>
    return %0 : tensor<1x4xi32>
  }
  func.func @Argmin(%arg0: tensor<1x2x4xf32>) -> tensor<1x4xi32> {
    %0 = qnn.Argmin %arg0 {axis = 1 : i32} : (tensor<1x2x4xf32>) -> tensor<1x4xi32>
    return %0 : tensor<1x4xi32>
  }
  func.func @Softmax(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.Softmax %arg0 {axis = 2 : i32} : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @LogSoftmax(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.LogSoftmax %arg0 {axis = 2 : i32} : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Batchnorm(%arg0: tensor<1x2x2x4xf32>) -> tensor<1x2x2x4xf32> {
    %0 = "tosa.const"() <{values = dense<[5.468750e-01, 0.2109375, 1.562500e-02, -0.3671875]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %1 = "tosa.const"() <{values = dense<[-0.91796875, -0.966796875, 0.626464844, 0.825683593]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %2 = qnn.Batchnorm %arg0, %0, %1 : (tensor<1x2x2x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x2x2x4xf32>
    return %2 : tensor<1x2x2x4xf32>
  }
  func.func @Cast(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xi32> {
    %0 = qnn.Cast %arg0 : (tensor<1x2x4xf32>) -> tensor<1x2x4xi32>
    return %0 : tensor<1x2x4xi32>
  }
  func.func @Concat(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x2x4xf32>) -> tensor<1x4x4xf32> {
    %0 = qnn.Concat %arg0, %arg1 {axis = 1 : i32} : (tensor<1x2x4xf32>, tensor<1x2x4xf32>) -> tensor<1x4x4xf32>
    return %0 : tensor<1x4x4xf32>
  }
  func.func @Conv2d(%arg0: tensor<1x3x3x4xf32>) -> tensor<1x2x3x6xf32> {
    %0 = "tosa.const"() <{values = dense<[[[[-0.0138778687, 0.381591797, 0.425292969, -0.139404297, 0.0701293945, -0.174560547], [0.0924072265, -0.158813477, -0.106201172, 0.382568359, -0.267333984, 0.120727539]], [[-0.407714844, 0.325927734, 2.812500e-01, -0.255371094, 0.368896484, -0.432617188], [-0.160644531, -0.342773438, -0.0486755371, 0.290283203, -0.263916016, -0.438964844]]], [[[-0.0935668945, -0.295410156, -0.401123047, 0.0787353515, -0.197265625, 0.168579102], [-0.294433594, 0.433349609, -0.132202148, -0.38671875, 0.126586914, 0.418701172]], [[-0.0584411621, 0.445556641, -1.02102757E-4, -0.0733032227, 0.117797852, 0.485107422], [0.439941406, -0.0391540527, 0.252685547, -0.00252532959, 2.873230e-02, 0.280029297]]], [[[-0.083618164, 0.229736328, 0.20690918, 0.423339844, -0.377441406, 0.224487305], [0.418945313, 0.458496094, -0.475585938, 0.356445313, 0.471679688, 0.447998047]], [[-0.344238281, 0.463134766, 0.382080078, 0.315917969, -0.0196075439, -0.262207031], [0.295898438, 0.415039063, -0.229248047, 0.0381469727, -0.0560913086, 0.422363281]]]]> : tensor<3x2x2x6xf32>}> : () -> tensor<3x2x2x6xf32>
    %1 = "tosa.const"() <{values = dense<[-0.918945312, 0.464111328, 0.228759766, -0.943359375, 0.438476563, -0.967773437]> : tensor<6xf32>}> : () -> tensor<6xf32>
    %2 = qnn.Conv2d %arg0, %0, %1 {group = 2 : i32, pad_amount = array<i64: 1, 2, 0, 1>, stride = array<i64: 2, 1>} : (tensor<1x3x3x4xf32>, tensor<3x2x2x6xf32>, tensor<6xf32>) -> tensor<1x2x3x6xf32>
    return %2 : tensor<1x2x3x6xf32>
  }
  func.func @DepthToSpace(%arg0: tensor<1x4x2x4xf32>) -> tensor<1x8x4x1xf32> {
    %0 = qnn.DepthToSpace %arg0 {block_size = array<i64: 2, 2>, mode = 1 : i32} : (tensor<1x4x2x4xf32>) -> tensor<1x8x4x1xf32>
    return %0 : tensor<1x8x4x1xf32>
  }
  func.func @DepthWiseConv2d(%arg0: tensor<1x3x3x4xf32>) -> tensor<1x2x3x4xf32> {
    %0 = "tosa.const"() <{values = dense<[[[[-0.0138778687, 0.381591797, 0.425292969, -0.139404297]], [[0.0701293945, -0.174560547, 0.0924072265, -0.158813477]]], [[[-0.106201172, 0.382568359, -0.267333984, 0.120727539]], [[-0.407714844, 0.325927734, 2.812500e-01, -0.255371094]]], [[[0.368896484, -0.432617188, -0.160644531, -0.342773438]], [[-0.0486755371, 0.290283203, -0.263916016, -0.438964844]]]]> : tensor<3x2x1x4xf32>}> : () -> tensor<3x2x1x4xf32>
    %1 = "tosa.const"() <{values = dense<[-0.190917969, -0.603027344, -0.818359375, 0.160644531]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %2 = qnn.DepthWiseConv2d %arg0, %0, %1 {dilation = array<i64: 2, 1>, pad_amount = array<i64: 1, 2, 0, 1>} : (tensor<1x3x3x4xf32>, tensor<3x2x1x4xf32>, tensor<4xf32>) -> tensor<1x2x3x4xf32>
    return %2 : tensor<1x2x3x4xf32>
  }
  func.func @ExpandDims(%arg0: tensor<2x4xf32>) -> tensor<2x1x4xf32> {
    %0 = qnn.ExpandDims %arg0 {axis = 1 : i32} : (tensor<2x4xf32>) -> tensor<2x1x4xf32>
    return %0 : tensor<2x1x4xf32>
  }
  func.func @FullyConnected(%arg0: tensor<3x8xf32>) -> tensor<3x5xf32> {
    %0 = "tosa.const"() <{values = dense<[[0.113098145, -0.114013672, 0.487304688, 0.471191406, 0.181884766, 0.147460938, 0.184692383, -0.108886719], [-0.357666016, 0.217041016, 0.0248413086, -0.185913086, -0.0138778687, 0.381591797, 0.425292969, -0.139404297], [0.0701293945, -0.174560547, 0.0924072265, -0.158813477, -0.106201172, 0.382568359, -0.267333984, 0.120727539], [-0.407714844, 0.325927734, 2.812500e-01, -0.255371094, 0.368896484, -0.432617188, -0.160644531, -0.342773438], [-0.0486755371, 0.290283203, -0.263916016, -0.438964844, -0.0935668945, -0.295410156, -0.401123047, 0.0787353515]]> : tensor<5x8xf32>}> : () -> tensor<5x8xf32>
    %1 = "tosa.const"() <{values = dense<[-0.402587891, 0.343994141, -0.601074219, 0.884277343, -0.269775391]> : tensor<5xf32>}> : () -> tensor<5xf32>
    %2 = qnn.FullyConnected %arg0, %0, %1 : (tensor<3x8xf32>, tensor<5x8xf32>, tensor<5xf32>) -> tensor<3x5xf32>
    return %2 : tensor<3x5xf32>
  }
  func.func @Gather(%arg0: tensor<9x4xf32>) -> tensor<5x4xf32> {
    %0 = "tosa.const"() <{values = dense<[3, 0, 7, 3, 1]> : tensor<5xi32>}> : () -> tensor<5xi32>
    %1 = qnn.Gather %arg0, %0 : (tensor<9x4xf32>, tensor<5xi32>) -> tensor<5x4xf32>
    return %1 : tensor<5x4xf32>
  }
  func.func @GatherElements(%arg0: tensor<2x6x4xf32>, %arg1: tensor<2x9x4xi32>) -> tensor<2x9x4xf32> {
    %0 = qnn.GatherElements %arg0, %arg1 {axis = 1 : i32} : (tensor<2x6x4xf32>, tensor<2x9x4xi32>) -> tensor<2x9x4xf32>
    return %0 : tensor<2x9x4xf32>
  }
  func.func @GatherNd(%arg0: tensor<4x6x5xf32>, %arg1: tensor<9x2xi32>) -> tensor<9x5xf32> {
    %0 = qnn.GatherNd %arg0, %arg1 : (tensor<4x6x5xf32>, tensor<9x2xi32>) -> tensor<9x5xf32>
    return %0 : tensor<9x5xf32>
  }
  func.func @GroupNorm(%arg0: tensor<1x2x2x4xf32>) -> tensor<1x2x2x4xf32> {
    %0 = "tosa.const"() <{values = dense<[5.468750e-01, 0.2109375, 1.562500e-02, -0.3671875]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %1 = "tosa.const"() <{values = dense<[-0.91796875, -0.966796875, 0.626464844, 0.825683593]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %2 = qnn.GroupNorm %arg0, %0, %1 {epsilon = 1.000000e-03 : f32, group = 2 : i32} : (tensor<1x2x2x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x2x2x4xf32>
    return %2 : tensor<1x2x2x4xf32>
  }
  func.func @LayerNorm(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = "tosa.const"() <{values = dense<[5.468750e-01, 0.2109375, 1.562500e-02, -0.3671875]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %1 = "tosa.const"() <{values = dense<[-0.91796875, -0.966796875, 0.626464844, 0.825683593]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %2 = qnn.LayerNorm %arg0, %0, %1 {axes = array<i64: 2>, epsilon = 1.000000e-03 : f32} : (tensor<1x2x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x2x4xf32>
    return %2 : tensor<1x2x4xf32>
  }
  func.func @MatMul(%arg0: tensor<1x2x4xf32>, %arg1: tensor<1x4x3xf32>) -> tensor<1x2x3xf32> {
    %0 = qnn.MatMul %arg0, %arg1 : (tensor<1x2x4xf32>, tensor<1x4x3xf32>) -> tensor<1x2x3xf32>
    return %0 : tensor<1x2x3xf32>
  }
  func.func @Neuron(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseNeuron %arg0 {alpha = 2.500000e-01 : f32, beta = 5.000000e-01 : f32, operation = 2 : i32} : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Pack(%arg0: tensor<2x4xf32>, %arg1: tensor<2x4xf32>) -> tensor<2x2x4xf32> {
    %0 = qnn.Pack %arg0, %arg1 {axis = 1 : i32} : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x2x4xf32>
    return %0 : tensor<2x2x4xf32>
  }
  func.func @Pad(%arg0: tensor<1x2x4xf32>) -> tensor<1x5x5xf32> {
    %0 = qnn.Pad %arg0 {pad_amount = array<i64: 0, 0, 1, 2, 0, 1>, pad_constant_value = 1.000000e+00 : f32, scheme = 0 : i32} : (tensor<1x2x4xf32>) -> tensor<1x5x5xf32>
    return %0 : tensor<1x5x5xf32>
  }
  func.func @PoolAvg2d(%arg0: tensor<1x4x2x4xf32>) -> tensor<1x4x2x4xf32> {
    %0 = qnn.PoolAvg2d %arg0 {filter_size = array<i64: 3, 3>, pad_amount = array<i64: 1, 1, 1, 1>} : (tensor<1x4x2x4xf32>) -> tensor<1x4x2x4xf32>
    return %0 : tensor<1x4x2x4xf32>
  }
  func.func @PoolMax2d(%arg0: tensor<1x4x2x4xf32>) -> tensor<1x2x2x4xf32> {
    %0 = qnn.PoolMax2d %arg0 {filter_size = array<i64: 3, 2>, pad_amount = array<i64: 0, 1, 1, 1>, stride = array<i64: 2, 2>} : (tensor<1x4x2x4xf32>) -> tensor<1x2x2x4xf32>
    return %0 : tensor<1x2x2x4xf32>
  }
  func.func @Prelu(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = "tosa.const"() <{values = dense<[0.000000e+00, 1.250000e-01, 2.500000e-01, 3.750000e-01]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %1 = qnn.Prelu %arg0, %0 : (tensor<1x2x4xf32>, tensor<4xf32>) -> tensor<1x2x4xf32>
    return %1 : tensor<1x2x4xf32>
  }
  func.func @ReluMinMax(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ReluMinMax %arg0 {max_value = 7.500000e-01 : f32, min_value = -1.000000e+00 : f32} : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @Reshape(%arg0: tensor<1x2x4xf32>) -> tensor<4x2xf32> {
    %0 = qnn.Reshape %arg0 : (tensor<1x2x4xf32>) -> tensor<4x2xf32>
    return %0 : tensor<4x2xf32>
  }
  func.func @ResizeBilinear(%arg0: tensor<1x4x5x2xf32>) -> tensor<1x7x10x2xf32> {
    %0 = qnn.ResizeBilinear %arg0 {half_pixel_centers = true} : (tensor<1x4x5x2xf32>) -> tensor<1x7x10x2xf32>
    return %0 : tensor<1x7x10x2xf32>
  }
  func.func @ResizeNearestNeighbor(%arg0: tensor<1x4x5x2xf32>) -> tensor<1x7x10x2xf32> {
    %0 = qnn.ResizeNearestNeighbor %arg0 {align_corners = true} : (tensor<1x4x5x2xf32>) -> tensor<1x7x10x2xf32>
    return %0 : tensor<1x7x10x2xf32>
  }
  func.func @RmsNorm(%arg0: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = "tosa.const"() <{values = dense<[5.468750e-01, 0.2109375, 1.562500e-02, -0.3671875]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %1 = qnn.RmsNorm %arg0, %0 {axes = array<i64: 2>, epsilon = 1.000000e-03 : f32} : (tensor<1x2x4xf32>, tensor<4xf32>) -> tensor<1x2x4xf32>
    return %1 : tensor<1x2x4xf32>
  }
  func.func @ScatterElements(%arg0: tensor<2x6x4xf32>, %arg1: tensor<2x9x4xi32>, %arg2: tensor<2x9x4xf32>) -> tensor<2x6x4xf32> {
    %0 = qnn.ScatterElements %arg0, %arg1, %arg2 {axis = 1 : i32} : (tensor<2x6x4xf32>, tensor<2x9x4xi32>, tensor<2x9x4xf32>) -> tensor<2x6x4xf32>
    return %0 : tensor<2x6x4xf32>
  }
  func.func @ScatterNd(%arg0: tensor<9x4xf32>, %arg1: tensor<7x1xi32>, %arg2: tensor<7x4xf32>) -> tensor<9x4xf32> {
    %0 = qnn.ScatterNd %arg0, %arg1, %arg2 : (tensor<9x4xf32>, tensor<7x1xi32>, tensor<7x4xf32>) -> tensor<9x4xf32>
    return %0 : tensor<9x4xf32>
  }
  func.func @Select(%arg0: tensor<1x2x4xi1>, %arg1: tensor<1x2x4xf32>, %arg2: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
    %0 = qnn.ElementWiseSelect %arg0, %arg1, %arg2 : (tensor<1x2x4xi1>, tensor<1x2x4xf32>, tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
    return %0 : tensor<1x2x4xf32>
  }
  func.func @SpaceToDepth(%arg0: tensor<1x4x2x4xf32>) -> tensor<1x2x1x16xf32> {
    %0 = qnn.SpaceToDepth %arg0 {block_size = array<i64: 2, 2>} : (tensor<1x4x2x4xf32>) -> tensor<1x2x1x16xf32>
    return %0 : tensor<1x2x1x16xf32>
  }
  func.func @Split(%arg0: tensor<1x2x4xf32>) -> (tensor<1x1x4xf32>, tensor<1x1x4xf32>) {
    %0:2 = qnn.Split %arg0 {axis = 1 : i32, split_index = array<i64: 1>} : (tensor<1x2x4xf32>) -> (tensor<1x1x4xf32>, tensor<1x1x4xf32>)
    return %0#0, %0#1 : tensor<1x1x4xf32>, tensor<1x1x4xf32>
  }
  func.func @Squeeze(%arg0: tensor<1x2x4xf32>) -> tensor<2x4xf32> {
    %0 = qnn.Squeeze %arg0 {axes = array<i64: 0>} : (tensor<1x2x4xf32>) -> tensor<2x4xf32>
    return %0 : tensor<2x4xf32>
  }
  func.func @StridedSlice(%arg0: tensor<1x2x4x6xf32>) -> tensor<1x2x3x3xf32> {
    %0 = qnn.StridedSlice %arg0 {ranges = array<i64: 0, 1, 1, 0, 2, 1, 3, 0, -1, 1, 6, 2>} : (tensor<1x2x4x6xf32>) -> tensor<1x2x3x3xf32>
    return %0 : tensor<1x2x3x3xf32>
  }
  func.func @Tile(%arg0: tensor<1x2x4xf32>) -> tensor<1x6x8xf32> {
    %0 = qnn.Tile %arg0 {multiples = array<i64: 1, 3, 2>} : (tensor<1x2x4xf32>) -> tensor<1x6x8xf32>
    return %0 : tensor<1x6x8xf32>
  }
  func.func @TopK(%arg0: tensor<1x2x4xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xi32>) {
    %0:2 = qnn.TopK %arg0 {k = 2 : i32} : (tensor<1x2x4xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xi32>)
    return %0#0, %0#1 : tensor<1x2x2xf32>, tensor<1x2x2xi32>
  }
  func.func @Transpose(%arg0: tensor<1x2x4xf32>) -> tensor<4x2x1xf32> {
    %0 = qnn.Transpose %arg0 {perm = array<i64: 2, 1, 0>} : (tensor<1x2x4xf32>) -> tensor<4x2x1xf32>
    return %0 : tensor<4x2x1xf32>
  }
  func.func @TransposeConv2d(%arg0: tensor<1x3x3x4xf32>) -> tensor<1x5x6x3xf32> {
    %0 = "tosa.const"() <{values = dense<"0x006063BC0060C33E00C0D93E00C00EBE00A08F3D00C032BE0040BD3D00A022BE0080D9BD00E0C33E00E088BE0040F73D00C0D0BE00E0A63E0000903E00C082BE00E0BC3E0080DDBE008024BE0080AFBE006047BD00A0943E002087BE00C0E0BE00A0BFBD004097BE0060CDBE0040A13D00004ABE00A02C3E00C096BE00E0DD3E006007BE0000C6BE00A0013E0060D63E00606FBD0020E43E0020D6B8002096BD0040F13D0060F83E0040E13E006020BD0060813E008025BB0060EB3C00608F3E0040ABBD00406B3E00E0533E00C0D83E0040C1BE00E0653E0080D63E00C0EA3E0080F3BE0080B63E0080F13E0060E53E0040B0BE0020ED3E00A0C33E00C0A13E00A0A0BC004086BE0080973E0080D43E00C06ABE00401C3D00C065BD0040D83E0080E6BE00E0683E0080E53D00A0ECBE00005C3E00E0F2BE0060813E00E04C3C0040D73E00C0D9BE0040AB3E0060D9BE00401CBE00E08BBD00E0E93E00C0793D000072BE00A081BE00C0C23E008089BE0060BCBE006054BE00E0AC3D0020593D00609B3E00C0723D006054BE00E0AEBD00A09F3E00E0FD3D0060E63E000003BE0020533D0080BC3D00C0AE3E00E0B1BE"> : tensor<3x3x4x3xf32>}> : () -> tensor<3x3x4x3xf32>
    %1 = "tosa.const"() <{values = dense<[-0.187011719, 0.819824218, -0.9140625]> : tensor<3xf32>}> : () -> tensor<3xf32>
    %2 = qnn.TransposeConv2d %arg0, %0, %1 {output_padding = array<i64: 1, 0>, pad_amount = array<i64: 1, 2, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x3x3x4xf32>, tensor<3x3x4x3xf32>, tensor<3xf32>) -> tensor<1x5x6x3xf32>
    return %2 : tensor<1x5x6x3xf32>
  }
}
