// RUN: tosa-lite-opt %s --canonicalize --check --split-input-file | filecheck %s

// CHECK-LABEL: @uniform_max
// CHECK-NEXT: tosa.max_pool2d %arg0 {kernel = array<i64: 3, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
// CHECK-NEXT: return
func.func @uniform_max(%x: tensor<1x13x8x2xf32>) -> tensor<1x6x4x2xf32> {
  %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 6, 4>} : (tensor<1x13x8x2xf32>) -> tensor<1x6x4x2xf32>
  return %0 : tensor<1x6x4x2xf32>
}

// -----

// CHECK-LABEL: @global_average
// CHECK: tosa.avg_pool2d %arg0, {{.*}} kernel = array<i64: 6, 6>
// CHECK-NEXT: return
func.func @global_average(%x: tensor<?x6x6x2xf32>) -> tensor<?x1x1x2xf32> {
  %0 = tosa_lite.adaptive_avg_pool2d %x {output_size = array<i64: 1, 1>} : (tensor<?x6x6x2xf32>) -> tensor<?x1x1x2xf32>
  return %0 : tensor<?x1x1x2xf32>
}

// -----

// CHECK-LABEL: @uneven_max
// CHECK-COUNT-5: tosa.reduce_max {{.*}} {axis = 1 : i32}
// CHECK-NEXT: tosa.concat
// CHECK-COUNT-3: tosa.reduce_max {{.*}} {axis = 2 : i32}
// CHECK: tosa.concat
func.func @uneven_max(%x: tensor<1x13x5x2xi8>) -> tensor<1x5x7x2xi8> {
  %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 5, 7>} : (tensor<1x13x5x2xi8>) -> tensor<1x5x7x2xi8>
  return %0 : tensor<1x5x7x2xi8>
}

// -----

// CHECK-LABEL: @uneven_average
// CHECK-COUNT-4: tosa.reduce_sum
// CHECK: tosa.mul
func.func @uneven_average(%x: tensor<1x14x1x2xf32>) -> tensor<1x4x1x2xf32> {
  %0 = tosa_lite.adaptive_avg_pool2d %x {output_size = array<i64: 4, 1>} : (tensor<1x14x1x2xf32>) -> tensor<1x4x1x2xf32>
  return %0 : tensor<1x4x1x2xf32>
}

// -----

// CHECK-LABEL: @uneven_average_i8
// CHECK-NOT: tosa.cast
// CHECK-COUNT-4: tosa.avg_pool2d {{.*}} -> tensor<1x1x2x2xi8>
// CHECK-NEXT: tosa.concat
func.func @uneven_average_i8(%x: tensor<1x14x4x2xi8>) -> tensor<1x4x2x2xi8> {
  %0 = tosa_lite.adaptive_avg_pool2d %x {output_size = array<i64: 4, 2>} : (tensor<1x14x4x2xi8>) -> tensor<1x4x2x2xi8>
  return %0 : tensor<1x4x2x2xi8>
}

// -----

// CHECK-LABEL: @many_bins
// CHECK: tosa.gather
// CHECK: tosa.reduce_max
// CHECK-NOT: tosa.reduce_max
func.func @many_bins(%x: tensor<1x1x150x2xf32>) -> tensor<1x1x70x2xf32> {
  %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 1, 70>} : (tensor<1x1x150x2xf32>) -> tensor<1x1x70x2xf32>
  return %0 : tensor<1x1x70x2xf32>
}
