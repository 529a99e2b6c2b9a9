module {
  func.func @adaptive_avg(%arg0: tensor<1x5x4x1xf32>) -> tensor<1x3x3x1xf32> {
    %0 = tosa_lite.adaptive_avg_pool2d %arg0 {output_size = array<i64: 3, 3>} : (tensor<1x5x4x1xf32>) -> tensor<1x3x3x1xf32>
    return %0 : tensor<1x3x3x1xf32>
  }
  func.func @adaptive_avg_i8(%arg0: tensor<1x5x4x1xi8>) -> tensor<1x2x3x1xi8> {
    %0 = tosa_lite.adaptive_avg_pool2d %arg0 {output_size = array<i64: 2, 3>} : (tensor<1x5x4x1xi8>) -> tensor<1x2x3x1xi8>
    return %0 : tensor<1x2x3x1xi8>
  }
  func.func @adaptive_max(%arg0: tensor<1x5x4x1xf32>) -> tensor<1x3x3x1xf32> {
    %0 = tosa_lite.adaptive_max_pool2d %arg0 {output_size = array<i64: 3, 3>} : (tensor<1x5x4x1xf32>) -> tensor<1x3x3x1xf32>
    return %0 : tensor<1x3x3x1xf32>
  }
  func.func @avg_defaults(%arg0: tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32> {
    %0 = tosa_lite.avg_pool %arg0 {kernel = array<i64: 2, 2>} : (tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32>
    return %0 : tensor<1x3x3x1xf32>
  }
  func.func @avg_padded(%arg0: tensor<1x5x6x1xf32>) -> tensor<1x3x3x1xf32> {
    %0 = tosa_lite.avg_pool %arg0 {ceil_mode = true, count_include_pad = true, dilation = array<i64: 1, 2>, kernel = array<i64: 3, 2>, pad = array<i64: 1, 1, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x5x6x1xf32>) -> tensor<1x3x3x1xf32>
    return %0 : tensor<1x3x3x1xf32>
  }
  func.func @avg_1d_i8(%arg0: tensor<1x7x2xi8>) -> tensor<1x7x2xi8> {
    %0 = tosa_lite.avg_pool %arg0 {kernel = array<i64: 3>, pad = array<i64: 1, 1>} : (tensor<1x7x2xi8>) -> tensor<1x7x2xi8>
    return %0 : tensor<1x7x2xi8>
  }
  func.func @max_defaults(%arg0: tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32> {
    %0 = tosa_lite.max_pool %arg0 {kernel = array<i64: 2, 2>} : (tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32>
    return %0 : tensor<1x3x3x1xf32>
  }
  func.func @max_indices(%arg0: tensor<1x5x6x2xf32>) -> (tensor<1x3x3x2xf32>, tensor<1x3x3x2xi32>) {
    %0:2 = tosa_lite.max_pool %arg0 {ceil_mode = true, dilation = array<i64: 1, 2>, kernel = array<i64: 3, 2>, pad = array<i64: 1, 1, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x5x6x2xf32>) -> (tensor<1x3x3x2xf32>, tensor<1x3x3x2xi32>)
    return %0#0, %0#1 : tensor<1x3x3x2xf32>, tensor<1x3x3x2xi32>
  }
  func.func @max_3d_i16(%arg0: tensor<1x3x3x3x1xi16>) -> tensor<1x2x2x2x1xi16> {
    %0 = tosa_lite.max_pool %arg0 {kernel = array<i64: 2, 2, 2>} : (tensor<1x3x3x3x1xi16>) -> tensor<1x2x2x2x1xi16>
    return %0 : tensor<1x2x2x2x1xi16>
  }
  func.func @roi_defaults(%arg0: tensor<1x5x6x1xf32>, %arg1: tensor<3x5xf32>) -> tensor<3x2x2x1xf32> {
    %0 = tosa_lite.max_roi_pool %arg0, %arg1 {pooled_shape = array<i64: 2, 2>} : (tensor<1x5x6x1xf32>, tensor<3x5xf32>) -> tensor<3x2x2x1xf32>
    return %0 : tensor<3x2x2x1xf32>
  }
  func.func @roi_i8(%arg0: tensor<1x5x6x1xi8>, %arg1: tensor<3x5xf32>) -> tensor<3x3x2x1xi8> {
    %0 = tosa_lite.max_roi_pool %arg0, %arg1 {bin_edges = FLOAT32, pooled_shape = array<i64: 3, 2>, spatial_scale = 5.000000e-01 : f32, zero_point = -5 : i32} : (tensor<1x5x6x1xi8>, tensor<3x5xf32>) -> tensor<3x3x2x1xi8>
    return %0 : tensor<3x3x2x1xi8>
  }
  func.func @scatter_defaults(%arg0: tensor<4x5xf32>, %arg1: tensor<2x5xi32>, %arg2: tensor<2x5xf32>) -> tensor<4x5xf32> {
    %0 = tosa_lite.scatter_elements %arg0, %arg1, %arg2 : (tensor<4x5xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<4x5xf32>
    return %0 : tensor<4x5xf32>
  }
  func.func @scatter_add(%arg0: tensor<2x4xf32>, %arg1: tensor<2x5xi32>, %arg2: tensor<2x5xf32>) -> tensor<2x4xf32> {
    %0 = tosa_lite.scatter_elements %arg0, %arg1, %arg2 {axis = 1 : i32, reduction = ADD} : (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>
    return %0 : tensor<2x4xf32>
  }
  func.func @scatter_mul(%arg0: tensor<2x4xf32>, %arg1: tensor<2x5xi32>, %arg2: tensor<2x5xf32>) -> tensor<2x4xf32> {
    %0 = tosa_lite.scatter_elements %arg0, %arg1, %arg2 {axis = 1 : i32, reduction = MUL} : (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>
    return %0 : tensor<2x4xf32>
  }
  func.func @scatter_max(%arg0: tensor<2x4xf32>, %arg1: tensor<2x5xi32>, %arg2: tensor<2x5xf32>) -> tensor<2x4xf32> {
    %0 = tosa_lite.scatter_elements %arg0, %arg1, %arg2 {axis = 1 : i32, reduction = MAX} : (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>
    return %0 : tensor<2x4xf32>
  }
  func.func @scatter_min(%arg0: tensor<2x4xf32>, %arg1: tensor<2x5xi32>, %arg2: tensor<2x5xf32>) -> tensor<2x4xf32> {
    %0 = tosa_lite.scatter_elements %arg0, %arg1, %arg2 {axis = 1 : i32, reduction = MIN} : (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>
    return %0 : tensor<2x4xf32>
  }
}
