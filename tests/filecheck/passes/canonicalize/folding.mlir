// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// CHECK-LABEL: @arithmetic(
// CHECK-NEXT: dense<[5.000000e-01, 2.500000e-01]>
// CHECK-NEXT: return
func.func @arithmetic() -> tensor<2xf32> {
  %0 = "tosa.const"() <{values = dense<[3.000000e+00, 1.500000e+01]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %1 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.add %0, %1 : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  %3 = tosa.rsqrt %2 : (tensor<2xf32>) -> tensor<2xf32>
  return %3 : tensor<2xf32>
}

// CHECK-LABEL: @layout(
// CHECK-NEXT: dense<{{\[\[}}1, 3], [2, 4], [5, 6]]>
// CHECK-NEXT: return
func.func @layout() -> tensor<3x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %2 = "tosa.const"() <{values = dense<[[5, 6]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %3 = tosa.concat %1, %2 {axis = 0 : i32} : (tensor<2x2xi32>, tensor<1x2xi32>) -> tensor<3x2xi32>
  return %3 : tensor<3x2xi32>
}

// CHECK-LABEL: @convolution(
// CHECK-NEXT: "tosa.const"
// CHECK-NEXT: return
func.func @convolution() -> tensor<1x2x1x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[[[-2, -1], [0, 1]], [[2, -2], [-1, 0]]]]> : tensor<1x2x2x2xi8>}> : () -> tensor<1x2x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[[[[-2, -1], [0, 1]], [[2, -2], [-1, 0]]], [[[1, 2], [-2, -1]], [[0, 1], [2, -2]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %2 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %0, %1, %2, %3, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<2x2x2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x1x2xi32>
  return %4 : tensor<1x2x1x2xi32>
}

// CHECK-LABEL: @two_results(
// CHECK-NOT: tosa.rfft2d
// CHECK: dense<{{\[\[\[}}3.000000e+00, -1.000000e+00]]]>
func.func @two_results() -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>) {
  %0 = "tosa.const"() <{values = dense<[[[1.000000e+00, 2.000000e+00]]]> : tensor<1x1x2xf32>}> : () -> tensor<1x1x2xf32>
  %output_real, %output_imag = tosa.rfft2d %0 : (tensor<1x1x2xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>)
  return %output_real, %output_imag : tensor<1x1x2xf32>, tensor<1x1x2xf32>
}

// CHECK-LABEL: @splats(
// CHECK-NEXT: dense<6.000000e+00> : tensor<200x300xf32>
// CHECK-NEXT: return
func.func @splats() -> tensor<200x300xf32> {
  %0 = "tosa.const"() <{values = dense<3.000000e+00> : tensor<300x200xf32>}> : () -> tensor<300x200xf32>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<2.000000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %3 = tosa.mul %0, %2, %1 : (tensor<300x200xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<300x200xf32>
  %4 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (tensor<300x200xf32>) -> tensor<200x300xf32>
  return %4 : tensor<200x300xf32>
}

// CHECK-LABEL: @would_grow(
// CHECK: tosa.tile
func.func @would_grow() -> tensor<8192xf32> {
  %0 = "tosa.const"() <{values = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %1 = tosa.const_shape {values = dense<4096> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.tile %0, %1 : (tensor<2xf32>, !tosa.shape<1>) -> tensor<8192xf32>
  return %2 : tensor<8192xf32>
}

// CHECK-LABEL: @shapes(
// CHECK-NEXT: dense<[4, 6]>
// CHECK-NEXT: tosa.reshape
func.func @shapes(%arg0: tensor<2x12xf32>) -> tensor<?x?xf32> {
  %0 = tosa.const_shape {values = dense<9> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.log2_ceil_shape %0 : (!tosa.shape<1>) -> !tosa.shape<1>
  %2 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<[5, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = tosa.mul_shape %2, %3 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %5 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %6 = tosa.slice_shape %4, %5, %5 : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<1>
  %7 = tosa.concat_shape %1, %6 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %8 = tosa.reshape %arg0, %7 : (tensor<2x12xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  return %8 : tensor<?x?xf32>
}

// CHECK-LABEL: @assertion_that_holds(
// CHECK-NEXT: return %arg0
func.func @assertion_that_holds(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.dim %arg0 {axis = 0 : i32} : (tensor<2xf32>) -> !tosa.shape<1>
  %1 = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  tosa.assert_equal_shape %0, %1 {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
  return %arg0 : tensor<2xf32>
}

// CHECK-LABEL: @identity_of_a_constant(
// CHECK-NEXT: dense<[1, 2]>
// CHECK-NEXT: return
func.func @identity_of_a_constant() -> tensor<2xi32> {
  %0 = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = tosa.identity %0 : (tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}
