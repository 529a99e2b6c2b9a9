// RUN: tosa-lite-opt %s --target=tosa --check 2> /dev/null | filecheck %s

// torch-mlir widens every argmax. An index is never negative, so either extension will do.
// CHECK-LABEL: @argmax
// CHECK-NEXT: %[[I:.*]] = tosa.argmax
// CHECK-NEXT: return %[[I]], %[[I]] : tensor<4xi32>, tensor<4xi32>
func.func @argmax(%scores: tensor<4x7xf32>) -> (tensor<4xi64>, tensor<4xi64>) {
  %i = tosa.argmax %scores {axis = 1 : i32} : (tensor<4x7xf32>) -> tensor<4xi32>
  %signed = arith.extsi %i : tensor<4xi32> to tensor<4xi64>
  %unsigned = arith.extui %i : tensor<4xi32> to tensor<4xi64>
  return %signed, %unsigned : tensor<4xi64>, tensor<4xi64>
}

// CHECK-LABEL: @plain_casts
// CHECK-NEXT: tosa.cast %arg0 : (tensor<4xi16>) -> tensor<4xi32>
// CHECK-NEXT: tosa.cast %arg0 : (tensor<4xi16>) -> tensor<4xi8>
// CHECK-NEXT: tosa.cast %arg0 : (tensor<4xi16>) -> tensor<4xf32>
// CHECK-NEXT: return
func.func @plain_casts(%x: tensor<4xi16>) -> (tensor<4xi32>, tensor<4xi8>, tensor<4xf32>) {
  %0 = arith.extsi %x : tensor<4xi16> to tensor<4xi32>
  %1 = arith.trunci %x : tensor<4xi16> to tensor<4xi8>
  %2 = arith.sitofp %x : tensor<4xi16> to tensor<4xf32>
  return %0, %1, %2 : tensor<4xi32>, tensor<4xi8>, tensor<4xf32>
}

// CHECK-LABEL: @unsigned
// CHECK-NEXT: %[[MASK:.*]] = "tosa.const"() <{values = dense<255>
// CHECK-NEXT: %[[WIDE:.*]] = tosa.cast %arg0
// CHECK-NEXT: %[[LOW:.*]] = tosa.bitwise_and %[[WIDE]], %[[MASK]]
// CHECK-NEXT: tosa.cast %[[LOW]] : (tensor<4xi32>) -> tensor<4xf32>
func.func @unsigned(%x: tensor<4xi8>) -> tensor<4xf32> {
  %0 = arith.uitofp %x : tensor<4xi8> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @towards_zero
// CHECK-DAG: %[[DOWN:.*]] = tosa.floor %arg0
// CHECK-DAG: %[[UP:.*]] = tosa.ceil %arg0
// CHECK: %[[WHOLE:.*]] = tosa.select %{{.*}}, %[[DOWN]], %[[UP]]
// CHECK-NEXT: tosa.cast %[[WHOLE]]
func.func @towards_zero(%x: tensor<4xf32>) -> tensor<4xi32> {
  %0 = arith.fptosi %x : tensor<4xf32> to tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @sums
// CHECK-NEXT: tosa.const
// CHECK-NEXT: tosa.add %arg0, %arg1
// CHECK: %[[SIGN:.*]] = tosa.bitwise_and
// CHECK: %[[DIFFERENCE:.*]] = tosa.sub
// CHECK-NEXT: tosa.bitwise_xor %[[DIFFERENCE]], %[[SIGN]]
func.func @sums(%x: tensor<4xi32>, %y: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %0 = arith.addi %x, %y overflow<nsw> : tensor<4xi32>
  %1 = arith.subi %x, %y : tensor<4xi32>
  return %0, %1 : tensor<4xi32>, tensor<4xi32>
}

// CHECK-LABEL: @unordered
// CHECK-NEXT: %[[LESS:.*]] = tosa.greater %arg1, %arg0
// CHECK-NEXT: tosa.logical_not %[[LESS]]
func.func @unordered(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xi1> {
  %0 = arith.cmpf uge, %x, %y : tensor<4xf32>
  return %0 : tensor<4xi1>
}

// CHECK-LABEL: @reshape
// CHECK: tosa.reshape %arg0
// CHECK-NEXT: return
func.func @reshape(%x: tensor<4xf32>) -> tensor<2x2xf32> {
  %shape = arith.constant dense<2> : tensor<2xindex>
  %0 = tensor.reshape %x(%shape) : (tensor<4xf32>, tensor<2xindex>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
