// RUN: tosa-lite-opt %s --decompose | filecheck %s
// RUN: tosa-lite-opt %s --target=tosa --check -o %t

// CHECK-LABEL: @batch_norm
// CHECK: tosa.rsqrt
// CHECK: tosa.mul
// CHECK: tosa.add
// CHECK-NOT: tosa_lite
func.func @batch_norm(%x: tensor<1x3x4xf32>, %scale: tensor<3xf32>, %bias: tensor<3xf32>, %mean: tensor<3xf32>, %variance: tensor<3xf32>) -> tensor<1x3x4xf32> {
  %y = tosa_lite.batch_norm %x, %scale, %bias, %mean, %variance : (tensor<1x3x4xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x3x4xf32>
  return %y : tensor<1x3x4xf32>
}

// CHECK-LABEL: @group_norm
// CHECK: tosa.reduce_sum {{.*}} -> tensor<1x2x1xf32>
// CHECK: tosa.sub
// CHECK: tosa.rsqrt
// CHECK: tosa.add
// CHECK-NOT: tosa_lite
func.func @group_norm(%x: tensor<1x4x5xf32>, %scale: tensor<4xf32>, %bias: tensor<4xf32>) -> tensor<1x4x5xf32> {
  %y = tosa_lite.group_norm %x, %scale, %bias {groups = 2 : i32} : (tensor<1x4x5xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x4x5xf32>
  return %y : tensor<1x4x5xf32>
}

// CHECK-LABEL: @layer_norm
// CHECK: tosa.reduce_sum
// CHECK: tosa.sub
// CHECK: tosa.reduce_sum
// CHECK: tosa.rsqrt
// CHECK: tosa.add
// CHECK-NOT: tosa_lite
func.func @layer_norm(%x: tensor<2x5xf32>, %scale: tensor<5xf32>, %bias: tensor<5xf32>) -> tensor<2x5xf32> {
  %y = tosa_lite.layer_norm %x, %scale, %bias {axis = 1 : i32} : (tensor<2x5xf32>, tensor<5xf32>, tensor<5xf32>) -> tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}

// CHECK-LABEL: @rms_norm
// CHECK: tosa.mul
// CHECK: tosa.reduce_sum
// CHECK: tosa.rsqrt
// CHECK: tosa.mul
// CHECK-NOT: tosa_lite
func.func @rms_norm(%x: tensor<2x5xf32>, %scale: tensor<5xf32>) -> tensor<2x5xf32> {
  %y = tosa_lite.rms_norm %x, %scale {axis = 1 : i32} : (tensor<2x5xf32>, tensor<5xf32>) -> tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}
