// RUN: tosa-lite-opt %s --target=tosa --mlir-pass-statistics -o %t 2>&1 | filecheck %s

// Each step of a target has its own counts, which name the lowerings that were kept.
// CHECK: LowerOperators (lower-operators)
// CHECK: (S) 2 {{.*}}softmax
// CHECK: CsePass (cse)
func.func @main(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = tosa_lite.softmax %x {axes = array<i64: 1>} : (tensor<2x4xf32>) -> tensor<2x4xf32>
  %1 = tosa_lite.softmax %0 {axes = array<i64: 0>} : (tensor<2x4xf32>) -> tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}
