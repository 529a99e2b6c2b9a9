// RUN: tosa-lite-opt %s --canonicalize --cse | tosa-lite-opt --mlir-print-op-generic | tosa-lite-opt | filecheck %s

// CHECK-LABEL: @scalar_apply_scale
func.func @scalar_apply_scale(%x: i48, %v: vector<2xi32>, %m: i32, %s: i8, %vs: vector<2xi8>) -> (i32, vector<2xi32>) {
  // CHECK-NEXT: tosa.apply_scale %arg0, %arg2, %arg3 {rounding_mode = SINGLE_ROUND} : (i48, i32, i8) -> i32
  %0 = tosa.apply_scale %x, %m, %s {rounding_mode = SINGLE_ROUND} : (i48, i32, i8) -> i32
  // CHECK-NEXT: tosa.apply_scale %arg1, %arg1, %arg4 {{.*}} -> vector<2xi32>
  %1 = tosa.apply_scale %v, %v, %vs {rounding_mode = DOUBLE_ROUND} : (vector<2xi32>, vector<2xi32>, vector<2xi8>) -> vector<2xi32>
  return %0, %1 : i32, vector<2xi32>
}

// CHECK-LABEL: @one_result_without_parentheses
func.func @one_result_without_parentheses(%c: i1, %n: index, %x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: scf.if %arg0 -> (tensor<2xf32>) {
  %0 = scf.if %c -> tensor<2xf32> {
    // CHECK-NEXT: scf.for {{.*}} -> (tensor<2xf32>) {
    %1 = scf.for %i = %n to %n step %n iter_args(%y = %x) -> tensor<2xf32> {
      %2 = tosa.exp %y : (tensor<2xf32>) -> tensor<2xf32>
      scf.yield %2 : tensor<2xf32>
    }
    scf.yield %1 : tensor<2xf32>
  } else {
    scf.yield %x : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}

// Folding shows the values.
// CHECK-LABEL: @sparse
func.func @sparse() -> (tensor<2x3xi32>, tensor<4xi32>, tensor<2x2xf32>, tensor<3xf32>, tensor<3xi8>) {
  // CHECK-DAG: dense<{{\[}}[0, 0, 7], [5, 0, 0]]> : tensor<2x3xi32>
  %rows = "tosa.const"() <{values = sparse<[[1, 0], [0, 2]], [5, -7]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %0 = tosa.abs %rows : (tensor<2x3xi32>) -> tensor<2x3xi32>
  // CHECK-DAG: dense<[0, 1, 0, 2]> : tensor<4xi32>
  %flat = "tosa.const"() <{values = sparse<[1, 3, 1], "0x01000000FEFFFFFF03000000"> : tensor<4xi32>}> : () -> tensor<4xi32>
  %1 = tosa.abs %flat : (tensor<4xi32>) -> tensor<4xi32>
  // CHECK-DAG: dense<{{\[}}[0.000000e+00, 0.000000e+00], [0.000000e+00, 2.500000e+00]]> : tensor<2x2xf32>
  %lone = "tosa.const"() <{values = sparse<1, -2.5> : tensor<2x2xf32>}> : () -> tensor<2x2xf32>
  %2 = tosa.abs %lone : (tensor<2x2xf32>) -> tensor<2x2xf32>
  // CHECK-DAG: dense<1.000000e+00> : tensor<3xf32>
  %none = "tosa.const"() <{values = sparse<> : tensor<3xf32>}> : () -> tensor<3xf32>
  %3 = tosa.exp %none : (tensor<3xf32>) -> tensor<3xf32>
  // CHECK-DAG: arith.constant dense<[9, 0, 9]> : tensor<3xi8>
  %4 = arith.constant sparse<[[0], [2]], 9> : tensor<3xi8>
  return %0, %1, %2, %3, %4 : tensor<2x3xi32>, tensor<4xi32>, tensor<2x2xf32>, tensor<3xf32>, tensor<3xi8>
}

// CHECK-LABEL: @sparse_stays_small
func.func @sparse_stays_small() -> (tensor<1000xi32>, tensor<100000x100000xi32>) {
  // CHECK-DAG: sparse<{{\[}}[7]], [5]> : tensor<1000xi32>
  %0 = "tosa.const"() <{values = sparse<[[7]], [5]> : tensor<1000xi32>}> : () -> tensor<1000xi32>
  // CHECK-DAG: sparse<{{\[}}[7, 8]], [5]> : tensor<100000x100000xi32>
  %1 = "tosa.const"() <{values = sparse<[[7, 8]], [5]> : tensor<100000x100000xi32>}> : () -> tensor<100000x100000xi32>
  return %0, %1 : tensor<1000xi32>, tensor<100000x100000xi32>
}

// CHECK-LABEL: @attributes_with_a_type
func.func @attributes_with_a_type(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: {mode = #vendor.mode<fast> : i8, nan_mode = IGNORE, text = "a" : i32}
  %0 = "tosa.maximum"(%x, %y) <{nan_mode = #tosa.nan_mode<IGNORE> : i32}> {mode = #vendor.mode<fast> : i8, text = "a" : i32}
    : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  // CHECK-NEXT: {nan_mode = IGNORE}
  %1 = tosa.minimum %0, %y {nan_mode = #tosa.nan_mode<"IGNORE">} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @used_before_it_is_written
func.func @used_before_it_is_written(%x: tensor<2xf32>) -> tensor<2xf32> {
  cf.br ^first(%x : tensor<2xf32>)
// CHECK: ^bb1:
^second:
  // CHECK-NEXT: %0 = tosa.add %3#1, %2
  %sum = tosa.add %pair#1, %argument : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  // CHECK-NEXT: cf.br ^bb2(%3#0 : tensor<2xf32>)
  cf.br ^last(%pair#0 : tensor<2xf32>)
^last(%y: tensor<2xf32>):
  return %sum : tensor<2xf32>
// CHECK: ^bb3(%2: tensor<2xf32>):
^first(%argument: tensor<2xf32>):
  // CHECK-NEXT: %3:2 = tosa.custom
  %pair:2 = tosa.custom %x {domain_name = "d", implementation_attrs = "", operator_name = "o"} : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  cf.br ^second
^never_reached:
  cf.br ^last(%sum : tensor<2xf32>)
}
