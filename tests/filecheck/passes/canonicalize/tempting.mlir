// RUN: tosa-lite-opt %s --split-input-file --verify-diagnostics --canonicalize --check | filecheck %s
// Programs that tempt a wrong rewrite. tests/canonicalize also runs the stated inputs.

// Becomes avg_pool2d; padding is left out of the divisor. Inputs [[1, 2, 6]] give [1.5, 6].
// CHECK-LABEL: @avg_pool2d_adaptive_const(
// CHECK: tosa.avg_pool2d %arg0, %0, %0 {acc_type = f32, kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 2>}
func.func @avg_pool2d_adaptive_const(%x: tensor<1x1x3x1xf32>) -> tensor<1x1x2x1xf32> {
  %k = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %s = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %p = tosa.const_shape {values = dense<[0, 0, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %y = tosa.avg_pool2d_adaptive %x, %z, %z, %k, %s, %p {acc_type = f32} : (tensor<1x1x3x1xf32>, tensor<1xf32>, tensor<1xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x1x2x1xf32>
  return %y : tensor<1x1x2x1xf32>
}

// -----

// Integer averages follow reciprocal_scale and apply_scale_32; here ties move away from zero. Inputs [[0, 1, 0, -1, 2, 3, -2, -3]] give [1, -1, 3, -3].
// CHECK-LABEL: @avgpool_int8_rounding(
// CHECK: tosa.avg_pool2d
func.func @avgpool_int8_rounding(%x: tensor<1x1x8x1xi8>) -> tensor<1x1x4x1xi8> {
  %iz = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %oz = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.avg_pool2d %x, %iz, %oz {acc_type = i32, kernel = array<i64: 1, 2>, stride = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x8x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x4x1xi8>
  return %y : tensor<1x1x4x1xi8>
}

// -----

// Disjoint ranges must not merge into min > max. Inputs [[-1, 0.5, 9]] give [3, 3, 3].
// CHECK-LABEL: @clamp_clamp_disjoint(
// CHECK: tosa.clamp
// CHECK-NEXT: tosa.clamp
func.func @clamp_clamp_disjoint(%x: tensor<3xf32>) -> tensor<3xf32> {
  %a = tosa.clamp %x {min_val = 0.0 : f32, max_val = 1.0 : f32, nan_mode = PROPAGATE} : (tensor<3xf32>) -> tensor<3xf32>
  %y = tosa.clamp %a {min_val = 3.0 : f32, max_val = 4.0 : f32, nan_mode = PROPAGATE} : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// Keep the clamp: finite bounds still change infinities. Inputs [[-inf, 1, inf]] give [-3.4028234663852886e+38, 1, 3.4028234663852886e+38].
// CHECK-LABEL: @clamp_fltmax_not_noop(
// CHECK-NEXT: tosa.clamp
func.func @clamp_fltmax_not_noop(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = tosa.clamp %x {min_val = -3.40282347E+38 : f32, max_val = 3.40282347E+38 : f32, nan_mode = PROPAGATE} : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// Keep the clamp: in IGNORE mode a NaN becomes min_val even with infinite bounds. Inputs [[nan, 1, inf]] give [-inf, 1, inf].
// CHECK-LABEL: @clamp_inf_ignore_not_noop(
// CHECK-NEXT: tosa.clamp
func.func @clamp_inf_ignore_not_noop(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// Do not flatten to 66 operands: level 8K allows 64.
// CHECK-LABEL: @concat_nested_over_64(
// CHECK-NEXT: tosa.concat
// CHECK-NEXT: tosa.concat %0, %arg1, %arg0 {
func.func @concat_nested_over_64(%x: tensor<1xf32>, %w: tensor<1xf32>) -> tensor<66xf32> {
  %a = tosa.concat %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w, %x, %w {axis = 0 : i32} : (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<64xf32>
  %y = tosa.concat %a, %w, %x {axis = 0 : i32} : (tensor<64xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<66xf32>
  return %y : tensor<66xf32>
}

// -----

// Becomes max_pool2d with the same kernel, stride, pad and nan_mode. Inputs [[nan, -2, -3]] give [-2, -3].
// CHECK-LABEL: @max_pool2d_adaptive_const(
// CHECK-NEXT: tosa.max_pool2d %arg0 {kernel = array<i64: 1, 2>, nan_mode = IGNORE, pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 2>}
func.func @max_pool2d_adaptive_const(%x: tensor<1x1x3x1xf32>) -> tensor<1x1x2x1xf32> {
  %k = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %s = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %p = tosa.const_shape {values = dense<[0, 0, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %y = tosa.max_pool2d_adaptive %x, %k, %s, %p {nan_mode = IGNORE} : (tensor<1x1x3x1xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x1x2x1xf32>
  return %y : tensor<1x1x2x1xf32>
}

// -----

// The kernel depends on a dynamic dimension: leave the op alone, or refuse if plain TOSA is required.
// CHECK-LABEL: @max_pool2d_adaptive_dynamic(
// CHECK: tosa.max_pool2d_adaptive
func.func @max_pool2d_adaptive_dynamic(%x: tensor<1x?x?x2xf32>) -> tensor<1x1x1x2xf32> {
  %h = tosa.dim %x {axis = 1 : i32} : (tensor<1x?x?x2xf32>) -> !tosa.shape<1>
  %v = tosa.dim %x {axis = 2 : i32} : (tensor<1x?x?x2xf32>) -> !tosa.shape<1>
  %k = tosa.concat_shape %h, %v : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %s = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %p = tosa.const_shape {values = dense<[0, 0, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %y = tosa.max_pool2d_adaptive %x, %k, %s, %p : (tensor<1x?x?x2xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x1x1x2xf32>
  return %y : tensor<1x1x1x2xf32>
}

// -----

// A NaN anywhere in the window wins. Inputs [[1, nan, 2, 3]] give [nan, nan, 3].
// CHECK-LABEL: @maxpool_nan_propagate(
// CHECK-NEXT: tosa.max_pool2d
func.func @maxpool_nan_propagate(%x: tensor<1x1x4x1xf32>) -> tensor<1x1x3x1xf32> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, nan_mode = PROPAGATE} : (tensor<1x1x4x1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

// -----

// max_pool2d of an all -inf window is -inf, padding included. Inputs [[-inf, -inf]] give [-inf, -inf, -inf].
// CHECK-LABEL: @maxpool_neginf(
// CHECK-NEXT: tosa.max_pool2d
func.func @maxpool_neginf(%x: tensor<1x1x2x1xf32>) -> tensor<1x1x3x1xf32> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 1>, nan_mode = PROPAGATE} : (tensor<1x1x2x1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

// -----

// Reject: (5 - 2) is not a multiple of stride 2. The legal form is maxpool_stride_sliced.
func.func @maxpool_stride_not_divisible(%x: tensor<1x1x5x1xf32>) -> tensor<1x1x2x1xf32> {
  // expected-error@+1 {{wholly divisible by the stride}}
  %y = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>, nan_mode = PROPAGATE} : (tensor<1x1x5x1xf32>) -> tensor<1x1x2x1xf32>
  return %y : tensor<1x1x2x1xf32>
}

// -----

// Floor-mode pooling of width 5: slice the unused column off first. Inputs [[1, 2, 3, 4, 9]] give [2, 4].
// CHECK-LABEL: @maxpool_stride_sliced(
// CHECK: tosa.slice
// CHECK-NEXT: tosa.max_pool2d
func.func @maxpool_stride_sliced(%x: tensor<1x1x5x1xf32>) -> tensor<1x1x2x1xf32> {
  %start = tosa.const_shape {values = dense<[0, 0, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size = tosa.const_shape {values = dense<[1, 1, 4, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %a = tosa.slice %x, %start, %size : (tensor<1x1x5x1xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x4x1xf32>
  %y = tosa.max_pool2d %a {kernel = array<i64: 1, 2>, stride = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>, nan_mode = PROPAGATE} : (tensor<1x1x4x1xf32>) -> tensor<1x1x2x1xf32>
  return %y : tensor<1x1x2x1xf32>
}

// -----

// x * 0 is not 0 for floats. Inputs [[nan, 1, inf]] give [nan, 0, nan].
// CHECK-LABEL: @mul_zero_nan(
// CHECK: tosa.mul
func.func @mul_zero_nan(%x: tensor<3xf32>) -> tensor<3xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<3xf32>}> : () -> tensor<3xf32>
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %x, %z, %s : (tensor<3xf32>, tensor<3xf32>, tensor<1xi8>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// Do not move the pad into the pool: explicit zeros count in the divisor. Inputs [[4, 8]] give [2, 6, 4].
// CHECK-LABEL: @pad_avgpool_no_fold(
// CHECK: tosa.pad
// CHECK-NEXT: tosa.avg_pool2d
func.func @pad_avgpool_no_fold(%x: tensor<1x1x2x1xf32>) -> tensor<1x1x3x1xf32> {
  %p = tosa.const_shape {values = dense<[0, 0, 0, 0, 1, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %v = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %a = tosa.pad %x, %p, %v : (tensor<1x1x2x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x1x4x1xf32>
  %iz = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %oz = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %y = tosa.avg_pool2d %a, %iz, %oz {acc_type = f32, kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x4x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

// -----

// Do not fold: the pool's pad would reach the kernel size. Inputs [[-5, 7]] give [-128, -5, 7].
// CHECK-LABEL: @pad_ge_kernel_maxpool(
// CHECK: tosa.pad
// CHECK-NEXT: tosa.max_pool2d
func.func @pad_ge_kernel_maxpool(%x: tensor<1x1x2x1xi8>) -> tensor<1x1x3x1xi8> {
  %p = tosa.const_shape {values = dense<[0, 0, 0, 0, 2, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %v = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %a = tosa.pad %x, %p, %v : (tensor<1x1x2x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x1x4x1xi8>
  %y = tosa.max_pool2d %a {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, nan_mode = PROPAGATE} : (tensor<1x1x4x1xi8>) -> tensor<1x1x3x1xi8>
  return %y : tensor<1x1x3x1xi8>
}

// -----

// If the pad is folded, nan_mode IGNORE must survive. Inputs [[1, nan, 2]] give [1, 1, 2].
// CHECK-LABEL: @pad_lowest_maxpool_keeps_nan_mode(
// CHECK: tosa.max_pool2d
// CHECK-SAME: nan_mode = IGNORE
func.func @pad_lowest_maxpool_keeps_nan_mode(%x: tensor<1x1x3x1xf32>) -> tensor<1x1x3x1xf32> {
  %p = tosa.const_shape {values = dense<[0, 0, 0, 0, 1, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %v = "tosa.const"() <{values = dense<-3.40282347E+38> : tensor<1xf32>}> : () -> tensor<1xf32>
  %a = tosa.pad %x, %p, %v : (tensor<1x1x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x1x4x1xf32>
  %y = tosa.max_pool2d %a {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, nan_mode = IGNORE} : (tensor<1x1x4x1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

// -----

// A pad of -FLT_MAX is not neutral for max_pool2d, so do not fold it. Inputs [[-inf, -inf]] give [-3.4028234663852886e+38, -inf, -3.4028234663852886e+38].
// CHECK-LABEL: @pad_lowest_maxpool_neginf(
// CHECK: tosa.pad
// CHECK-NEXT: tosa.max_pool2d
func.func @pad_lowest_maxpool_neginf(%x: tensor<1x1x2x1xf32>) -> tensor<1x1x3x1xf32> {
  %p = tosa.const_shape {values = dense<[0, 0, 0, 0, 1, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %v = "tosa.const"() <{values = dense<-3.40282347E+38> : tensor<1xf32>}> : () -> tensor<1xf32>
  %a = tosa.pad %x, %p, %v : (tensor<1x1x2x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x1x4x1xf32>
  %y = tosa.max_pool2d %a {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, nan_mode = PROPAGATE} : (tensor<1x1x4x1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

// -----

// Folding must not crash and must keep the quantized element type; storage stays [4,-7,9,0].
// CHECK-LABEL: @reshape_quant_const(
// CHECK-NEXT: dense<{{\[\[}}4, -7], [9, 0]]> : tensor<2x2xi8>}> : () -> tensor<2x2x!quant.uniform<i8:f32, 2.500000e-01:-3>>
// CHECK-NEXT: return
func.func @reshape_quant_const() -> tensor<2x2x!quant.uniform<i8:f32, 0.25:-3>> {
  %a = "tosa.const"() <{values = dense<[4, -7, 9, 0]> : tensor<4xi8>}> : () -> tensor<4x!quant.uniform<i8:f32, 0.25:-3>>
  %s = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.reshape %a, %s : (tensor<4x!quant.uniform<i8:f32, 0.25:-3>>, !tosa.shape<2>) -> tensor<2x2x!quant.uniform<i8:f32, 0.25:-3>>
  return %y : tensor<2x2x!quant.uniform<i8:f32, 0.25:-3>>
}

// -----

// The slice lies wholly in the trailing pad. Inputs [[1, 2, 3]] give [7, 7].
// CHECK-LABEL: @slice_inside_pad_only(
// CHECK-NEXT: dense<7.000000e+00> : tensor<2xf32>
// CHECK-NEXT: return
func.func @slice_inside_pad_only(%x: tensor<3xf32>) -> tensor<2xf32> {
  %p = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %v = "tosa.const"() <{values = dense<7.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %a = tosa.pad %x, %p, %v : (tensor<3xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<8xf32>
  %start = tosa.const_shape {values = dense<[5]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %y = tosa.slice %a, %start, %size : (tensor<8xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// Reading the second operand needs the start rebased to 1. Inputs [[1, 2, 3], [4, 5, 6]] give [5, 6].
// CHECK-LABEL: @slice_of_concat_second(
// CHECK: dense<1> : tensor<1xindex>
// CHECK: tosa.slice %arg1
func.func @slice_of_concat_second(%x: tensor<3xf32>, %w: tensor<3xf32>) -> tensor<2xf32> {
  %a = tosa.concat %x, %w {axis = 0 : i32} : (tensor<3xf32>, tensor<3xf32>) -> tensor<6xf32>
  %start = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %y = tosa.slice %a, %start, %size : (tensor<6xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// Size -1 means the whole dynamic dimension; the pad may shrink to [0,0,1,0] and the slice then vanishes. Row [1,2] gives [7,1,2].
// CHECK-LABEL: @slice_of_pad_dynamic(
// CHECK: dense<[0, 0, 1, 0]>
// CHECK: tosa.pad
// CHECK-NEXT: return
func.func @slice_of_pad_dynamic(%x: tensor<?x2xf32>) -> tensor<?x3xf32> {
  %p = tosa.const_shape {values = dense<[0, 0, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %v = "tosa.const"() <{values = dense<7.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %a = tosa.pad %x, %p, %v : (tensor<?x2xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<?x4xf32>
  %start = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.slice %a, %start, %size : (tensor<?x4xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

// -----

// Two transposes compose as inner[outer[i]], here [1, 0, 2]. Inputs [[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]] give [0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11].
// CHECK-LABEL: @transpose_compose(
// CHECK-NEXT: perms = array<i32: 1, 0, 2>
// CHECK-NEXT: return
func.func @transpose_compose(%x: tensor<2x3x2xf32>) -> tensor<3x2x2xf32> {
  %a = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (tensor<2x3x2xf32>) -> tensor<3x2x2xf32>
  %y = tosa.transpose %a {perms = array<i32: 0, 2, 1>} : (tensor<3x2x2xf32>) -> tensor<3x2x2xf32>
  return %y : tensor<3x2x2xf32>
}

// -----

// An identity transpose cannot be replaced by its input when the result type differs; values are unchanged.
// CHECK-LABEL: @transpose_identity_unranked(
// CHECK: return %{{[0-9]+}} : tensor<*xf32>
func.func @transpose_identity_unranked(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %y = tosa.transpose %x {perms = array<i32: 0, 1>} : (tensor<2x3xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
