// RUN: tosa-lite-opt %s --check --canonicalize="disable-patterns=applied_twice,cancel_transposes" | filecheck %s --check-prefixes=CHECK,TWICE,FOLDED,STUCK,LOWERED
// RUN: tosa-lite-opt %s --check --canonicalize="enable-patterns=applied_twice,fold_constants disable-patterns=fold_constants" | filecheck %s --check-prefixes=CHECK,ONCE,UNFOLDED,STUCK,WHOLE
// RUN: tosa-lite-opt %s --check --canonicalize="enable-patterns=cancel_transposes" | filecheck %s --check-prefixes=CHECK,TWICE,FOLDED,CANCELLED,WHOLE
// RUN: tosa-lite-opt %s --check --tosa-layerwise-constant-fold | filecheck %s --check-prefixes=CHECK,ONCE,FOLDED,STUCK,WHOLE
// RUN: tosa-lite-opt %s --check --tosa-reduce-transposes | filecheck %s --check-prefixes=CHECK,TWICE,UNFOLDED,CANCELLED,WHOLE
// RUN: not tosa-lite-opt %s --canonicalize="disable-patterns=aplied_twice" 2>&1 | filecheck %s --check-prefix=TYPO

// TYPO: the canonicalizer has no rule 'aplied_twice'; did you mean 'applied_twice'?

// CHECK-LABEL: @repeated
// CHECK-NEXT: tosa.abs
// TWICE-NEXT: tosa.abs
// ONCE-NEXT: return
func.func @repeated(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.abs %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @constant
// FOLDED-NEXT: dense<[5.000000e-01, 2.500000e-01]>
// UNFOLDED: tosa.reciprocal
func.func @constant() -> tensor<2xf32> {
  %c = "tosa.const"() <{values = dense<[2.0, 4.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %0 = tosa.reciprocal %c : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @layouts
// STUCK-COUNT-2: tosa.transpose
// CANCELLED-NEXT: dense<{{\[\[}}1, 4], [2, 5], [3, 6]]>
// CANCELLED-NEXT: tosa.add %arg0, %0
// CANCELLED-NEXT: return
func.func @layouts(%x: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %c = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<3x2xi32>) -> tensor<2x3xi32>
  %1 = tosa.add %0, %c : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<2x3xi32>) -> tensor<3x2xi32>
  return %2 : tensor<3x2xi32>
}

// CHECK-LABEL: @pool
// LOWERED: tosa.max_pool2d %arg0
// WHOLE: tosa_lite.adaptive_max_pool
func.func @pool(%x: tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32> {
  %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 2, 2>} : (tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32>
  return %0 : tensor<1x2x2x1xf32>
}
