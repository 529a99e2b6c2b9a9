// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// CHECK-LABEL: @everything(
// CHECK-NEXT: return %arg0
func.func @everything(%arg0: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<?x4xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x4xf32>
  return %2 : tensor<?x4xf32>
}

// CHECK-LABEL: @size_from_the_type(
// CHECK: dense<3>
// CHECK: tosa.slice
func.func @size_from_the_type(%arg0: tensor<5xf32>) -> tensor<3xf32> {
  %0 = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<5xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// CHECK-LABEL: @slice_twice(
// CHECK: dense<5>
// CHECK: tosa.slice %arg0
// CHECK-NEXT: return
func.func @slice_twice(%arg0: tensor<9xf32>) -> tensor<2xf32> {
  %0 = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<9xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<6xf32>
  %3 = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %4 = tosa.slice %2, %3, %0 : (tensor<6xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %4 : tensor<2xf32>
}

// CHECK-LABEL: @one_part_of_a_concat(
// CHECK-NEXT: return %arg0
func.func @one_part_of_a_concat(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<2xf32> {
  %0 = tosa.concat %arg1, %arg0 {axis = 0 : i32} : (tensor<3xf32>, tensor<2xf32>) -> tensor<5xf32>
  %1 = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %3 = tosa.slice %0, %1, %2 : (tensor<5xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %3 : tensor<2xf32>
}

// CHECK-LABEL: @two_parts_of_a_concat(
// CHECK: tosa.concat %arg1, %arg2 {axis
// CHECK-NEXT: tosa.slice
func.func @two_parts_of_a_concat(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>, %arg2: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.concat %arg0, %arg1, %arg2 {axis = 0 : i32} : (tensor<2xf32>, tensor<3xf32>, tensor<4xf32>) -> tensor<9xf32>
  %1 = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %3 = tosa.slice %0, %1, %2 : (tensor<9xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// CHECK-LABEL: @pad_cut_away(
// CHECK-NEXT: return %arg0
func.func @pad_cut_away(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = "tosa.const"() <{values = dense<7.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<7xf32>
  %3 = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %4 = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %5 = tosa.slice %2, %3, %4 : (tensor<7xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<4xf32>
  return %5 : tensor<4xf32>
}

// CHECK-LABEL: @pad_cut_down(
// CHECK: dense<[1, 0]>
// CHECK: tosa.slice %arg0
// CHECK-NEXT: tosa.pad
func.func @pad_cut_down(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = "tosa.const"() <{values = dense<7.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<9xf32>
  %3 = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %4 = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %5 = tosa.slice %2, %3, %4 : (tensor<9xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<4xf32>
  return %5 : tensor<4xf32>
}
