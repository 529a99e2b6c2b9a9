// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// CHECK-LABEL: @add_zero(
// CHECK-NEXT: return %arg0
func.func @add_zero(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.add %0, %arg0 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @sub_zero(
// CHECK-NEXT: return %arg0
func.func @sub_zero(%arg0: tensor<?x4xi32>) -> tensor<?x4xi32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %1 = tosa.sub %arg0, %0 : (tensor<?x4xi32>, tensor<1x1xi32>) -> tensor<?x4xi32>
  return %1 : tensor<?x4xi32>
}

// -0.0 + 0.0 is 0.0, and the reciprocal would show the difference.
// CHECK-LABEL: @add_zero_before_reciprocal(
// CHECK: tosa.add
func.func @add_zero_before_reciprocal(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.add %arg0, %0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %2 = tosa.reciprocal %1 : (tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @add_zero_that_broadcasts(
// CHECK: tosa.add
func.func @add_zero_that_broadcasts(%arg0: tensor<1xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<4xf32>}> : () -> tensor<4xf32>
  %1 = tosa.add %arg0, %0 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @zero_minus_x(
// CHECK: tosa.sub
func.func @zero_minus_x(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.sub %0, %arg0 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @constant_moves_right(
// CHECK: tosa.add %arg0, %0
func.func @constant_moves_right(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<2.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.add %0, %arg0 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @mul_one(
// CHECK-NEXT: return %arg0
func.func @mul_one(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.mul %1, %arg0, %0 : (tensor<1xf32>, tensor<4xf32>, tensor<1xi8>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @mul_one_shifted(
// CHECK-NEXT: return %arg0
func.func @mul_one_shifted(%arg0: tensor<4xi32>) -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<64> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<6> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.mul %arg0, %0, %1 : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi32>
  return %2 : tensor<4xi32>
}

// CHECK-LABEL: @mul_one_that_widens(
// CHECK: tosa.mul
func.func @mul_one_that_widens(%arg0: tensor<4xi8>) -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.mul %arg0, %1, %0 : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi32>
  return %2 : tensor<4xi32>
}

// CHECK-LABEL: @mul_zero_integer(
// CHECK-NEXT: dense<0> : tensor<4xi32>
// CHECK-NEXT: return %0
func.func @mul_zero_integer(%arg0: tensor<4xi32>) -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = tosa.mul %arg0, %1, %0 : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi32>
  return %2 : tensor<4xi32>
}

// CHECK-LABEL: @divide_by_one(
// CHECK-NEXT: return %arg0
func.func @divide_by_one(%arg0: tensor<4xi32>) -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = tosa.intdiv %arg0, %0 : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @zero_divided(
// CHECK-NEXT: dense<0> : tensor<4xi32>
// CHECK-NEXT: return %0
func.func @zero_divided(%arg0: tensor<4xi32>) -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = tosa.intdiv %0, %arg0 : (tensor<1xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @neutral_operands(
// CHECK-NEXT: return %arg0
func.func @neutral_operands(%arg0: tensor<4xi32>) -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = tosa.bitwise_xor %0, %arg0 : (tensor<1xi32>, tensor<4xi32>) -> tensor<4xi32>
  %2 = tosa.logical_left_shift %1, %0 : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %2 : tensor<4xi32>
}

// CHECK-LABEL: @maximum_of_itself(
// CHECK-NEXT: return %arg0
func.func @maximum_of_itself(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.maximum %arg0, %arg0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @integer_equals_itself(
// CHECK-DAG: dense<true>
// CHECK-DAG: dense<false>
// CHECK-NOT: tosa.equal
// CHECK: return
func.func @integer_equals_itself(%arg0: tensor<4xi32>) -> (tensor<4xi1>, tensor<4xi1>) {
  %0 = tosa.equal %arg0, %arg0 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  %1 = tosa.greater %arg0, %arg0 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %0, %1 : tensor<4xi1>, tensor<4xi1>
}

// CHECK-LABEL: @nan_differs_from_itself(
// CHECK-NEXT: tosa.equal
func.func @nan_differs_from_itself(%arg0: tensor<4xf32>) -> tensor<4xi1> {
  %0 = tosa.equal %arg0, %arg0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// CHECK-LABEL: @abs_twice(
// CHECK-NEXT: tosa.abs %arg0
// CHECK-NEXT: return
func.func @abs_twice(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.abs %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.abs %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @not_twice(
// CHECK-NEXT: return %arg0
func.func @not_twice(%arg0: tensor<4xi1>) -> tensor<4xi1> {
  %0 = tosa.logical_not %arg0 : (tensor<4xi1>) -> tensor<4xi1>
  %1 = tosa.logical_not %0 : (tensor<4xi1>) -> tensor<4xi1>
  return %1 : tensor<4xi1>
}

// CHECK-LABEL: @negate_twice(
// CHECK-NEXT: return %arg0
func.func @negate_twice(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.negate %arg0, %0, %0 : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  %2 = tosa.negate %1, %0, %0 : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @negate_twice_saturates(
// CHECK: tosa.negate
// CHECK-NEXT: tosa.negate
func.func @negate_twice_saturates(%arg0: tensor<4xi8>) -> tensor<4xi8> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.negate %arg0, %0, %0 : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  %2 = tosa.negate %1, %0, %0 : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %2 : tensor<4xi8>
}

// CHECK-LABEL: @exp_of_log(
// CHECK-NEXT: tosa.log
// CHECK-NEXT: tosa.exp
func.func @exp_of_log(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.log %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.exp %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @select_of_negation(
// CHECK-NEXT: tosa.select %arg0, %arg2, %arg1
func.func @select_of_negation(%arg0: tensor<4xi1>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.logical_not %arg0 : (tensor<4xi1>) -> tensor<4xi1>
  %1 = tosa.select %0, %arg1, %arg2 : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @select_false(
// CHECK-NEXT: return %arg0
func.func @select_false(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<false> : tensor<1xi1>}> : () -> tensor<1xi1>
  %1 = tosa.select %0, %arg1, %arg0 : (tensor<1xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @select_same(
// CHECK-NEXT: return %arg0
func.func @select_same(%arg0: tensor<4xf32>, %arg1: tensor<4xi1>) -> tensor<4xf32> {
  %0 = tosa.select %arg1, %arg0, %arg0 : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @tile_that_broadcasts(
// CHECK-NEXT: tosa.add %arg0, %arg1
func.func @tile_that_broadcasts(%arg0: tensor<1x4xf32>, %arg1: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %0 = tosa.const_shape {values = dense<[3, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.tile %arg0, %0 : (tensor<1x4xf32>, !tosa.shape<2>) -> tensor<3x4xf32>
  %2 = tosa.add %1, %arg1 : (tensor<3x4xf32>, tensor<3x4xf32>) -> tensor<3x4xf32>
  return %2 : tensor<3x4xf32>
}

// CHECK-LABEL: @tile_that_sets_the_shape(
// CHECK: tosa.tile
func.func @tile_that_sets_the_shape(%arg0: tensor<1x4xf32>, %arg1: tensor<1x4xf32>) -> tensor<3x4xf32> {
  %0 = tosa.const_shape {values = dense<[3, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.tile %arg0, %0 : (tensor<1x4xf32>, !tosa.shape<2>) -> tensor<3x4xf32>
  %2 = tosa.add %1, %arg1 : (tensor<3x4xf32>, tensor<1x4xf32>) -> tensor<3x4xf32>
  return %2 : tensor<3x4xf32>
}

// CHECK-LABEL: @row_of_zeros_and_a_dynamic_batch(
// CHECK-NEXT: return %arg0
func.func @row_of_zeros_and_a_dynamic_batch(%arg0: tensor<?x3xi32>) -> tensor<?x3xi32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %1 = tosa.add %arg0, %0 : (tensor<?x3xi32>, tensor<1x3xi32>) -> tensor<?x3xi32>
  return %1 : tensor<?x3xi32>
}

// CHECK-LABEL: @zeros_that_may_spread_a_dynamic_batch(
// CHECK: tosa.add
func.func @zeros_that_may_spread_a_dynamic_batch(%arg0: tensor<?x3xi32>) -> tensor<?x3xi32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<4x3xi32>}> : () -> tensor<4x3xi32>
  %1 = tosa.add %arg0, %0 : (tensor<?x3xi32>, tensor<4x3xi32>) -> tensor<?x3xi32>
  return %1 : tensor<?x3xi32>
}
