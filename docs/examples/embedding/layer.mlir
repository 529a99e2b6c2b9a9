// RUN: %xdsl-opt %s -p tosa-canonicalize,cse | filecheck %s

// CHECK-LABEL: @layer
// CHECK-NEXT: %[[BIAS:.*]] = tosa.const
// CHECK-NEXT: %[[SUM:.*]] = tosa.add %{{.*}}, %[[BIAS]]
// CHECK-NEXT: tosa.exp %[[SUM]]
// CHECK-NEXT: return
func.func @layer(%x: tensor<1x4x4xf32>) -> tensor<1x4x4xf32> {
  %ones = "tosa.const"() <{values = dense<1.0> : tensor<1x4x4xf32>}> : () -> tensor<1x4x4xf32>
  %bias = "tosa.const"() <{values = dense<0.5> : tensor<1x4x4xf32>}> : () -> tensor<1x4x4xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %ones, %shift : (tensor<1x4x4xf32>, tensor<1x4x4xf32>, tensor<1xi8>) -> tensor<1x4x4xf32>
  %1 = tosa.add %0, %bias : (tensor<1x4x4xf32>, tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  %2 = tosa.exp %1 : (tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  return %2 : tensor<1x4x4xf32>
}
