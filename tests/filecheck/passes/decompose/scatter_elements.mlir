// RUN: tosa-lite-opt %s --decompose --check --split-input-file | filecheck %s

// CHECK-LABEL: @whole_rows
// CHECK-NEXT: %[[ROWS:.*]] = "tosa.const"() <{values = dense<{{..}}3, 0]]> : tensor<1x2xi32>
// CHECK-NEXT: tosa.scatter %arg0, %[[ROWS]], %arg1
// CHECK-NEXT: return
func.func @whole_rows(%data: tensor<1x4x2xf32>, %updates: tensor<1x2x2xf32>) -> tensor<1x4x2xf32> {
  %indices = "tosa.const"() <{values = dense<[[[-1, 3], [0, 0]]]> : tensor<1x2x2xi64>}> : () -> tensor<1x2x2xi64>
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {axis = 1 : i32} : (tensor<1x4x2xf32>, tensor<1x2x2xi64>, tensor<1x2x2xf32>) -> tensor<1x4x2xf32>
  return %0 : tensor<1x4x2xf32>
}

// -----

// CHECK-LABEL: @the_last_duplicate_wins
// CHECK: dense<2> : tensor<1x1xi32>
// CHECK: tosa.gather
// CHECK-NEXT: tosa.scatter
func.func @the_last_duplicate_wins(%data: tensor<3xi8>, %updates: tensor<3xi8>) -> tensor<3xi8> {
  %indices = "tosa.const"() <{values = dense<[1, 1, -2]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xi8>, tensor<3xi32>, tensor<3xi8>) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}

// -----

// CHECK-LABEL: @a_round_for_each_repeat
// CHECK-COUNT-3: tosa.add
// CHECK-NOT: tosa.add
// CHECK: tosa.scatter
func.func @a_round_for_each_repeat(%data: tensor<3xf16>, %updates: tensor<4xf16>) -> tensor<3xf16> {
  %indices = "tosa.const"() <{values = dense<[1, 0, 1, -2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {reduction = ADD} : (tensor<3xf16>, tensor<4xi32>, tensor<4xf16>) -> tensor<3xf16>
  return %0 : tensor<3xf16>
}

// -----

// CHECK-LABEL: @constant_minimum
// CHECK: tosa.reduce_min
// CHECK: tosa.scatter
func.func @constant_minimum(%data: tensor<3xf32>, %updates: tensor<4xf32>) -> tensor<3xf32> {
  %indices = "tosa.const"() <{values = dense<[1, 0, 1, -2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {reduction = MIN} : (tensor<3xf32>, tensor<4xi32>, tensor<4xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// CHECK-LABEL: @runtime_none
// CHECK: tosa.equal {{.*}} -> tensor<2x4x3x1xi1>
// CHECK: tosa.reduce_max
// CHECK: tosa.gather
// CHECK: tosa.select
func.func @runtime_none(%data: tensor<2x3xf32>, %indices: tensor<2x4xi64>, %updates: tensor<2x4xf32>) -> tensor<2x3xf32> {
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {axis = -1 : i32} : (tensor<2x3xf32>, tensor<2x4xi64>, tensor<2x4xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @runtime_product_in_a_corner
// CHECK: tosa.equal
// CHECK: tosa.select
// CHECK: tosa.reduce_product
// CHECK: tosa.concat {{.*}} -> tensor<3x4xf32>
func.func @runtime_product_in_a_corner(%data: tensor<3x4xf32>, %indices: tensor<5x2xi32>, %updates: tensor<5x2xf32>) -> tensor<3x4xf32> {
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {reduction = MUL} : (tensor<3x4xf32>, tensor<5x2xi32>, tensor<5x2xf32>) -> tensor<3x4xf32>
  return %0 : tensor<3x4xf32>
}

// -----

// CHECK-LABEL: @i32_sums_wrap
// CHECK: tosa.bitwise_and
// CHECK-NEXT: tosa.reduce_sum
// CHECK: tosa.arithmetic_right_shift
// CHECK: tosa.reduce_sum
func.func @i32_sums_wrap(%data: tensor<3xi32>, %indices: tensor<5xi32>, %updates: tensor<5xi32>) -> tensor<3xi32> {
  %0 = tosa_lite.scatter_elements %data, %indices, %updates {reduction = ADD} : (tensor<3xi32>, tensor<5xi32>, tensor<5xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// -----

// CHECK-LABEL: @no_updates
// CHECK-NEXT: return %arg0
func.func @no_updates(%data: tensor<3xf32>, %indices: tensor<0xi32>, %updates: tensor<0xf32>) -> tensor<3xf32> {
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xf32>, tensor<0xi32>, tensor<0xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// CHECK-LABEL: @no_updates_and_a_dynamic_result
// CHECK-NEXT: tosa.identity %arg0
func.func @no_updates_and_a_dynamic_result(%data: tensor<3xf32>, %indices: tensor<0xi32>, %updates: tensor<0xf32>) -> tensor<?xf32> {
  %0 = tosa_lite.scatter_elements %data, %indices, %updates : (tensor<3xf32>, tensor<0xi32>, tensor<0xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
