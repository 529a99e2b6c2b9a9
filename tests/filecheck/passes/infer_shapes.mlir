// RUN: tosa-lite-opt %s --tosa-infer-shapes --check | filecheck %s
// RUN: tosa-lite-opt %s --tosa-infer-shapes="convert-function-boundaries=false fold-shape-expressions=true" --check | filecheck %s --check-prefix=KEEP

// CHECK-LABEL: func.func @through_a_call(%arg0: tensor<2x3xf32>) -> tensor<3x2xf32>
// CHECK: call @callee(%arg0) : (tensor<2x3xf32>) -> tensor<3x2xf32>
// CHECK-NEXT: tosa.abs {{.*}} : (tensor<3x2xf32>) -> tensor<3x2xf32>
func.func @through_a_call(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %0 = call @callee(%x) : (tensor<2x3xf32>) -> tensor<?x?xf32>
  %1 = tosa.abs %0 : (tensor<?x?xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}

// CHECK-LABEL: func.func @callee(%arg0: tensor<2x3xf32>) -> tensor<3x2xf32>
// KEEP-LABEL: func.func @callee(%arg0: tensor<2x3xf32>) -> tensor<?x?xf32>
// KEEP: tensor.cast %0 : tensor<3x2xf32> to tensor<?x?xf32>
func.func @callee(%x: tensor<2x3xf32>) -> tensor<?x?xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// A size that is known survives beside one that is not.
// CHECK-LABEL: func.func @shape_arithmetic
// CHECK: tosa.reshape {{.*}} -> tensor<?x12xf32>
// KEEP-LABEL: func.func @shape_arithmetic
// KEEP: tosa.const_shape {values = dense<12> : tensor<1xindex>}
// KEEP-NOT: tosa.mul_shape
func.func @shape_arithmetic(%x: tensor<?x3x4xf32>) -> tensor<?x?xf32> {
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?x3x4xf32>) -> !tosa.shape<1>
  %h = tosa.dim %x {axis = 1 : i32} : (tensor<?x3x4xf32>) -> !tosa.shape<1>
  %w = tosa.dim %x {axis = 2 : i32} : (tensor<?x3x4xf32>) -> !tosa.shape<1>
  %area = tosa.mul_shape %h, %w : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %s = tosa.concat_shape %n, %area : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %0 = tosa.reshape %x, %s : (tensor<?x3x4xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @branches_differ({{.*}}) -> tensor<?x3xf32>
// CHECK: tosa.concat {{.*}} -> tensor<4x3xf32>
func.func @branches_differ(%p: tensor<i1>, %x: tensor<2x3xf32>) -> tensor<*xf32> {
  %0 = tosa.cond_if %p (%a = %x) : tensor<i1> (tensor<2x3xf32>) -> tensor<*xf32> {
  ^bb0(%a: tensor<*xf32>):
    tosa.yield %a : tensor<*xf32>
  } else {
  ^bb0(%a: tensor<*xf32>):
    %1 = tosa.concat %a, %a {axis = 0 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %1 : tensor<*xf32>
  }
  return %0 : tensor<*xf32>
}

// The first iteration's shape must not be taken for that of every iteration.
// CHECK-LABEL: func.func @loop_grows({{.*}}) -> tensor<?x3xf32>
// CHECK: tosa.concat {{.*}} : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
func.func @loop_grows(%p: tensor<i1>, %x: tensor<2x3xf32>) -> tensor<*xf32> {
  %0:2 = tosa.while_loop (%go = %p, %a = %x) : (tensor<i1>, tensor<2x3xf32>) -> (tensor<i1>, tensor<*xf32>) {
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%go: tensor<i1>, %a: tensor<*xf32>):
    %stop = tosa.logical_not %go : (tensor<i1>) -> tensor<i1>
    %1 = tosa.concat %a, %a {axis = 0 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %stop, %1 : tensor<i1>, tensor<*xf32>
  }
  return %0#1 : tensor<*xf32>
}

// CHECK-LABEL: func.func @needless_cast(%arg0: tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT: tosa.abs %arg0
func.func @needless_cast(%x: tensor<2xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  %1 = tosa.abs %0 : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
