// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// CHECK-LABEL: @elementwise(
// CHECK-NOT: tosa.transpose
// CHECK: return
func.func @elementwise(%arg0: tensor<1x3x4x2xf32>) -> tensor<1x3x4x2xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x4x2xf32>) -> tensor<1x2x3x4xf32>
  %1 = "tosa.const"() <{values = dense<[[[[2.000000e+00]], [[3.000000e+00]]]]> : tensor<1x2x1x1xf32>}> : () -> tensor<1x2x1x1xf32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.mul %0, %1, %2 : (tensor<1x2x3x4xf32>, tensor<1x2x1x1xf32>, tensor<1xi8>) -> tensor<1x2x3x4xf32>
  %4 = tosa.clamp %3 {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32} : (tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32>
  %5 = tosa.transpose %4 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x2x3x4xf32>) -> tensor<1x3x4x2xf32>
  return %5 : tensor<1x3x4x2xf32>
}

// CHECK-LABEL: @residual(
// CHECK-NOT: tosa.transpose
// CHECK: return
func.func @residual(%arg0: tensor<1x3x4x2xf32>, %arg1: tensor<1x3x4x2xf32>) -> tensor<1x3x4x2xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x4x2xf32>) -> tensor<1x2x3x4xf32>
  %1 = tosa.sigmoid %0 : (tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.mul %0, %1, %2 : (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>, tensor<1xi8>) -> tensor<1x2x3x4xf32>
  %4 = tosa.transpose %arg1 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x4x2xf32>) -> tensor<1x2x3x4xf32>
  %5 = tosa.add %0, %4 : (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32>
  %6 = tosa.add %3, %5 : (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32>
  %7 = tosa.transpose %6 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x2x3x4xf32>) -> tensor<1x3x4x2xf32>
  return %7 : tensor<1x3x4x2xf32>
}

