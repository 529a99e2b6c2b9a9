// RUN: tosa-lite-opt %s | filecheck %s --check-prefixes=CHECK,DICT
// RUN: tosa-lite-opt %s --tosa-syntax=keyword | tosa-lite-opt | filecheck %s --check-prefixes=CHECK,KEYWORD
// RUN: tosa-lite-opt %s --tosa-syntax=quoted | tosa-lite-opt | filecheck %s --check-prefixes=CHECK,QUOTED
// RUN: tosa-lite-opt %s --tosa-syntax=quoted --mlir-print-op-generic | tosa-lite-opt | filecheck %s --check-prefixes=CHECK,QUOTED
// RUN: tosa-lite-opt %s --mlir-print-op-generic | filecheck %s --check-prefix=GENERIC

// CHECK: module {
// CHECK-NEXT: func.func @main(%arg0: tensor<1x4x4x2xf32>,
// DICT-NEXT: %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 2, 2>, nan_mode = IGNORE, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} :
// QUOTED-NEXT: %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 2, 2>, nan_mode = "IGNORE", pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} :
// KEYWORD-NEXT: %0 = tosa.max_pool2d %arg0 kernel([2, 2]) stride([2, 2]) pad([0, 0, 0, 0]) nan_mode<IGNORE> :
// DICT-NEXT: %1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
// KEYWORD-NEXT: %1 = tosa.const  values(dense<1073741824> : tensor<1xi32>) : () -> tensor<1xi32>
// KEYWORD: scale32(true) rounding_mode<SINGLE_ROUND> per_channel(false) input_unsigned(false) output_unsigned(false) :
// CHECK: %10 = tosa.cond_if %arg2 (%arg3 = %arg1) : tensor<i1> (tensor<4xi32>) -> tensor<4xi32> {
// CHECK-NEXT: ^bb0(%arg3: tensor<4xi32>):
// CHECK-NEXT: %11 = tosa.abs %arg3
// CHECK: return %0, %5, %9, %10 :

// GENERIC: "builtin.module"() ({
// GENERIC: "tosa.max_pool2d"(%arg0) <{kernel = array<i64: 2, 2>, nan_mode = #tosa.nan_mode<IGNORE>,
// GENERIC: ^bb0(%arg4: tensor<4xi32>):
// GENERIC: ^bb0(%arg3: tensor<4xi32>):
// GENERIC: "func.return"(%0, %5, %9, %10)

module {
  func.func @main(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<4xi32>, %arg2: tensor<i1>) -> (tensor<1x2x2x2xf32>, tensor<4xi8>, tensor<1x8x8x2xf32>, tensor<4xi32>) {
    %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 2, 2>, nan_mode = IGNORE, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
    %1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
    %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %5 = tosa.rescale %arg1, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
    %6 = tosa.const_shape  {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %7 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %8 = tosa.const_shape  {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
    %9 = tosa.resize %arg0, %6, %7, %8 {mode = BILINEAR} : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8x8x2xf32>
    %10 = tosa.cond_if %arg2 (%arg3 = %arg1) : tensor<i1> (tensor<4xi32>) -> tensor<4xi32> {
    ^bb0(%arg3: tensor<4xi32>):
      %11 = tosa.abs %arg3 : (tensor<4xi32>) -> tensor<4xi32>
      tosa.yield %11 : tensor<4xi32>
    } else {
    ^bb0(%arg3: tensor<4xi32>):
      tosa.yield %arg3 : tensor<4xi32>
    }
    return %0, %5, %9, %10 : tensor<1x2x2x2xf32>, tensor<4xi8>, tensor<1x8x8x2xf32>, tensor<4xi32>
  }
}
