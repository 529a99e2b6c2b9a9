// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// CHECK-LABEL: @own_type(
// CHECK-NEXT: return %arg0
func.func @own_type(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.cast %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @there_and_back(
// CHECK-NEXT: return %arg0
func.func @there_and_back(%arg0: tensor<4xf16>) -> tensor<4xf16> {
  %0 = tosa.cast %arg0 : (tensor<4xf16>) -> tensor<4xf32>
  %1 = tosa.cast %0 : (tensor<4xf32>) -> tensor<4xf16>
  return %1 : tensor<4xf16>
}

// CHECK-LABEL: @widening_twice(
// CHECK-NEXT: tosa.cast %arg0 : (tensor<4xi8>) -> tensor<4xi32>
// CHECK-NEXT: return
func.func @widening_twice(%arg0: tensor<4xi8>) -> tensor<4xi32> {
  %0 = tosa.cast %arg0 : (tensor<4xi8>) -> tensor<4xi16>
  %1 = tosa.cast %0 : (tensor<4xi16>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @through_i32_to_float(
// CHECK-NEXT: tosa.cast %arg0 : (tensor<4xi8>) -> tensor<4xf32>
// CHECK-NEXT: return
func.func @through_i32_to_float(%arg0: tensor<4xi8>) -> tensor<4xf32> {
  %0 = tosa.cast %arg0 : (tensor<4xi8>) -> tensor<4xi32>
  %1 = tosa.cast %0 : (tensor<4xi32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @narrowing_first(
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
func.func @narrowing_first(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.cast %arg0 : (tensor<4xf32>) -> tensor<4xf16>
  %1 = tosa.cast %0 : (tensor<4xf16>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @float_saturates(
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
func.func @float_saturates(%arg0: tensor<4xi16>) -> tensor<4xi8> {
  %0 = tosa.cast %arg0 : (tensor<4xi16>) -> tensor<4xf32>
  %1 = tosa.cast %0 : (tensor<4xf32>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// CHECK-LABEL: @no_direct_cast(
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
func.func @no_direct_cast(%arg0: tensor<4xi1>) -> tensor<4xf32> {
  %0 = tosa.cast %arg0 : (tensor<4xi1>) -> tensor<4xi8>
  %1 = tosa.cast %0 : (tensor<4xi8>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