// CHECK-LABEL: @slice_pad_concat_reduce(
// CHECK-NOT: tosa.transpose
// CHECK: tosa.concat
// CHECK-SAME: axis = 3
// CHECK-NEXT: tosa.reduce_max
// CHECK-SAME: axis = 2
// CHECK-NOT: tosa.transpose
// CHECK: return
func.func @slice_pad_concat_reduce(%arg0: tensor<1x3x4x2xf32>) -> tensor<1x3x1x4xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x4x2xf32>) -> tensor<1x2x3x4xf32>
  %1 = tosa.const_shape {values = dense<[0, 0, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.const_shape {values = dense<[1, 2, 2, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %3 = tosa.slice %0, %1, %2 : (tensor<1x2x3x4xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x4xf32>
  %4 = tosa.const_shape {values = dense<[0, 0, 0, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %5 = "tosa.const"() <{values = dense<7.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %6 = tosa.pad %3, %4, %5 : (tensor<1x2x2x4xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x2x3x4xf32>
  %7 = tosa.concat %6, %0 {axis = 1 : i32} : (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>) -> tensor<1x4x3x4xf32>
  %8 = tosa.reduce_max %7 {axis = 3 : i32} : (tensor<1x4x3x4xf32>) -> tensor<1x4x3x1xf32>
  %9 = tosa.transpose %8 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x4x3x1xf32>) -> tensor<1x3x1x4xf32>
  return %9 : tensor<1x3x1x4xf32>
}

// CHECK-LABEL: @dynamic_batch(
// CHECK-NEXT: tosa.exp %arg0
// CHECK-NEXT: tosa.reverse %0 {axis = 3
// CHECK-NEXT: return
func.func @dynamic_batch(%arg0: tensor<?x3x4x2xf32>) -> tensor<?x3x4x2xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 3, 1, 2>} : (tensor<?x3x4x2xf32>) -> tensor<?x2x3x4xf32>
  %1 = tosa.exp %0 : (tensor<?x2x3x4xf32>) -> tensor<?x2x3x4xf32>
  %2 = tosa.reverse %1 {axis = 1 : i32} : (tensor<?x2x3x4xf32>) -> tensor<?x2x3x4xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 0, 2, 3, 1>} : (tensor<?x2x3x4xf32>) -> tensor<?x3x4x2xf32>
  return %3 : tensor<?x3x4x2xf32>
}

// CHECK-LABEL: @two_become_one(
// CHECK-NEXT: tosa.add %arg0, %arg1
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: return
func.func @two_become_one(%arg0: tensor<1x3x4x2xf32>, %arg1: tensor<1x3x4x2xf32>) -> tensor<1x2x3x4xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x4x2xf32>) -> tensor<1x2x3x4xf32>
  %1 = tosa.transpose %arg1 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x4x2xf32>) -> tensor<1x2x3x4xf32>
  %2 = tosa.add %0, %1 : (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32>
  return %2 : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @global_pool(
// CHECK-NOT: tosa.transpose
// CHECK: return
func.func @global_pool(%arg0: tensor<1x3x4x2xf32>) -> tensor<1x2x1x1xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x4x2xf32>) -> tensor<1x2x3x4xf32>
  %1 = tosa.reduce_sum %0 {axis = 2 : i32} : (tensor<1x2x3x4xf32>) -> tensor<1x2x1x4xf32>
  %2 = tosa.reduce_sum %1 {axis = 3 : i32} : (tensor<1x2x1x4xf32>) -> tensor<1x2x1x1xf32>
  return %2 : tensor<1x2x1x1xf32>
}

// CHECK-LABEL: @nothing_to_gain(
// CHECK-NEXT: tosa.transpose %arg0
// CHECK-NEXT: tosa.exp
// CHECK-NEXT: tosa.add
// CHECK-NEXT: return
func.func @nothing_to_gain(%arg0: tensor<1x3x4x2xf32>, %arg1: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x4x2xf32>) -> tensor<1x2x3x4xf32>
  %1 = tosa.exp %0 : (tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32>
  %2 = tosa.add %1, %arg1 : (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32>
  return %2 : tensor<1x2x3x4xf32>
}

// One transpose of the broadcast sum would move more elements than these two.
// CHECK-LABEL: @would_move_more(
// CHECK-NEXT: tosa.transpose %arg0
// CHECK-NEXT: tosa.transpose %arg1
// CHECK-NEXT: tosa.add
func.func @would_move_more(%arg0: tensor<1x3x4xf32>, %arg1: tensor<5x3x1xf32>, %arg2: tensor<5x1x4xf32>) -> tensor<4x3x5xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 2, 1, 0>} : (tensor<1x3x4xf32>) -> tensor<4x3x1xf32>
  %1 = tosa.transpose %arg1 {perms = array<i32: 2, 1, 0>} : (tensor<5x3x1xf32>) -> tensor<1x3x5xf32>
  %2 = tosa.add %0, %1 : (tensor<4x3x1xf32>, tensor<1x3x5xf32>) -> tensor<4x3x5xf32>
  return %2 : tensor<4x3x5xf32>
}

// CHECK-LABEL: @unit_axes_there_and_back(
// CHECK-NEXT: tosa.sigmoid %arg0
// CHECK-NEXT: tosa.add %arg0, %0
// CHECK-NEXT: return
func.func @unit_axes_there_and_back(%arg0: tensor<1x1x1x8xf32>) -> tensor<1x1x1x8xf32> {
  %first = tosa.const_shape {values = dense<[1, 8, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %last = tosa.const_shape {values = dense<[1, 1, 1, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.reshape %arg0, %first : (tensor<1x1x1x8xf32>, !tosa.shape<4>) -> tensor<1x8x1x1xf32>
  %1 = tosa.sigmoid %0 : (tensor<1x8x1x1xf32>) -> tensor<1x8x1x1xf32>
  %2 = tosa.add %0, %1 : (tensor<1x8x1x1xf32>, tensor<1x8x1x1xf32>) -> tensor<1x8x1x1xf32>
  %3 = tosa.reshape %2, %last : (tensor<1x8x1x1xf32>, !tosa.shape<4>) -> tensor<1x1x1x8xf32>
  return %3 : tensor<1x1x1x8xf32>
}

// The shuffle's own transpose absorbs those on both sides of it.
// CHECK-LABEL: @channel_shuffle(
// CHECK: tosa.exp %arg0
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<4x5x3x2xf32>
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: tosa.abs
// CHECK-NEXT: return
func.func @channel_shuffle(%arg0: tensor<1x4x5x6xf32>) -> tensor<1x4x5x6xf32> {
  %groups = tosa.const_shape {values = dense<[1, 2, 3, 4, 5]> : tensor<5xindex>} : () -> !tosa.shape<5>
  %whole = tosa.const_shape {values = dense<[1, 6, 4, 5]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x4x5x6xf32>) -> tensor<1x6x4x5xf32>
  %1 = tosa.exp %0 : (tensor<1x6x4x5xf32>) -> tensor<1x6x4x5xf32>
  %2 = tosa.reshape %1, %groups : (tensor<1x6x4x5xf32>, !tosa.shape<5>) -> tensor<1x2x3x4x5xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 0, 2, 1, 3, 4>} : (tensor<1x2x3x4x5xf32>) -> tensor<1x3x2x4x5xf32>
  %4 = tosa.reshape %3, %whole : (tensor<1x3x2x4x5xf32>, !tosa.shape<4>) -> tensor<1x6x4x5xf32>
  %5 = tosa.abs %4 : (tensor<1x6x4x5xf32>) -> tensor<1x6x4x5xf32>
  %6 = tosa.transpose %5 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x6x4x5xf32>) -> tensor<1x4x5x6xf32>
  return %6 : tensor<1x4x5x6xf32>
}
