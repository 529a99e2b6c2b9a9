// RUN: tosa-lite-opt %s --split-input-file --canonicalize --check | filecheck %s
// The check passes over this part, which holds only comments, and the last, which only declares.

// -----

// CHECK: func.func @main
// CHECK-NEXT: return %arg0
func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
  %0 = tosa.maximum %x, %x : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// -----

// CHECK: func.func private @elsewhere
func.func private @elsewhere(tensor<3xi32>)
