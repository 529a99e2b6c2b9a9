// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// CHECK-LABEL: @reshape_there_and_back(
// CHECK-NEXT: return %arg0
func.func @reshape_there_and_back(%arg0: tensor<2x6xf32>) -> tensor<2x6xf32> {
  %0 = tosa.const_shape {values = dense<[3, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.reshape %arg0, %0 : (tensor<2x6xf32>, !tosa.shape<2>) -> tensor<3x4xf32>
  %2 = tosa.const_shape {values = dense<[2, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.reshape %1, %2 : (tensor<3x4xf32>, !tosa.shape<2>) -> tensor<2x6xf32>
  return %3 : tensor<2x6xf32>
}

// CHECK-LABEL: @reshape_twice(
// CHECK: tosa.reshape %arg0
// CHECK-NEXT: return
func.func @reshape_twice(%arg0: tensor<?x6xf32>) -> tensor<?xf32> {
  %0 = tosa.const_shape {values = dense<[-1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %1 = tosa.reshape %arg0, %0 : (tensor<?x6xf32>, !tosa.shape<3>) -> tensor<?x2x3xf32>
  %2 = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %3 = tosa.reshape %1, %2 : (tensor<?x2x3xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return %3 : tensor<?xf32>
}

// CHECK-LABEL: @inverse_transposes(
// CHECK-NEXT: return %arg0
func.func @inverse_transposes(%arg0: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 2, 0>} : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 2, 0, 1>} : (tensor<3x4x2xf32>) -> tensor<2x3x4xf32>
  return %1 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @transpose_of_unit_axes(
// CHECK: dense<[3, 1, 4, 1]>
// CHECK-NEXT: tosa.reshape
func.func @transpose_of_unit_axes(%arg0: tensor<1x3x1x4xf32>) -> tensor<3x1x4x1xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 2, 3, 0>} : (tensor<1x3x1x4xf32>) -> tensor<3x1x4x1xf32>
  return %0 : tensor<3x1x4x1xf32>
}

// CHECK-LABEL: @transposes_across_a_reshape(
// CHECK: tosa.transpose %arg0
// CHECK-NOT: tosa.transpose
// CHECK: return
func.func @transposes_across_a_reshape(%arg0: tensor<2x3x4xf32>) -> tensor<8x3xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0, 2>} : (tensor<2x3x4xf32>) -> tensor<3x2x4xf32>
  %1 = tosa.const_shape {values = dense<[3, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.reshape %0, %1 : (tensor<3x2x4xf32>, !tosa.shape<2>) -> tensor<3x8xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (tensor<3x8xf32>) -> tensor<8x3xf32>
  return %3 : tensor<8x3xf32>
}

// CHECK-LABEL: @reshape_that_mixes_axes(
// CHECK: tosa.transpose
// CHECK: tosa.transpose
func.func @reshape_that_mixes_axes(%arg0: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.reshape %0, %1 : (tensor<3x2xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %3 : tensor<3x2xf32>
}

// CHECK-LABEL: @concat_of_one(
// CHECK-NEXT: return %arg0
func.func @concat_of_one(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.concat %arg0 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @nested_concats(
// CHECK-NEXT: tosa.concat %arg0, %arg1, %arg0 {axis
func.func @nested_concats(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<7xf32> {
  %0 = tosa.concat %arg0, %arg1 {axis = 0 : i32} : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %1 = tosa.concat %0, %arg0 {axis = 0 : i32} : (tensor<5xf32>, tensor<2xf32>) -> tensor<7xf32>
  return %1 : tensor<7xf32>
}

// CHECK-LABEL: @concats_on_other_axes(
// CHECK-NEXT: tosa.concat
// CHECK-NEXT: tosa.concat
func.func @concats_on_other_axes(%arg0: tensor<2x2xf32>, %arg1: tensor<4x1xf32>) -> tensor<4x3xf32> {
  %0 = tosa.concat %arg0, %arg0 {axis = 0 : i32} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  %1 = tosa.concat %0, %arg1 {axis = 1 : i32} : (tensor<4x2xf32>, tensor<4x1xf32>) -> tensor<4x3xf32>
  return %1 : tensor<4x3xf32>
}

// CHECK-LABEL: @pad_by_nothing(
// CHECK-NEXT: return %arg0
func.func @pad_by_nothing(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @pad_twice(
// CHECK: dense<3> : tensor<2xindex>
// CHECK: tosa.pad %arg0
// CHECK-NEXT: return
func.func @pad_twice(%arg0: tensor<4xf32>) -> tensor<10xf32> {
  %0 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = "tosa.const"() <{values = dense<7.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<5xf32>
  %3 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = tosa.pad %2, %3, %1 : (tensor<5xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<10xf32>
  return %4 : tensor<10xf32>
}

// CHECK-LABEL: @pad_with_two_values(
// CHECK: tosa.pad
// CHECK-NEXT: tosa.pad
func.func @pad_with_two_values(%arg0: tensor<4xf32>) -> tensor<10xf32> {
  %0 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<5xf32>
  %3 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = "tosa.const"() <{values = dense<-0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %5 = tosa.pad %2, %3, %4 : (tensor<5xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<10xf32>
  return %5 : tensor<10xf32>
}

// CHECK-LABEL: @tile_once(
// CHECK-NEXT: return %arg0
func.func @tile_once(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.tile %arg0, %0 : (tensor<4xf32>, !tosa.shape<1>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @reverses(
// CHECK-NEXT: return %arg0
func.func @reverses(%arg0: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %0 = tosa.reverse %arg0 {axis = 1 : i32} : (tensor<1x4xf32>) -> tensor<1x4xf32>
  %1 = tosa.reverse %0 {axis = 1 : i32} : (tensor<1x4xf32>) -> tensor<1x4xf32>
  %2 = tosa.reverse %1 {axis = 0 : i32} : (tensor<1x4xf32>) -> tensor<1x4xf32>
  return %2 : tensor<1x4xf32>
}

// CHECK-LABEL: @single_rows(
// CHECK-NEXT: tosa.gather %arg0, %arg1
func.func @single_rows(%arg0: tensor<1x5x2xf32>, %arg1: tensor<1x3xi32>) -> tensor<1x3x2xf32> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = tosa.row_gather %arg0, %arg1, %0 : (tensor<1x5x2xf32>, tensor<1x3xi32>, tensor<1xi32>) -> tensor<1x3x2xf32>
  return %1 : tensor<1x3x2xf32>
}

// CHECK-LABEL: @concat_used_twice(
// CHECK-NEXT: tosa.concat %arg0, %arg1, %arg0, %arg1 {axis
// CHECK-NEXT: return
func.func @concat_used_twice(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<10xf32> {
  %0 = tosa.concat %arg0, %arg1 {axis = 0 : i32} : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %1 = tosa.concat %0, %0 {axis = 0 : i32} : (tensor<5xf32>, tensor<5xf32>) -> tensor<10xf32>
  return %1 : tensor<10xf32>
}
