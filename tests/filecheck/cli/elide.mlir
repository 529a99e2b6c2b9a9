// RUN: tosa-lite-opt %s --mlir-elide-elementsattrs-if-larger=2 --mlir-elide-resource-strings-if-larger=20 | filecheck %s --check-prefixes=CHECK,DENSE
// RUN: tosa-lite-opt %s --mlir-elide-elementsattrs-if-larger=2 --mlir-elide-resource-strings-if-larger=19 | tosa-lite-opt | filecheck %s --check-prefixes=CHECK,BOTH

// CHECK: dense<[1, 2]> : tensor<2xi8>
// CHECK-NEXT: dense_resource<__elided__> : tensor<3xi8>
// CHECK-NEXT: dense<7> : tensor<100xi8>
// CHECK-NEXT: dense<[1, 2, 3]> : tensor<3xindex>
// CHECK-NEXT: dense_resource<weights> : tensor<4xi8>
// DENSE: weights: "0x0100000001020304"
// BOTH-NOT: weights:
func.func @main() {
  %0 = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %1 = "tosa.const"() <{values = dense<[1, 2, 3]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %2 = "tosa.const"() <{values = dense<7> : tensor<100xi8>}> : () -> tensor<100xi8>
  %3 = tosa.const_shape {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %4 = "tosa.const"() <{values = dense_resource<weights> : tensor<4xi8>}> : () -> tensor<4xi8>
  return
}

{-# dialect_resources: {builtin: {weights: "0x0100000001020304"}} #-}
