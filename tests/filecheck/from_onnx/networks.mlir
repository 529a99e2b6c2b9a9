// RUN: tosa-lite-opt %s --split-input-file --onnx-to-tosa --check | filecheck %s

// Weights are transposed now, and the end pad is trimmed to what the last window reads.
// CHECK-LABEL: @conv
// CHECK-DAG: %[[W:.*]] = "tosa.const"() {{.*}} -> tensor<4x3x3x2xf32>
// CHECK: %[[X:.*]] = tosa.transpose %{{.*}} {perms = array<i32: 0, 2, 3, 1>}
// CHECK-NEXT: %[[Y:.*]] = tosa.conv2d %[[X]], %[[W]], {{.*}} pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 2, 2>
// CHECK-NEXT: tosa.transpose %[[Y]] {perms = array<i32: 0, 3, 1, 2>}
func.func @conv(%x: tensor<1x2x8x8xf32>) -> tensor<1x4x4x4xf32> {
  %none = "onnx.NoValue"() {value} : () -> none
  %w = onnx.Constant dense<0.5> : tensor<4x2x3x3xf32>
  %y = "onnx.Conv"(%x, %w, %none) {auto_pad = "NOTSET", group = 1 : si64, onnx_node_name = "conv1", pads = [1, 1, 1, 1], strides = [2, 2]} : (tensor<1x2x8x8xf32>, tensor<4x2x3x3xf32>, none) -> tensor<1x4x4x4xf32>
  return %y : tensor<1x4x4x4xf32>
}

// CHECK-LABEL: @depthwise_absorbs_normalization
// CHECK-DAG: dense<{{\[\[\[\[}}3.000000e+00], [1.000000e+01]]]]>
// CHECK: tosa.depthwise_conv2d
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: return
func.func @depthwise_absorbs_normalization(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %w = onnx.Constant dense<[[[[1.0]]], [[[2.0]]]]> : tensor<2x1x1x1xf32>
  %scale = onnx.Constant dense<[6.0, 10.0]> : tensor<2xf32>
  %four = onnx.Constant dense<4.0> : tensor<2xf32>
  %c = "onnx.Conv"(%x, %w) {group = 2 : si64} : (tensor<1x2x3x3xf32>, tensor<2x1x1x1xf32>) -> tensor<1x2x3x3xf32>
  %y = "onnx.BatchNormalization"(%c, %scale, %four, %four, %four) {epsilon = 0.0 : f32} : (tensor<1x2x3x3xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x3x3xf32>
  return %y : tensor<1x2x3x3xf32>
}

// CHECK-LABEL: @grouped
// CHECK-COUNT-2: tosa.conv2d
// CHECK-NEXT: tosa.concat {{.*}} {axis = 3 : i32}
func.func @grouped(%x: tensor<1x4x3x3xf32>, %w: tensor<6x2x1x1xf32>) -> tensor<1x6x3x3xf32> {
  %y = "onnx.Conv"(%x, %w) {group = 2 : si64} : (tensor<1x4x3x3xf32>, tensor<6x2x1x1xf32>) -> tensor<1x6x3x3xf32>
  return %y : tensor<1x6x3x3xf32>
}

// CHECK-LABEL: @transposed
// CHECK: tosa.transpose_conv2d {{.*}} out_pad = array<i64: -1, 0, -1, 0>, stride = array<i64: 2, 2>
func.func @transposed(%x: tensor<1x2x3x3xf32>) -> tensor<1x1x6x6xf32> {
  %w = onnx.Constant dense<0.5> : tensor<2x1x3x3xf32>
  %y = "onnx.ConvTranspose"(%x, %w) {output_padding = [1, 1], pads = [1, 1, 1, 1], strides = [2, 2]} : (tensor<1x2x3x3xf32>, tensor<2x1x3x3xf32>) -> tensor<1x1x6x6xf32>
  return %y : tensor<1x1x6x6xf32>
}

// CHECK-LABEL: @plain_pool
// CHECK: tosa.max_pool2d {{.*}}kernel = array<i64: 2, 2>
func.func @plain_pool(%x: tensor<1x2x4x4xf32>) -> tensor<1x2x2x2xf32> {
  %y = "onnx.MaxPoolSingleOut"(%x) {kernel_shape = [2, 2], strides = [2, 2]} : (tensor<1x2x4x4xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// Against one matrix the batch joins the rows, so the weights are not copied.
// CHECK-LABEL: @shared_matrix
// CHECK-NOT: tosa.tile
// CHECK: tosa.matmul {{.*}} (tensor<1x6x4xf32>, tensor<1x4x5xf32>,
func.func @shared_matrix(%x: tensor<2x3x4xf32>, %w: tensor<4x5xf32>) -> tensor<2x3x5xf32> {
  %y = "onnx.MatMul"(%x, %w) : (tensor<2x3x4xf32>, tensor<4x5xf32>) -> tensor<2x3x5xf32>
  return %y : tensor<2x3x5xf32>
}

// Half precision is widened once, for the whole operator.
// CHECK-LABEL: @softmax_f16
// CHECK: tosa.cast {{.*}} -> tensor<2x5xf32>
// CHECK-NEXT: tosa.reduce_max
// CHECK-NEXT: tosa.sub
// CHECK-NEXT: tosa.exp
// CHECK-NEXT: tosa.reduce_sum
// CHECK-NEXT: tosa.reciprocal
// CHECK-NEXT: tosa.mul
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<2x5xf16>
func.func @softmax_f16(%x: tensor<2x5xf16>) -> tensor<2x5xf16> {
  %y = "onnx.Softmax"(%x) {axis = -1 : si64} : (tensor<2x5xf16>) -> tensor<2x5xf16>
  return %y : tensor<2x5xf16>
}

// -----

// CHECK-LABEL: @nearest_resize
// CHECK: tosa.resize {{.*}} {mode = NEAREST_NEIGHBOR} {{.*}} -> tensor<1x6x6x2xf32>
func.func @nearest_resize(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x6x6xf32> {
  %none = "onnx.NoValue"() {value} : () -> none
  %scales = onnx.Constant dense<[1.0, 1.0, 2.0, 2.0]> : tensor<4xf32>
  %y = "onnx.Resize"(%x, %none, %scales) {coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"} : (tensor<1x2x3x3xf32>, none, tensor<4xf32>) -> tensor<1x2x6x6xf32>
  return %y : tensor<1x2x6x6xf32>
}

// CHECK-LABEL: @linear_resize
// CHECK: tosa.resize {{.*}} {mode = BILINEAR} {{.*}} -> tensor<1x7x4x2xf32>
func.func @linear_resize(%x: tensor<1x2x3x5xf32>) -> tensor<1x2x7x4xf32> {
  %none = "onnx.NoValue"() {value} : () -> none
  %sizes = onnx.Constant dense<[1, 2, 7, 4]> : tensor<4xi64>
  %y = "onnx.Resize"(%x, %none, %none, %sizes) {mode = "linear"} : (tensor<1x2x3x5xf32>, none, none, tensor<4xi64>) -> tensor<1x2x7x4xf32>
  return %y : tensor<1x2x7x4xf32>
}
