// RUN: tosa-lite-opt %s --cse --check | filecheck %s

// CHECK-LABEL: @twins(
// CHECK-NEXT: %0 = tosa.add
// CHECK-NEXT: %1 = tosa.exp %0
// CHECK-NEXT: tosa.sub %1, %1
// CHECK-NEXT: tosa.sub %arg1, %arg0
// CHECK-NEXT: tosa.sub %arg0, %arg1
// CHECK-NEXT: return
func.func @twins(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %0 = tosa.add %arg0, %arg1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.exp %0 : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.add %arg1, %arg0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %3 = tosa.exp %2 : (tensor<4xf32>) -> tensor<4xf32>
  %4 = tosa.sub %1, %3 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %5 = tosa.sin %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %6 = tosa.sub %arg1, %arg0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %7 = tosa.sub %arg0, %arg1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %4, %6, %7 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @attributes_count(
// CHECK: return %0, %1, %1, %0
func.func @attributes_count(%arg0: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %0 = tosa.reverse %arg0 {axis = 0 : i32} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = tosa.reverse %arg0 {axis = 1 : i32} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = tosa.reverse %arg0 {axis = 1 : i32} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = tosa.reverse %arg0 {axis = 0 : i32} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0, %1, %2, %3 : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}

// CHECK-LABEL: @zeros_differ(
// CHECK: return %0, %1, %0
func.func @zeros_differ() -> (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) {
  %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = "tosa.const"() <{values = dense<-0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  return %0, %1, %2 : tensor<1xf32>, tensor<1xf32>, tensor<1xf32>
}
