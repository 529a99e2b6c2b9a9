// RUN: tosa-lite-opt %s --strip-debuginfo --mlir-print-debuginfo | filecheck %s
// RUN: tosa-lite-opt %s --strip-debuginfo --tosa-validate --verify-diagnostics

// The input's spelling is kept, and so is the position of an error.
// CHECK: func.func @main(%arg0: tensor<4xf64> loc(unknown))
// CHECK-NEXT: tosa.reverse %arg0 axis(0) {{.*}} loc(unknown)
// CHECK-NEXT: return loc(unknown)
// CHECK-NEXT: } loc(unknown)
// CHECK-NEXT: } loc(unknown)
// expected-error@+1 {{TOSA has no f64}}
func.func @main(%x: tensor<4xf64> loc("model.py":1:1)) {
  // expected-error@+1 {{TOSA has no f64}}
  %0 = tosa.reverse %x axis(0) : (tensor<4xf64>) -> tensor<4xf64> loc("model.py":2:1)
  return
}
