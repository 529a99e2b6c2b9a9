// RUN: tosa-lite-opt %s --tosa-legalize-types --tosa-validate --check 2> %t | filecheck %s
// RUN: filecheck %s --check-prefix=REMARK < %t

// CHECK-LABEL: func.func @leftovers
// CHECK-DAG: "tosa.const"() <{values = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>}>
// CHECK-DAG: tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>}
// CHECK-NOT: tensor.cast
// CHECK: return
func.func @leftovers(%x: tensor<2xf32>) -> tensor<2x1xf32> {
  %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %s = tosa.const_shape {values = dense<[-1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tensor.cast %x : tensor<2xf32> to tensor<2xf32>
  %1 = tosa.add %0, %c : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.reshape %1, %s : (tensor<2xf32>, !tosa.shape<2>) -> tensor<2x1xf32>
  return %2 : tensor<2x1xf32>
}

// REMARK-NOT: @f64_inside
// CHECK-LABEL: func.func @f64_inside
// CHECK-NEXT: %0 = tosa.exp %arg0 : (tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT: return %0
func.func @f64_inside(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.cast %x : (tensor<2xf32>) -> tensor<2xf64>
  %1 = tosa.exp %0 : (tensor<2xf64>) -> tensor<2xf64>
  %2 = tosa.cast %1 : (tensor<2xf64>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

// REMARK: remark: {{.*}}@no_upper_limit has its signature narrowed for TOSA: argument #0 from i64 to i32, result #0 from i64 to i32
// CHECK-LABEL: func.func @no_upper_limit(%arg0: tensor<8xi32>) -> tensor<8xi32>
// CHECK: tosa.maximum %arg0
// CHECK-NEXT: return
func.func @no_upper_limit(%x: tensor<8xi64>) -> tensor<8xi64> {
  %0 = tosa.clamp %x {min_val = 0 : i64, max_val = 9223372036854775807 : i64} : (tensor<8xi64>) -> tensor<8xi64>
  return %0 : tensor<8xi64>
}

// Even the lowest i32 is above the lowest i64.
// CHECK-LABEL: func.func @sentinel
// CHECK: dense<-2147483648> : tensor<1xi32>
// CHECK: tosa.greater_equal %arg0
func.func @sentinel(%x: tensor<8xi64>) -> tensor<8xi1> {
  %c = "tosa.const"() <{values = dense<-9223372036854775808> : tensor<1xi64>}> : () -> tensor<1xi64>
  %0 = tosa.greater %x, %c : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi1>
  return %0 : tensor<8xi1>
}

// REMARK: @image has its signature narrowed for TOSA: argument #0 from ui8 to i8
// CHECK-LABEL: func.func @image(%arg0: tensor<8xi8>) -> tensor<8xf32>
// CHECK: dense<255>
// CHECK: tosa.bitwise_and
func.func @image(%x: tensor<8xui8>) -> tensor<8xf32> {
  %0 = tosa.cast %x : (tensor<8xui8>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func.func @cube
// CHECK: %[[SQUARE:.*]] = tosa.mul %arg0, %arg0
// CHECK-NEXT: tosa.mul %[[SQUARE]], %arg0
func.func @cube(%x: tensor<8xf32>) -> tensor<8xf32> {
  %c = "tosa.const"() <{values = dense<3.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pow %x, %c : (tensor<8xf32>, tensor<1xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func.func @draft_ops
// CHECK: tosa.negate
// CHECK-NEXT: tosa.argmax
// CHECK: tosa.equal
// CHECK-NEXT: tosa.logical_not
func.func @draft_ops(%x: tensor<4x3xf32>) -> (tensor<4xi32>, tensor<4x3xi1>) {
  %0 = tosa.argmin %x {axis = 1 : i32} : (tensor<4x3xf32>) -> tensor<4xi32>
  %1 = tosa.cast %x : (tensor<4x3xf32>) -> tensor<4x3xi1>
  return %0, %1 : tensor<4xi32>, tensor<4x3xi1>
}
