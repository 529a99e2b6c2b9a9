// RUN: tosa-lite-opt %s --split-input-file --inline --check --verify-diagnostics | filecheck %s
// RUN: tosa-lite-opt %s --split-input-file --inline="default-pipeline=''" --mlir-print-debuginfo | filecheck %s --check-prefix=PLAIN

// CHECK-NOT: func.func private
// CHECK: func.func @shared
// CHECK: func.func @main
// CHECK-NEXT: %0 = tosa.abs %arg0
// CHECK-NEXT: %1 = tosa.cond_if
// CHECK: tosa.sub %arg2, %arg3
// CHECK-NOT: call
// CHECK: return %1, %0

// PLAIN: tosa.abs %arg0 {{.*}} loc(callsite("inner" at callsite("middle" at "outer")))
// PLAIN-NEXT: tosa.abs %0
func.func private @magnitude(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32> loc("inner")
  return %0 : tensor<4xf32>
}
func.func private @twice(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = call @magnitude(%x) : (tensor<4xf32>) -> tensor<4xf32> loc("middle")
  %1 = call @magnitude(%0) : (tensor<4xf32>) -> tensor<4xf32>
  return %1, %x : tensor<4xf32>, tensor<4xf32>
}
func.func private @never_called() {
  return
}
func.func @shared(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.sub %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @main(%x: tensor<4xf32>, %c: tensor<i1>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0:2 = call @twice(%x) : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) loc("outer")
  %1 = "tosa.cond_if"(%c, %0#0, %0#1) ({
  ^bb0(%a: tensor<4xf32>, %b: tensor<4xf32>):
    %d = func.call @shared(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tosa.yield %d : tensor<4xf32>
  }, {
  ^bb0(%a: tensor<4xf32>, %b: tensor<4xf32>):
    tosa.yield %b : tensor<4xf32>
  }) : (tensor<i1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1, %0#0 : tensor<4xf32>, tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func private @kept
// CHECK: func.func @marked
// CHECK-NEXT: call @kept
// CHECK-NEXT: call @marked_here
func.func private @kept(%x: tensor<4xf32>) -> tensor<4xf32> attributes {no_inline} {
  return %x : tensor<4xf32>
}
func.func private @marked_here(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
func.func @marked(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark@+1 {{is marked no_inline}}
  %0 = call @kept(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = call @marked_here(%0) {no_inline} : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
