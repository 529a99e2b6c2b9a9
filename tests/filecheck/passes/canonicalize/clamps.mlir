// RUN: tosa-lite-opt %s --canonicalize --check | filecheck %s

// CHECK-LABEL: @whole_integer_range(
// CHECK-NEXT: return %arg0
func.func @whole_integer_range(%arg0: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tosa.clamp %arg0 {max_val = 127 : i8, min_val = -128 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

// CHECK-LABEL: @whole_float_range(
// CHECK-NEXT: return %arg0
func.func @whole_float_range(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.clamp %arg0 {max_val = 0x7F800000 : f32, min_val = 0xFF800000 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @maximum_of_lowest(
// CHECK-NEXT: return %arg0
func.func @maximum_of_lowest(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0xFF800000> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.maximum %arg0, %0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @merged(
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 3 : i8, min_val = -2 : i8}
// CHECK-NEXT: return
func.func @merged(%arg0: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tosa.clamp %arg0 {max_val = 3 : i8, min_val = -5 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  %1 = tosa.clamp %0 {max_val = 7 : i8, min_val = -2 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// CHECK-LABEL: @inner_ignores_nan(
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 6.000000e+00 : f32, min_val = 1.000000e+00 : f32, nan_mode = IGNORE}
// CHECK-NEXT: return
func.func @inner_ignores_nan(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.clamp %arg0 {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.clamp %0 {max_val = 9.000000e+00 : f32, min_val = 1.000000e+00 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// NaN becomes 0, which the merged range does not hold.
// CHECK-LABEL: @outer_ignores_nan(
// CHECK-NEXT: tosa.clamp
// CHECK-NEXT: tosa.clamp
func.func @outer_ignores_nan(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.clamp %arg0 {max_val = 6.000000e+00 : f32, min_val = 1.000000e+00 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.clamp %0 {max_val = 9.000000e+00 : f32, min_val = 0.000000e+00 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @relu6(
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32}
// CHECK-NEXT: return
func.func @relu6(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.maximum %0, %arg0 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  %2 = "tosa.const"() <{values = dense<6.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %3 = tosa.minimum %2, %1 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// CHECK-LABEL: @minimum_first(
// CHECK-NEXT: tosa.clamp %arg0
// CHECK-SAME: nan_mode = IGNORE
// CHECK-NEXT: return
func.func @minimum_first(%arg0: tensor<4xf16>) -> tensor<4xf16> {
  %0 = "tosa.const"() <{values = dense<6.000000e+00> : tensor<1xf16>}> : () -> tensor<1xf16>
  %1 = tosa.minimum %arg0, %0 : (tensor<4xf16>, tensor<1xf16>) -> tensor<4xf16>
  %2 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf16>}> : () -> tensor<1xf16>
  %3 = tosa.maximum %1, %2 {nan_mode = IGNORE} : (tensor<4xf16>, tensor<1xf16>) -> tensor<4xf16>
  return %3 : tensor<4xf16>
}

// CHECK-LABEL: @nan_becomes_the_upper_bound(
// CHECK: tosa.maximum
// CHECK-NEXT: tosa.minimum
func.func @nan_becomes_the_upper_bound(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.maximum %arg0, %0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %2 = "tosa.const"() <{values = dense<6.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %3 = tosa.minimum %1, %2 {nan_mode = IGNORE} : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// CHECK-LABEL: @no_clamp_for_i32(
// CHECK: tosa.maximum
// CHECK-NEXT: tosa.minimum
func.func @no_clamp_for_i32(%arg0: tensor<4xi32>) -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = tosa.maximum %arg0, %0 : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  %2 = "tosa.const"() <{values = dense<6> : tensor<1xi32>}> : () -> tensor<1xi32>
  %3 = tosa.minimum %1, %2 : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %3 : tensor<4xi32>
}

// CHECK-LABEL: @bounds_that_broadcast(
// CHECK: tosa.maximum
// CHECK-NEXT: tosa.minimum
func.func @bounds_that_broadcast(%arg0: tensor<1xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<4xf32>}> : () -> tensor<4xf32>
  %1 = tosa.maximum %arg0, %0 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  %2 = "tosa.const"() <{values = dense<6.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %3 = tosa.minimum %1, %2 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %3 : tensor<4xf32>
}
