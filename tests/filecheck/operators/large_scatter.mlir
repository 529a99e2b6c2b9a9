// RUN: tosa-lite-opt %s --decompose --canonicalize | filecheck %s

// The 16 channels share their indices, so 3,000 numbers are sorted, and rows are moved.
// CHECK-LABEL: @pillars
// CHECK: tosa.pad {{.*}} -> tensor<1x4096x1xi32>
// CHECK: tosa.reduce_min
// CHECK: tosa.reverse
// CHECK: tosa.intdiv
// CHECK: tosa.gather {{.*}} -> tensor<1x3000x16xf32>
// CHECK-COUNT-13: tosa.maximum {{.*}} -> tensor<1x3000x16xf32>
// CHECK: tosa.scatter {{.*}} -> tensor<1x5000x16xf32>
// CHECK-NOT: tosa_lite
func.func @pillars(%data: tensor<2000x16xf32>, %cells: tensor<3000x1xi32>, %updates: tensor<3000x16xf32>) -> tensor<2000x16xf32> {
  %multiples = tosa.const_shape {values = dense<[1, 16]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %indices = tosa.tile %cells, %multiples : (tensor<3000x1xi32>, !tosa.shape<2>) -> tensor<3000x16xi32>
  %y = tosa_lite.scatter_elements %data, %indices, %updates {reduction = MAX} : (tensor<2000x16xf32>, tensor<3000x16xi32>, tensor<3000x16xf32>) -> tensor<2000x16xf32>
  return %y : tensor<2000x16xf32>
}
