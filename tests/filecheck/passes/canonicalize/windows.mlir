// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// CHECK-LABEL: @kernel_from_dims(
// CHECK-NEXT: tosa.max_pool2d %arg0 {kernel = array<i64: 2, 3>, nan_mode = IGNORE, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 3>}
func.func @kernel_from_dims(%arg0: tensor<1x4x6x2xf32>) -> tensor<1x?x?x2xf32> {
  %0 = tosa.dim %arg0 {axis = 1 : i32} : (tensor<1x4x6x2xf32>) -> !tosa.shape<1>
  %1 = tosa.dim %arg0 {axis = 2 : i32} : (tensor<1x4x6x2xf32>) -> !tosa.shape<1>
  %2 = tosa.concat_shape %0, %1 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = tosa.div_floor_shape %2, %3 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %5 = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %6 = tosa.max_pool2d_adaptive %arg0, %4, %4, %5 {nan_mode = IGNORE} : (tensor<1x4x6x2xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x?x?x2xf32>
  return %6 : tensor<1x?x?x2xf32>
}

// CHECK-LABEL: @adaptive_keeps_zero_points(
// CHECK-NEXT: %0 = "tosa.const"() <{values = dense<3>
// CHECK-NEXT: %1 = "tosa.const"() <{values = dense<-5>
// CHECK-NEXT: tosa.avg_pool2d %arg0, %0, %1 {acc_type = i32, kernel = array<i64: 2, 2>
func.func @adaptive_keeps_zero_points(%arg0: tensor<1x4x4x1xi8>) -> tensor<1x2x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<-5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.avg_pool2d_adaptive %arg0, %0, %1, %2, %2, %3 {acc_type = i32} : (tensor<1x4x4x1xi8>, tensor<1xi8>, tensor<1xi8>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x2x2x1xi8>
  return %4 : tensor<1x2x2x1xi8>
}

// CHECK-LABEL: @unit_pools(
// CHECK-NEXT: return %arg0
func.func @unit_pools(%arg0: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.avg_pool2d %0, %1, %1 {acc_type = f32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x2xf32>
  return %2 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @unit_pool_ignoring_nan(
// CHECK-NEXT: tosa.max_pool2d
func.func @unit_pool_ignoring_nan(%arg0: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 1, 1>, nan_mode = IGNORE, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %0 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @pool_of_one_pixel(
// CHECK-NEXT: return %arg0
func.func @pool_of_one_pixel(%arg0: tensor<1x1x1x2xi8>) -> tensor<1x1x1x2xi8> {
  %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 2, 2>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x2xi8>) -> tensor<1x1x1x2xi8>
  return %0 : tensor<1x1x1x2xi8>
}

// CHECK-LABEL: @pad_into_conv(
// CHECK-NOT: tosa.pad
// CHECK: tosa.conv2d %arg0
// CHECK-SAME: pad = array<i64: 2, 0, 0, 1>
func.func @pad_into_conv(%arg0: tensor<1x3x3x2xf32>) -> tensor<1x4x3x2xf32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x3x3x2xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %3 = "tosa.const"() <{values = dense<[[[[-2.000000e+00, -1.000000e+00], [0.000000e+00, 1.000000e+00]], [[2.000000e+00, -2.000000e+00], [-1.000000e+00, 0.000000e+00]]], [[[1.000000e+00, 2.000000e+00], [-2.000000e+00, -1.000000e+00]], [[0.000000e+00, 1.000000e+00], [2.000000e+00, -2.000000e+00]]]]> : tensor<2x2x2x2xf32>}> : () -> tensor<2x2x2x2xf32>
  %4 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %5 = tosa.conv2d %2, %3, %4, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<2x2x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x3x2xf32>
  return %5 : tensor<1x4x3x2xf32>
}

// CHECK-LABEL: @pad_into_depthwise(
// CHECK-NOT: tosa.pad
// CHECK: tosa.depthwise_conv2d %arg0
// CHECK-SAME: pad = array<i64: 2, 0, 0, 1>
func.func @pad_into_depthwise(%arg0: tensor<1x3x3x2xi8>) -> tensor<1x4x3x4xi32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x3x3x2xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x4x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-2, -1], [0, 1]], [[2, -2], [-1, 0]]], [[[1, 2], [-2, -1]], [[0, 1], [2, -2]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %4 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.depthwise_conv2d %2, %3, %4, %1, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xi8>, tensor<2x2x2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x3x4xi32>
  return %6 : tensor<1x4x3x4xi32>
}

// CHECK-LABEL: @pad_into_conv3d(
// CHECK-NOT: tosa.pad
// CHECK: tosa.conv3d %arg0
// CHECK-SAME: pad = array<i64: 1, 1, 0, 0, 1, 0>
func.func @pad_into_conv3d(%arg0: tensor<1x2x2x2x1xf32>) -> tensor<1x3x1x2x1xf32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 0, 1, 0, 0, 1, 0, 0, 0]> : tensor<10xindex>} : () -> !tosa.shape<10>
  %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x2x2x2x1xf32>, !tosa.shape<10>, tensor<1xf32>) -> tensor<1x3x2x3x1xf32>
  %3 = "tosa.const"() <{values = dense<[[[[[-2.000000e+00], [-1.000000e+00]], [[0.000000e+00], [1.000000e+00]]], [[[2.000000e+00], [-2.000000e+00]], [[-1.000000e+00], [0.000000e+00]]]]]> : tensor<1x2x2x2x1xf32>}> : () -> tensor<1x2x2x2x1xf32>
  %4 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %5 = tosa.conv3d %2, %3, %4, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 1, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x3x2x3x1xf32>, tensor<1x2x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x1x2x1xf32>
  return %5 : tensor<1x3x1x2x1xf32>
}

