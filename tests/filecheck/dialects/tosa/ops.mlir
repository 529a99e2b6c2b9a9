// Every op keeps its text through each spelling.
// RUN: tosa-lite-opt %s | filecheck %s
// RUN: tosa-lite-opt %s --tosa-syntax=keyword | tosa-lite-opt --tosa-syntax=quoted | tosa-lite-opt --mlir-print-op-generic | tosa-lite-opt --tosa-syntax=attr-dict | filecheck %s

// CHECK-LABEL: func.func @unary(
func.func @unary(%arg0: tensor<4xf32>, %arg1: tensor<4xi32>, %arg2: tensor<4xi1>, %arg3: tensor<1xf32>) {
  // CHECK: %0 = tosa.abs %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %0 = tosa.abs %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %1 = tosa.ceil %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.ceil %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %2 = tosa.cos %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.cos %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %3 = tosa.erf %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %3 = tosa.erf %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %4 = tosa.exp %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %4 = tosa.exp %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %5 = tosa.floor %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %5 = tosa.floor %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %6 = tosa.identity %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %6 = tosa.identity %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %7 = tosa.log %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %7 = tosa.log %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %8 = tosa.reciprocal %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %8 = tosa.reciprocal %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %9 = tosa.rsqrt %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %9 = tosa.rsqrt %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %10 = tosa.sigmoid %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %10 = tosa.sigmoid %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %11 = tosa.sin %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %11 = tosa.sin %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %12 = tosa.tanh %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %12 = tosa.tanh %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %13 = tosa.bitwise_not %arg1 : (tensor<4xi32>) -> tensor<4xi32>
  %13 = tosa.bitwise_not %arg1 : (tensor<4xi32>) -> tensor<4xi32>
  // CHECK: %14 = tosa.clz %arg1 : (tensor<4xi32>) -> tensor<4xi32>
  %14 = tosa.clz %arg1 : (tensor<4xi32>) -> tensor<4xi32>
  // CHECK: %15 = tosa.logical_not %arg2 : (tensor<4xi1>) -> tensor<4xi1>
  %15 = tosa.logical_not %arg2 : (tensor<4xi1>) -> tensor<4xi1>
  // CHECK: %16 = tosa.negate %arg0, %arg3, %arg3 : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  %16 = tosa.negate %arg0, %arg3, %arg3 : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  // CHECK: %17 = tosa.clamp %arg0 {max_val = 0x7F800000 : f32, min_val = 0.000000e+00 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  %17 = tosa.clamp %arg0 {max_val = 0x7F800000 : f32, min_val = 0.000000e+00 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %18 = tosa.cast %arg0 : (tensor<4xf32>) -> tensor<4xi32>
  %18 = tosa.cast %arg0 : (tensor<4xf32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: func.func @binary(
func.func @binary(%arg0: tensor<4xf32>, %arg1: tensor<1xf32>, %arg2: tensor<1xi8>, %arg3: tensor<4xi32>, %arg4: tensor<4xi1>) {
  // CHECK: %0 = tosa.add %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %0 = tosa.add %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  // CHECK: %1 = tosa.sub %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %1 = tosa.sub %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  // CHECK: %2 = tosa.pow %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %2 = tosa.pow %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  // CHECK: %3 = tosa.minimum %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %3 = tosa.minimum %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  // CHECK: %4 = tosa.maximum %arg0, %arg1 {nan_mode = IGNORE} : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %4 = tosa.maximum %arg0, %arg1 {nan_mode = IGNORE} : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  // CHECK: %5 = tosa.mul %arg0, %arg1, %arg2 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %5 = tosa.mul %arg0, %arg1, %arg2 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  // CHECK: %6 = tosa.arithmetic_right_shift %arg3, %arg3 {round = true} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %6 = tosa.arithmetic_right_shift %arg3, %arg3 {round = true} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK: %7 = tosa.bitwise_and %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %7 = tosa.bitwise_and %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK: %8 = tosa.bitwise_or %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %8 = tosa.bitwise_or %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK: %9 = tosa.bitwise_xor %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %9 = tosa.bitwise_xor %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK: %10 = tosa.intdiv %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %10 = tosa.intdiv %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK: %11 = tosa.logical_left_shift %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %11 = tosa.logical_left_shift %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK: %12 = tosa.logical_right_shift %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %12 = tosa.logical_right_shift %arg3, %arg3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // CHECK: %13 = tosa.logical_and %arg4, %arg4 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %13 = tosa.logical_and %arg4, %arg4 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  // CHECK: %14 = tosa.logical_or %arg4, %arg4 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %14 = tosa.logical_or %arg4, %arg4 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  // CHECK: %15 = tosa.logical_xor %arg4, %arg4 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %15 = tosa.logical_xor %arg4, %arg4 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  // CHECK: %16 = tosa.equal %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  %16 = tosa.equal %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  // CHECK: %17 = tosa.greater %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  %17 = tosa.greater %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  // CHECK: %18 = tosa.greater_equal %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  %18 = tosa.greater_equal %arg0, %arg1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  // CHECK: %19 = tosa.select %arg4, %arg0, %arg1 : (tensor<4xi1>, tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %19 = tosa.select %arg4, %arg0, %arg1 : (tensor<4xi1>, tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: func.func @quantized(
func.func @quantized(%arg0: tensor<4xi8>, %arg1: tensor<256xi8>, %arg2: tensor<4xi32>, %arg3: tensor<1xi32>, %arg4: tensor<1xi8>) {
  // CHECK: %0 = tosa.table %arg0, %arg1 : (tensor<4xi8>, tensor<256xi8>) -> tensor<4xi8>
  %0 = tosa.table %arg0, %arg1 : (tensor<4xi8>, tensor<256xi8>) -> tensor<4xi8>
  // CHECK: %1 = tosa.rescale %arg2, %arg3, %arg4, %arg3, %arg4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  %1 = tosa.rescale %arg2, %arg3, %arg4, %arg3, %arg4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  // CHECK: %2 = tosa.apply_scale %arg2, %arg2, %arg0 {rounding_mode = SINGLE_ROUND} : (tensor<4xi32>, tensor<4xi32>, tensor<4xi8>) -> tensor<4xi32>
  %2 = tosa.apply_scale %arg2, %arg2, %arg0 {rounding_mode = SINGLE_ROUND} : (tensor<4xi32>, tensor<4xi32>, tensor<4xi8>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: func.func @reductions(
func.func @reductions(%arg0: tensor<4xf32>, %arg1: tensor<4xi1>) {
  // CHECK: %0 = tosa.reduce_min %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
  %0 = tosa.reduce_min %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
  // CHECK: %1 = tosa.reduce_product %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
  %1 = tosa.reduce_product %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
  // CHECK: %2 = tosa.reduce_sum %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
  %2 = tosa.reduce_sum %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
  // CHECK: %3 = tosa.reduce_max %arg0 {axis = 0 : i32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<1xf32>
  %3 = tosa.reduce_max %arg0 {axis = 0 : i32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<1xf32>
  // CHECK: %4 = tosa.reduce_all %arg1 {axis = 0 : i32} : (tensor<4xi1>) -> tensor<1xi1>
  %4 = tosa.reduce_all %arg1 {axis = 0 : i32} : (tensor<4xi1>) -> tensor<1xi1>
  // CHECK: %5 = tosa.reduce_any %arg1 {axis = 0 : i32} : (tensor<4xi1>) -> tensor<1xi1>
  %5 = tosa.reduce_any %arg1 {axis = 0 : i32} : (tensor<4xi1>) -> tensor<1xi1>
  // CHECK: %6 = tosa.argmax %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<i32>
  %6 = tosa.argmax %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<i32>
  // CHECK: %7 = tosa.argmin %arg0 {axis = 0 : i32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<i32>
  %7 = tosa.argmin %arg0 {axis = 0 : i32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<i32>
  return
}

// CHECK-LABEL: func.func @layout(
func.func @layout(%arg0: tensor<4xf32>, %arg1: tensor<1xf32>, %arg2: !tosa.shape<2>, %arg3: !tosa.shape<1>, %arg4: tensor<2x3xf32>, %arg5: tensor<1x4x2xf32>, %arg6: tensor<1x4xi32>, %arg7: tensor<1xi32>) {
  // CHECK: %0 = tosa.concat %arg0, %arg1 {axis = 0 : i32} : (tensor<4xf32>, tensor<1xf32>) -> tensor<5xf32>
  %0 = tosa.concat %arg0, %arg1 {axis = 0 : i32} : (tensor<4xf32>, tensor<1xf32>) -> tensor<5xf32>
  // CHECK: %1 = tosa.pad %arg0, %arg2, %arg1 : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<?xf32>
  %1 = tosa.pad %arg0, %arg2, %arg1 : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<?xf32>
  // CHECK: %2 = tosa.reshape %arg0, %arg2 : (tensor<4xf32>, !tosa.shape<2>) -> tensor<2x2xf32>
  %2 = tosa.reshape %arg0, %arg2 : (tensor<4xf32>, !tosa.shape<2>) -> tensor<2x2xf32>
  // CHECK: %3 = tosa.reverse %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  %3 = tosa.reverse %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %4 = tosa.slice %arg0, %arg3, %arg3 : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xf32>
  %4 = tosa.slice %arg0, %arg3, %arg3 : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xf32>
  // CHECK: %5 = tosa.tile %arg0, %arg3 : (tensor<4xf32>, !tosa.shape<1>) -> tensor<*xf32>
  %5 = tosa.tile %arg0, %arg3 : (tensor<4xf32>, !tosa.shape<1>) -> tensor<*xf32>
  // CHECK: %6 = tosa.transpose %arg4 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %6 = tosa.transpose %arg4 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  // CHECK: %7 = tosa.gather %arg5, %arg6 : (tensor<1x4x2xf32>, tensor<1x4xi32>) -> tensor<1x4x2xf32>
  %7 = tosa.gather %arg5, %arg6 : (tensor<1x4x2xf32>, tensor<1x4xi32>) -> tensor<1x4x2xf32>
  // CHECK: %8 = tosa.row_gather %arg5, %arg6, %arg7 : (tensor<1x4x2xf32>, tensor<1x4xi32>, tensor<1xi32>) -> tensor<1x?x2xf32>
  %8 = tosa.row_gather %arg5, %arg6, %arg7 : (tensor<1x4x2xf32>, tensor<1x4xi32>, tensor<1xi32>) -> tensor<1x?x2xf32>
  // CHECK: %9 = tosa.scatter %arg5, %arg6, %arg5 : (tensor<1x4x2xf32>, tensor<1x4xi32>, tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  %9 = tosa.scatter %arg5, %arg6, %arg5 : (tensor<1x4x2xf32>, tensor<1x4xi32>, tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  return
}

// CHECK-LABEL: func.func @windows(
func.func @windows(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<1xf32>, %arg2: !tosa.shape<2>, %arg3: !tosa.shape<4>, %arg4: tensor<2x1x1x2xf32>, %arg5: tensor<1x1x2x1xf32>, %arg6: tensor<1x1x1x1x1xf32>) {
  // CHECK: %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
  %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
  // CHECK: %1 = tosa.avg_pool2d %arg0, %arg1, %arg1 {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %1 = tosa.avg_pool2d %arg0, %arg1, %arg1 {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  // CHECK: %2 = tosa.max_pool2d_adaptive %arg0, %arg2, %arg2, %arg3 {nan_mode = IGNORE} : (tensor<1x4x4x2xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  %2 = tosa.max_pool2d_adaptive %arg0, %arg2, %arg2, %arg3 {nan_mode = IGNORE} : (tensor<1x4x4x2xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  // CHECK: %3 = tosa.avg_pool2d_adaptive %arg0, %arg1, %arg1, %arg2, %arg2, %arg3 {acc_type = f32} : (tensor<1x4x4x2xf32>, tensor<1xf32>, tensor<1xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  %3 = tosa.avg_pool2d_adaptive %arg0, %arg1, %arg1, %arg2, %arg2, %arg3 {acc_type = f32} : (tensor<1x4x4x2xf32>, tensor<1xf32>, tensor<1xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  // CHECK: %4 = tosa.conv2d %arg0, %arg4, %arg1, %arg1, %arg1 {acc_type = f32, dilation = array<i64: 1, 1>, local_bound = true, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %4 = tosa.conv2d %arg0, %arg4, %arg1, %arg1, %arg1 {acc_type = f32, dilation = array<i64: 1, 1>, local_bound = true, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  // CHECK: %5 = tosa.depthwise_conv2d %arg0, %arg5, %arg1, %arg1, %arg1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<1x1x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %5 = tosa.depthwise_conv2d %arg0, %arg5, %arg1, %arg1, %arg1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<1x1x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  // CHECK: %6 = tosa.transpose_conv2d %arg0, %arg4, %arg1, %arg1, %arg1 {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %6 = tosa.transpose_conv2d %arg0, %arg4, %arg1, %arg1, %arg1 {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  // CHECK: %7 = tosa.conv3d %arg6, %arg6, %arg1, %arg1, %arg1 {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x1x1x1x1xf32>, tensor<1x1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1x1xf32>
  %7 = tosa.conv3d %arg6, %arg6, %arg1, %arg1, %arg1 {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x1x1x1x1xf32>, tensor<1x1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1x1xf32>
  // CHECK: %8 = tosa.resize %arg0, %arg3, %arg2, %arg2 {mode = BILINEAR} : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x2x2xf32>
  %8 = tosa.resize %arg0, %arg3, %arg2, %arg2 {mode = BILINEAR} : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x2x2xf32>
  return
}

// CHECK-LABEL: func.func @linear_algebra(
func.func @linear_algebra(%arg0: tensor<1x2x2xf32>, %arg1: tensor<1xf32>, %arg2: tensor<2x2xf32>) {
  // CHECK: %0 = tosa.matmul %arg0, %arg0, %arg1, %arg1 : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  %0 = tosa.matmul %arg0, %arg0, %arg1, %arg1 : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  // CHECK: %1 = tosa.matmul_t %arg0, %arg2, %arg1, %arg1 : (tensor<1x2x2xf32>, tensor<2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  %1 = tosa.matmul_t %arg0, %arg2, %arg1, %arg1 : (tensor<1x2x2xf32>, tensor<2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  // CHECK: %output_real, %output_imag = tosa.fft2d %arg0, %arg0 {inverse = true} : (tensor<1x2x2xf32>, tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  %output_real, %output_imag = tosa.fft2d %arg0, %arg0 {inverse = true} : (tensor<1x2x2xf32>, tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  // CHECK: %output_real_0, %output_imag_1 = tosa.rfft2d %arg0 : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  %output_real_0, %output_imag_1 = tosa.rfft2d %arg0 : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  return
}

// CHECK-LABEL: func.func @shapes(
func.func @shapes(%arg0: tensor<4xf32>, %arg1: !tosa.shape<2>, %arg2: tensor<1xi32>) {
  // CHECK: %0 = tosa.const_shape  {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.const_shape  {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // CHECK: %1 = tosa.dim %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> !tosa.shape<1>
  %1 = tosa.dim %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> !tosa.shape<1>
  // CHECK: %2 = tosa.add_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %2 = tosa.add_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %3 = tosa.sub_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %3 = tosa.sub_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %4 = tosa.mul_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %4 = tosa.mul_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %5 = tosa.div_ceil_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %5 = tosa.div_ceil_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %6 = tosa.div_floor_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %6 = tosa.div_floor_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %7 = tosa.mod_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %7 = tosa.mod_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %8 = tosa.max_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %8 = tosa.max_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %9 = tosa.min_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %9 = tosa.min_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %10 = tosa.exp2_shape %arg1 : (!tosa.shape<2>) -> !tosa.shape<2>
  %10 = tosa.exp2_shape %arg1 : (!tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %11 = tosa.log2_ceil_shape %arg1 : (!tosa.shape<2>) -> !tosa.shape<2>
  %11 = tosa.log2_ceil_shape %arg1 : (!tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %12 = tosa.log2_floor_shape %arg1 : (!tosa.shape<2>) -> !tosa.shape<2>
  %12 = tosa.log2_floor_shape %arg1 : (!tosa.shape<2>) -> !tosa.shape<2>
  // CHECK: %13 = tosa.concat_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<4>
  %13 = tosa.concat_shape %arg1, %arg1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<4>
  // CHECK: %14 = tosa.slice_shape %arg1, %arg2, %arg2 : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<1>
  %14 = tosa.slice_shape %arg1, %arg2, %arg2 : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<1>
  // CHECK: tosa.assert_equal_shape %arg1, %arg1 {allow_broadcast = true} : (!tosa.shape<2>, !tosa.shape<2>) -> ()
  tosa.assert_equal_shape %arg1, %arg1 {allow_broadcast = true} : (!tosa.shape<2>, !tosa.shape<2>) -> ()
  return
}

// CHECK-LABEL: func.func @block_scaled(
func.func @block_scaled(%arg0: tensor<1x2x32xf8E4M3FN>, %arg1: tensor<1x2x1xf8E8M0FNU>, %arg2: tensor<1x2x32xf32>, %arg3: tensor<1x1x2x32xf8E4M3FN>, %arg4: tensor<1x1x2x1xf8E8M0FNU>, %arg5: tensor<1xf32>, %arg6: !tosa.shape<4>, %arg7: !tosa.shape<2>, %arg8: !tosa.shape<3>, %arg9: tensor<1x2xi32>, %arg10: tensor<1xi32>) {
  // CHECK: %0 = tosa.cast_from_block_scaled %arg0, %arg1 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>) -> tensor<1x2x32xf32>
  %0 = tosa.cast_from_block_scaled %arg0, %arg1 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>) -> tensor<1x2x32xf32>
  // CHECK: %output_data, %output_scale = tosa.cast_to_block_scaled %arg2 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf32>) -> (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>)
  %output_data, %output_scale = tosa.cast_to_block_scaled %arg2 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf32>) -> (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>)
  // CHECK: %1 = tosa.matmul_t_block_scaled %arg0, %arg1, %arg0, %arg1 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>, tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>) -> tensor<1x2x2xf32>
  %1 = tosa.matmul_t_block_scaled %arg0, %arg1, %arg0, %arg1 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>, tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>) -> tensor<1x2x2xf32>
  // CHECK: %2 = tosa.conv2d_block_scaled %arg3, %arg4, %arg3, %arg4, %arg5, %arg6, %arg7, %arg7 {block_size = BLOCK_SIZE_32} : (tensor<1x1x2x32xf8E4M3FN>, tensor<1x1x2x1xf8E8M0FNU>, tensor<1x1x2x32xf8E4M3FN>, tensor<1x1x2x1xf8E8M0FNU>, tensor<1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x1x1xf32>
  %2 = tosa.conv2d_block_scaled %arg3, %arg4, %arg3, %arg4, %arg5, %arg6, %arg7, %arg7 {block_size = BLOCK_SIZE_32} : (tensor<1x1x2x32xf8E4M3FN>, tensor<1x1x2x1xf8E8M0FNU>, tensor<1x1x2x32xf8E4M3FN>, tensor<1x1x2x1xf8E8M0FNU>, tensor<1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x1x1xf32>
  // CHECK: %3:2 = tosa.reshape_block_scaled %arg0, %arg1, %arg8 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>, !tosa.shape<3>) -> (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>)
  %3:2 = tosa.reshape_block_scaled %arg0, %arg1, %arg8 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>, !tosa.shape<3>) -> (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>)
  // CHECK: %4:2 = tosa.row_gather_block_scaled %arg0, %arg1, %arg9, %arg10 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>, tensor<1x2xi32>, tensor<1xi32>) -> (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>)
  %4:2 = tosa.row_gather_block_scaled %arg0, %arg1, %arg9, %arg10 {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>, tensor<1x2xi32>, tensor<1xi32>) -> (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>)
  return
}

// CHECK: tosa.variable @state = dense<0.000000e+00> : tensor<4xf32>
tosa.variable @state = dense<0.000000e+00> : tensor<4xf32>

// CHECK-LABEL: func.func @control_flow(
func.func @control_flow(%arg0: tensor<i1>) {
  // CHECK: %0 = "tosa.const"() <{values = dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %0 = "tosa.const"() <{values = dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00]> : tensor<4xf32>}> : () -> tensor<4xf32>
  // CHECK: tosa.variable_write @state, %0 : tensor<4xf32>
  tosa.variable_write @state, %0 : tensor<4xf32>
  // CHECK: %1 = tosa.variable_read @state : tensor<4xf32>
  %1 = tosa.variable_read @state : tensor<4xf32>
  // CHECK: %2 = tosa.custom %1 {domain_name = "vendor", implementation_attrs = "", operator_name = "op"} : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.custom %1 {domain_name = "vendor", implementation_attrs = "", operator_name = "op"} : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: %3 = tosa.cond_if %arg0 (%arg1 = %2) : tensor<i1> (tensor<4xf32>) -> tensor<4xf32> {
  %3 = tosa.cond_if %arg0 (%arg1 = %2) : tensor<i1> (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%arg1: tensor<4xf32>):
    // CHECK: tosa.yield %arg1 : tensor<4xf32>
    tosa.yield %arg1 : tensor<4xf32>
  } else {
  ^bb0(%arg1: tensor<4xf32>):
    // CHECK: tosa.yield %arg1 : tensor<4xf32>
    tosa.yield %arg1 : tensor<4xf32>
  }
  // CHECK: %4 = tosa.while_loop (%arg1 = %arg0) : (tensor<i1>) -> tensor<i1> {
  %4 = tosa.while_loop (%arg1 = %arg0) : (tensor<i1>) -> tensor<i1> {
    // CHECK: tosa.yield %arg1 : tensor<i1>
    tosa.yield %arg1 : tensor<i1>
  } do {
  ^bb0(%arg1: tensor<i1>):
    // CHECK: tosa.yield %arg1 : tensor<i1>
    tosa.yield %arg1 : tensor<i1>
  }
  return
}
