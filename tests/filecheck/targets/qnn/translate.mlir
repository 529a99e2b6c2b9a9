// RUN: tosa-lite-opt %s --to-qnn --check | filecheck %s

// The transposes between image ops cancel.
// CHECK-LABEL: @channels_last
// CHECK:       qnn.Transpose %arg0 {perm = array<i64: 0, 2, 3, 1>}
// CHECK-NEXT:  qnn.Conv2d {{.*}} {pad_amount = array<i64: 1, 0, 1, 0>}
// CHECK-NEXT:  qnn.Relu
// CHECK-NEXT:  qnn.PoolMax2d {{.*}} {filter_size = array<i64: 2, 2>}
// CHECK-NEXT:  qnn.Transpose {{.*}} {perm = array<i64: 0, 3, 1, 2>}
// CHECK-NEXT:  return
func.func @channels_last(%x: tensor<1x2x5x5xf32>) -> tensor<1x3x4x4xf32> {
  %w = "onnx.Constant"() {value = dense<0.25> : tensor<3x2x2x2xf32>} : () -> tensor<3x2x2x2xf32>
  %0 = "onnx.Conv"(%x, %w) {auto_pad = "SAME_LOWER"} : (tensor<1x2x5x5xf32>, tensor<3x2x2x2xf32>) -> tensor<1x3x5x5xf32>
  %1 = "onnx.Relu"(%0) : (tensor<1x3x5x5xf32>) -> tensor<1x3x5x5xf32>
  %2 = "onnx.MaxPool"(%1) {kernel_shape = [2, 2]} : (tensor<1x3x5x5xf32>) -> tensor<1x3x4x4xf32>
  return %2 : tensor<1x3x4x4xf32>
}

// CHECK-LABEL: @group
// CHECK-NEXT:  qnn.Cast %arg0
// CHECK-NEXT:  qnn.Tanh {{.*}} -> tensor<6x!quant.uniform<u8:f32, 7.812500e-03:128>>
// CHECK-NEXT:  qnn.Cast
// CHECK-NEXT:  return
func.func @group(%x: tensor<6xui8>) -> tensor<6xui8> {
  %s = "onnx.Constant"() {value = dense<0.03125> : tensor<f32>} : () -> tensor<f32>
  %t = "onnx.Constant"() {value = dense<0.0078125> : tensor<f32>} : () -> tensor<f32>
  %z = "onnx.Constant"() {value = dense<128> : tensor<ui8>} : () -> tensor<ui8>
  %0 = "onnx.DequantizeLinear"(%x, %s, %z) : (tensor<6xui8>, tensor<f32>, tensor<ui8>) -> tensor<6xf32>
  %1 = "onnx.Tanh"(%0) : (tensor<6xf32>) -> tensor<6xf32>
  %2 = "onnx.QuantizeLinear"(%1, %t, %z) : (tensor<6xf32>, tensor<f32>, tensor<ui8>) -> tensor<6xui8>
  return %2 : tensor<6xui8>
}

// Negative axes and indices are wrapped. QNN has no MIN, so that node stays.
// CHECK-LABEL: @scatter
// CHECK:       %[[WRAPPED:.*]] = qnn.ElementWiseSelect
// CHECK:       qnn.ScatterElements %arg0, %[[WRAPPED]], %arg2 {axis = 1 : i32, reduction = 3 : i32}
// CHECK:       "onnx.ScatterElements"
func.func @scatter(%x: tensor<2x5xf32>, %i: tensor<2x7xi64>, %u: tensor<2x7xf32>) -> (tensor<2x5xf32>, tensor<2x5xf32>) {
  %0 = "onnx.ScatterElements"(%x, %i, %u) {axis = -1 : si64, reduction = "max"} : (tensor<2x5xf32>, tensor<2x7xi64>, tensor<2x7xf32>) -> tensor<2x5xf32>
  %1 = "onnx.ScatterElements"(%x, %i, %u) {axis = -1 : si64, reduction = "min"} : (tensor<2x5xf32>, tensor<2x7xi64>, tensor<2x7xf32>) -> tensor<2x5xf32>
  return %0, %1 : tensor<2x5xf32>, tensor<2x5xf32>
}