// CHECK-LABEL: @pad_that_is_not_the_zero_point(
// CHECK: tosa.pad
func.func @pad_that_is_not_the_zero_point(%arg0: tensor<1x3x3x2xi8>) -> tensor<1x4x3x2xi32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x3x3x2xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x4x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-2, -1], [0, 1]], [[2, -2], [-1, 0]]], [[[1, 2], [-2, -1]], [[0, 1], [2, -2]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %4 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %1 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xi8>, tensor<2x2x2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x3x2xi32>
  return %6 : tensor<1x4x3x2xi32>
}

// CHECK-LABEL: @pad_of_channels(
// CHECK: tosa.pad
func.func @pad_of_channels(%arg0: tensor<1x3x3x1xf32>) -> tensor<1x3x2x2xf32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 0, 0, 0, 0, 0, 1]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x3x3x2xf32>
  %3 = "tosa.const"() <{values = dense<[[[[-2.000000e+00, -1.000000e+00], [0.000000e+00, 1.000000e+00]], [[2.000000e+00, -2.000000e+00], [-1.000000e+00, 0.000000e+00]]], [[[1.000000e+00, 2.000000e+00], [-2.000000e+00, -1.000000e+00]], [[0.000000e+00, 1.000000e+00], [2.000000e+00, -2.000000e+00]]]]> : tensor<2x2x2x2xf32>}> : () -> tensor<2x2x2x2xf32>
  %4 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %5 = tosa.conv2d %2, %3, %4, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>, tensor<2x2x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x2x2xf32>
  return %5 : tensor<1x3x2x2xf32>
}

// CHECK-LABEL: @pad_into_max_pool(
// CHECK-NEXT: tosa.max_pool2d %arg0
// CHECK-SAME: pad = array<i64: 1, 0, 0, 1>
func.func @pad_into_max_pool(%arg0: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() <{values = dense<0xFF800000> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x3x3x2xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %3 = tosa.max_pool2d %2 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>) -> tensor<1x3x3x2xf32>
  return %3 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @pad_into_integer_max_pool(
// CHECK-NEXT: tosa.max_pool2d %arg0
func.func @pad_into_integer_max_pool(%arg0: tensor<1x3x3x2xi8>) -> tensor<1x3x3x2xi8> {
  %0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x3x3x2xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x4x2xi8>
  %3 = tosa.max_pool2d %2 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xi8>) -> tensor<1x3x3x2xi8>
  return %3 : tensor<1x3x3x2xi8>
}

// CHECK-LABEL: @pad_wins_over_ignored_nan(
// CHECK: tosa.pad
func.func @pad_wins_over_ignored_nan(%arg0: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() <{values = dense<0xFF800000> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x3x3x2xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %3 = tosa.max_pool2d %2 {kernel = array<i64: 2, 2>, nan_mode = IGNORE, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>) -> tensor<1x3x3x2xf32>
  return %3 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @nearest_resize_by_one(
// CHECK-NEXT: return %arg0
func.func @nearest_resize_by_one(%arg0: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa.const_shape {values = dense<2> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.resize %arg0, %0, %1, %1 {mode = NEAREST_NEIGHBOR} : (tensor<1x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x2xf32>
  return %2 : tensor<1x3x3x2xf32>
}

// A neighbour's infinity times a weight of 0 is NaN.
// CHECK-LABEL: @bilinear_resize_by_one(
// CHECK: tosa.resize
func.func @bilinear_resize_by_one(%arg0: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa.const_shape {values = dense<2> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.resize %arg0, %0, %1, %1 {mode = BILINEAR} : (tensor<1x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x2xf32>
  return %2 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @ignoring_pool_of_one_pixel_and_a_dynamic_batch(
// CHECK-NEXT: tosa.max_pool2d %arg0
func.func @ignoring_pool_of_one_pixel_and_a_dynamic_batch(%arg0: tensor<?x1x1x2xf32>) -> tensor<?x1x1x2xf32> {
  %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 1, 1>, nan_mode = IGNORE, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<?x1x1x2xf32>) -> tensor<?x1x1x2xf32>
  return %0 : tensor<?x1x1x2xf32>
}
