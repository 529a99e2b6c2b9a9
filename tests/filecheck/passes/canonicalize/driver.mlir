// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// Equal constants merge and dead ops go, but a region keeps its own constants: TOSA requires it.
// CHECK-LABEL: @constants(
// CHECK-NEXT: %0 = "tosa.const"() <{values = dense<2.000000e+00>
// CHECK-NEXT: %1 = tosa.add %arg0, %0
// CHECK-NEXT: %2 = tosa.pow %1, %0
// CHECK-NEXT: tosa.cond_if
// CHECK-NEXT: ^bb0
// CHECK-NEXT: "tosa.const"() <{values = dense<2.000000e+00>
func.func @constants(%x: tensor<2xf32>, %c: tensor<i1>) -> tensor<2xf32> {
  %dead = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
  %a = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.add %x, %a : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  %b = "tosa.const"() <{values = dense<[2.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.pow %0, %b : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  %2 = tosa.cond_if %c (%y = %1) : tensor<i1> (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%y: tensor<2xf32>):
    %k = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %z = tosa.sub %y, %k : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
    tosa.yield %z : tensor<2xf32>
  } else {
  ^bb0(%y: tensor<2xf32>):
    tosa.yield %y : tensor<2xf32>
  }
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: @resource(
// CHECK-NEXT: dense<[-1, -2]> : tensor<2xi8>
// CHECK-NOT: dialect_resources
func.func @resource() -> tensor<2xi8> {
  %w = "tosa.const"() <{values = dense_resource<weights> : tensor<2xi8>}> : () -> tensor<2xi8>
  %0 = tosa.bitwise_not %w : (tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}
{-# dialect_resources: { builtin: { weights: "0x010000000001" } } #-}
