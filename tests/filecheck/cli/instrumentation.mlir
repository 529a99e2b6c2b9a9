// RUN: tosa-lite-opt %s --cse --canonicalize --mlir-print-ir-before-all --mlir-pass-statistics -o %t 2>&1 | filecheck %s --check-prefix=BEFORE
// RUN: tosa-lite-opt %s --cse --canonicalize --cse --mlir-print-ir-after-all --mlir-print-ir-after-change -o %t 2>&1 | filecheck %s --check-prefix=ONE
// RUN: tosa-lite-opt %s --cse --canonicalize --cse --mlir-print-ir-after-change -o %t 2>&1 | filecheck %s --check-prefix=ONE
// RUN: tosa-lite-opt %s --cse --canonicalize --mlir-print-ir-after=canonicalize --verify-roundtrip -o %t 2>&1 | filecheck %s --check-prefix=ONE

// BEFORE: IR Dump Before CsePass (cse)
// BEFORE: return %2
// BEFORE: IR Dump Before CanonicalizePass (canonicalize)
// BEFORE: return %2
// BEFORE: ... Pass statistics report ...
// BEFORE: CsePass (cse)
// BEFORE-NEXT: CanonicalizePass (canonicalize)
// BEFORE-NEXT: (S) 2 applied_twice

// ONE-NOT: CsePass
// ONE: IR Dump After CanonicalizePass (canonicalize)
// ONE: return %0
// ONE-NOT: CsePass
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.abs %0 : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.abs %1 : (tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}
