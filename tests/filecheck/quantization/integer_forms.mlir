// RUN: tosa-lite-opt %s --target="tosa profiles=pro_int" --check | filecheck %s

!x = !quant.uniform<i8:f32, 0.05:-3>
!u = !quant.uniform<i8:f32, 0.02:7>
!y = !quant.uniform<i8:f32, 0.08:1>

// The operand with the larger scale grows by exactly 2**19: a multiplier of 2**30 and a shift of 11.
// CHECK-LABEL: @add
// CHECK-DAG: dense<1073741824> : tensor<1xi32>
// CHECK-DAG: dense<11> : tensor<1xi8>
// CHECK: tosa.rescale %arg0
// CHECK-NEXT: tosa.rescale %arg1
// CHECK-NEXT: tosa.add
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: return
func.func @add(%a: tensor<64xi8>, %b: tensor<64xi8>) -> tensor<64xi8> {
  %x = quant.scast %a : tensor<64xi8> to tensor<64x!x>
  %u = quant.scast %b : tensor<64xi8> to tensor<64x!u>
  %0 = quant.dcast %x : tensor<64x!x> to tensor<64xf32>
  %1 = quant.dcast %u : tensor<64x!u> to tensor<64xf32>
  %2 = tosa.add %0, %1 : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = quant.qcast %2 : tensor<64xf32> to tensor<64x!y>
  %3 = quant.scast %y : tensor<64x!y> to tensor<64xi8>
  return %3 : tensor<64xi8>
}

// CHECK-LABEL: @silu(%arg0: tensor<64xi8>
// CHECK-SAME: -> (tensor<64xi8>
// CHECK-NEXT: tensor<256xi8>
// CHECK-NEXT: tosa.table %arg0
// CHECK-NEXT: return
func.func @silu(%a: tensor<64xf32>) -> tensor<64xf32> {
  %x = quant.qcast %a : tensor<64xf32> to tensor<64x!x>
  %0 = quant.dcast %x : tensor<64x!x> to tensor<64xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.sigmoid %0 : (tensor<64xf32>) -> tensor<64xf32>
  %2 = tosa.mul %0, %1, %shift : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  %y = quant.qcast %2 : tensor<64xf32> to tensor<64x!y>
  %3 = quant.dcast %y : tensor<64x!y> to tensor<64xf32>
  return %3 : tensor<64xf32>
}
