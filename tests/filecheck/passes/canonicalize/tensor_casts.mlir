// RUN: tosa-lite-opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @there_and_back
// CHECK-NEXT: return %arg0
func.func @there_and_back(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.cast %x : tensor<2x3xf32> to tensor<?x3xf32>
  %1 = tensor.cast %0 : tensor<?x3xf32> to tensor<*xf32>
  %2 = tensor.cast %1 : tensor<*xf32> to tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: @one_is_enough
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<2x?xf32> to tensor<?x3xf32>
// CHECK-NEXT: return %cast
func.func @one_is_enough(%x: tensor<2x?xf32>) -> tensor<?x3xf32> {
  %0 = tensor.cast %x : tensor<2x?xf32> to tensor<2x3xf32>
  %1 = tensor.cast %0 : tensor<2x3xf32> to tensor<?x3xf32>
  return %1 : tensor<?x3xf32>
}

// CHECK-LABEL: @asserts_a_size
// CHECK-NEXT: tensor.cast %arg0 : tensor<?xf32> to tensor<2xf32>
// CHECK-NEXT: tensor.cast %cast : tensor<2xf32> to tensor<?xf32>
func.func @asserts_a_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<2xf32>
  %1 = tensor.cast %0 : tensor<2xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @ends_that_disagree
// CHECK-NEXT: tensor.cast %arg0 : tensor<2xf32> to tensor<?xf32>
// CHECK-NEXT: tensor.cast %cast : tensor<?xf32> to tensor<3xf32>
func.func @ends_that_disagree(%x: tensor<2xf32>) -> tensor<3xf32> {
  %0 = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}
