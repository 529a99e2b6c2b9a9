// RUN: tosa-lite-opt %s --decompose | filecheck %s
// RUN: tosa-lite-opt %s --target=tosa --check -o %t

// CHECK-LABEL: @strided_slice
// CHECK: tosa.slice
// CHECK: tosa.reshape
// CHECK: tosa.slice
// CHECK: tosa.reverse
// CHECK-NOT: tosa_lite
func.func @strided_slice(%x: tensor<4x6xf32>) -> tensor<2x3xf32> {
  %y = tosa_lite.strided_slice %x {size = array<i64: 2, 3>, start = array<i64: 1, 5>, step = array<i64: 1, -2>} : (tensor<4x6xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @split
// CHECK: tosa.slice
// CHECK: tosa.slice
// CHECK-NOT: tosa_lite
func.func @split(%x: tensor<2x5xf32>) -> (tensor<2x2xf32>, tensor<2x3xf32>) {
  %y0, %y1 = tosa_lite.split %x {axis = 1 : i32, sizes = array<i64: 2, 3>} : (tensor<2x5xf32>) -> (tensor<2x2xf32>, tensor<2x3xf32>)
  return %y0, %y1 : tensor<2x2xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @reflect_pad
// CHECK: tosa.reverse
// CHECK: tosa.concat
// CHECK-NOT: tosa_lite
func.func @reflect_pad(%x: tensor<2x5xf32>) -> tensor<2x7xf32> {
  %y = tosa_lite.pad %x {mode = REFLECT, padding = array<i64: 0, 0, 2, 0>} : (tensor<2x5xf32>) -> tensor<2x7xf32>
  return %y : tensor<2x7xf32>
}

// CHECK-LABEL: @depth_to_space
// CHECK: tosa.reshape
// CHECK: tosa.transpose
// CHECK: tosa.reshape
// CHECK-NOT: tosa_lite
func.func @depth_to_space(%x: tensor<1x2x3x8xf32>) -> tensor<1x4x6x2xf32> {
  %y = tosa_lite.depth_to_space %x {block_size = 2 : i32} : (tensor<1x2x3x8xf32>) -> tensor<1x4x6x2xf32>
  return %y : tensor<1x4x6x2xf32>
}

// CHECK-LABEL: @space_to_depth
// CHECK: tosa.reshape
// CHECK: tosa.transpose
// CHECK: tosa.reshape
// CHECK-NOT: tosa_lite
func.func @space_to_depth(%x: tensor<1x4x6x2xf32>) -> tensor<1x2x3x8xf32> {
  %y = tosa_lite.space_to_depth %x {block_size = 2 : i32, channel_major = true} : (tensor<1x4x6x2xf32>) -> tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: @gather
// CHECK: tosa.select
// CHECK: tosa.gather
// CHECK-NOT: tosa_lite
func.func @gather(%x: tensor<2x5xf32>, %i: tensor<3xi32>) -> tensor<2x3xf32> {
  %y = tosa_lite.gather %x, %i {axis = 1 : i32} : (tensor<2x5xf32>, tensor<3xi32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @gather_elements
// CHECK: tosa.select
// CHECK: tosa.add
// CHECK: tosa.gather
// CHECK-NOT: tosa_lite
func.func @gather_elements(%x: tensor<2x5xf32>, %i: tensor<2x3xi32>) -> tensor<2x3xf32> {
  %y = tosa_lite.gather_elements %x, %i {axis = 1 : i32} : (tensor<2x5xf32>, tensor<2x3xi32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @gather_nd
// CHECK: tosa.mul
// CHECK: tosa.reduce_sum
// CHECK: tosa.gather
// CHECK-NOT: tosa_lite
func.func @gather_nd(%x: tensor<4x5x3xf32>, %i: tensor<2x2xi32>) -> tensor<2x3xf32> {
  %y = tosa_lite.gather_nd %x, %i : (tensor<4x5x3xf32>, tensor<2x2xi32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @scatter_nd
// CHECK: tosa.equal
// CHECK: tosa.reduce_max
// CHECK-NOT: tosa_lite
func.func @scatter_nd(%x: tensor<4x3xf32>, %i: tensor<2x1xi32>, %updates: tensor<2x3xf32>) -> tensor<4x3xf32> {
  %y = tosa_lite.scatter_nd %x, %i, %updates {reduction = MAX} : (tensor<4x3xf32>, tensor<2x1xi32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// CHECK-LABEL: @nearest_resize
// CHECK: tosa.resize {{.*}}NEAREST_NEIGHBOR
// CHECK-NOT: tosa_lite
func.func @nearest_resize(%x: tensor<1x2x3x4xf32>) -> tensor<1x2x6x8xf32> {
  %y = tosa_lite.resize %x {scales = array<f32: 1.0, 1.0, 2.0, 2.0>, sizes = array<i64: 1, 2, 6, 8>} : (tensor<1x2x3x4xf32>) -> tensor<1x2x6x8xf32>
  return %y : tensor<1x2x6x8xf32>
}

// CHECK-LABEL: @cubic_resize
// CHECK: tosa.mul
// CHECK: tosa.add
// CHECK-NOT: tosa_lite
func.func @cubic_resize(%x: tensor<2x4xf32>) -> tensor<2x6xf32> {
  %y = tosa_lite.resize %x {filter = CUBIC, scales = array<f32: 1.0, 1.5>, sizes = array<i64: 2, 6>} : (tensor<2x4xf32>) -> tensor<2x6xf32>
  return %y : tensor<2x6xf32>
}
