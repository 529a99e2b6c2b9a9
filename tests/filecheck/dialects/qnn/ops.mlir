// The text of the dialect is a file format: what is written here must always read.
// RUN: tosa-lite-opt %s | tosa-lite-opt --mlir-print-op-generic | tosa-lite-opt | filecheck %s

!q = !quant.uniform<u8:f32, 0.5:120>
!w = !quant.uniform<i8:f32:3, {0.25,0.5}>

// CHECK-LABEL: @parameters
func.func @parameters(%x: tensor<1x8x8x4xf32>, %i: tensor<1x2x8x4xi32>, %u: tensor<1x2x8x4xf32>) {
  // CHECK: qnn.PoolAvg2d %{{.*}} {count_pad_for_edges = true, filter_size = array<i64: 3, 3>, pad_amount = array<i64: 1, 0, 1, 0>, rounding_mode = 1 : i32, stride = array<i64: 2, 2>}
  %0 = qnn.PoolAvg2d %x {filter_size = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad_amount = array<i64: 1, 0, 1, 0>, rounding_mode = CEIL, count_pad_for_edges = true} : (tensor<1x8x8x4xf32>) -> tensor<1x4x4x4xf32>
  // CHECK: qnn.ScatterElements %{{.*}} {axis = 1 : i32, reduction = 3 : i32}
  %1 = qnn.ScatterElements %x, %i, %u {axis = 1 : i32, reduction = MAX} : (tensor<1x8x8x4xf32>, tensor<1x2x8x4xi32>, tensor<1x2x8x4xf32>) -> tensor<1x8x8x4xf32>
  // CHECK: qnn.Pad %{{.*}} {pad_amount = array<i64: 0, 0, 1, 2, 0, 0, 0, 0>, scheme = 2 : i32}
  %2 = qnn.Pad %x {scheme = MIRROR_REFLECT, pad_amount = array<i64: 0, 0, 1, 2, 0, 0, 0, 0>} : (tensor<1x8x8x4xf32>) -> tensor<1x11x8x4xf32>
  // CHECK: qnn.DepthToSpace %{{.*}} {block_size = array<i64: 2, 2>, mode = 1 : i32}
  %3 = qnn.DepthToSpace %x {block_size = array<i64: 2, 2>, mode = CRD} : (tensor<1x8x8x4xf32>) -> tensor<1x16x16x1xf32>
  // CHECK: qnn.ElementWiseNeuron %{{.*}} {operation = 7 : i32}
  %4 = qnn.ElementWiseNeuron %x {operation = SOFTPLUS} : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32>
  // CHECK: qnn.StridedSlice %{{.*}} {ranges = array<i64: 0, 1, 1, 7, -1, -2, 0, 8, 1, 3, 4, 1>, shrink_axes = 8 : i32}
  %5 = qnn.StridedSlice %x {ranges = array<i64: 0, 1, 1, 7, -1, -2, 0, 8, 1, 3, 4, 1>, shrink_axes = 8 : i32} : (tensor<1x8x8x4xf32>) -> tensor<1x4x8xf32>
  // CHECK: qnn.Split %{{.*}} {axis = 3 : i32, split_index = array<i64: 1>}
  %6:2 = qnn.Split %x {axis = 3 : i32, split_index = array<i64: 1>} : (tensor<1x8x8x4xf32>) -> (tensor<1x8x8x1xf32>, tensor<1x8x8x3xf32>)
  return
}

// CHECK-LABEL: @quantized
func.func @quantized(%x: tensor<1x4x4x3xui8>, %w: tensor<3x3x3x2x!w>) -> tensor<1x2x2x2xf32> {
  // CHECK: qnn.Cast %{{.*}} -> tensor<1x4x4x3x!quant.uniform<u8:f32, 5.000000e-01:120>>
  %0 = qnn.Cast %x : (tensor<1x4x4x3xui8>) -> tensor<1x4x4x3x!q>
  // CHECK: qnn.Conv2d %{{[^ ]*}}, %{{[^ ]*}} : (
  %1 = qnn.Conv2d %0, %w {group = 1 : i32} : (tensor<1x4x4x3x!q>, tensor<3x3x3x2x!w>) -> tensor<1x2x2x2x!q>
  // CHECK: qnn.Dequantize
  %2 = qnn.Dequantize %1 : (tensor<1x2x2x2x!q>) -> tensor<1x2x2x2xf32>
  return %2 : tensor<1x2x2x2xf32>
}