// CHECK-LABEL: @declared_dynamic
// CHECK-NEXT:  qnn.ElementWiseAbs %arg0 : (tensor<4xf32>) -> tensor<4xf32>
func.func @declared_dynamic(%x: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tosa.abs %x : (tensor<4xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @gelu
// CHECK-NEXT:  qnn.Gelu %arg0
// CHECK-NEXT:  return
func.func @gelu(%x: tensor<8xf32>) -> tensor<8xf32> {
  %root = "onnx.Constant"() {value = dense<1.4142135> : tensor<f32>} : () -> tensor<f32>
  %one = "onnx.Constant"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %half = "onnx.Constant"() {value = dense<0.5> : tensor<f32>} : () -> tensor<f32>
  %0 = "onnx.Div"(%x, %root) : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %1 = "onnx.Erf"(%0) : (tensor<8xf32>) -> tensor<8xf32>
  %2 = "onnx.Add"(%1, %one) : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %3 = "onnx.Mul"(%x, %2) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %4 = "onnx.Mul"(%3, %half) : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %4 : tensor<8xf32>
}

// CHECK-LABEL: @tosa_windows
// CHECK:       qnn.DepthWiseConv2d {{.*}} {dilation = array<i64: 2, 1>, pad_amount = array<i64: 1, 1, 0, 1>}
// CHECK:       qnn.TransposeConv2d {{.*}} {output_padding = array<i64: 0, 1>, pad_amount = array<i64: 1, 0, 0, 0>, stride = array<i64: 2, 2>}
// CHECK:       qnn.PoolAvg2d
// CHECK:       qnn.ResizeBilinear {{.*}} {align_corners = true}
// CHECK-NOT:   tosa.
func.func @tosa_windows(%x: tensor<1x4x4x2xf32>, %d: tensor<2x2x2x3xf32>, %t: tensor<3x2x2x6xf32>, %b: tensor<1xf32>) -> tensor<1x13x17x3xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.depthwise_conv2d %x, %d, %b, %z, %z {acc_type = f32, dilation = array<i64: 2, 1>, pad = array<i64: 1, 1, 0, 1>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<2x2x2x3xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x6xf32>
  %1 = tosa.transpose_conv2d %0, %t, %b, %z, %z {acc_type = f32, out_pad = array<i64: -1, 0, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x4x4x6xf32>, tensor<3x2x2x6xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x7x9x3xf32>
  %2 = tosa.avg_pool2d %1, %z, %z {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 1, 1>} : (tensor<1x7x9x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x7x9x3xf32>
  %3 = tosa.resize %2, %scale, %none, %none {mode = BILINEAR} : (tensor<1x7x9x3xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x13x17x3xf32>
  return %3 : tensor<1x13x17x3xf32>
}

// TOSA's cast rounds and QNN's truncates. Batches of a gather become one table.
// CHECK-LABEL: @tosa_others
// CHECK:       qnn.Gather {{.*}} (tensor<10x3xf32>, tensor<8xi32>)
// CHECK:       qnn.StridedSlice {{.*}} {ranges = array<i64: 0, 2, 1, 3, -1, -1, 0, 3, 1>}
// CHECK:       qnn.ReduceMax {{.*}} {axes = array<i64: 2>, keep_dims = true}
// CHECK:       qnn.ElementWiseRound
// CHECK-NEXT:  qnn.Cast
func.func @tosa_others(%x: tensor<2x5x3xf32>, %i: tensor<2x4xi32>) -> tensor<2x4x1xi32> {
  %0 = tosa.gather %x, %i : (tensor<2x5x3xf32>, tensor<2x4xi32>) -> tensor<2x4x3xf32>
  %1 = tosa.reverse %0 {axis = 1 : i32} : (tensor<2x4x3xf32>) -> tensor<2x4x3xf32>
  %2 = tosa.reduce_max %1 {axis = 2 : i32} : (tensor<2x4x3xf32>) -> tensor<2x4x1xf32>
  %3 = tosa.cast %2 : (tensor<2x4x1xf32>) -> tensor<2x4x1xi32>
  return %3 : tensor<2x4x1xi32>
}
