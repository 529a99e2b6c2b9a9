// RUN: tosa-lite-opt %s --decompose --check | filecheck %s
// RUN: tosa-lite-opt %s --canonicalize --check --remarks 2>%t | filecheck %s --check-prefix=STATIC
// RUN: filecheck %s --check-prefix=REMARK --input-file %t

// CHECK-LABEL: @constant_rois
// CHECK-NOT: onnx.
// CHECK: tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>}
// CHECK-NOT: tosa_lite
// CHECK: tosa.transpose %{{.*}} {perms = array<i32: 0, 3, 1, 2>}
// STATIC-LABEL: @constant_rois
// STATIC-NOT: onnx.
// STATIC: return
func.func @constant_rois(%x: tensor<1x2x6x6xf32>) -> tensor<2x2x2x2xf32> {
  %rois = onnx.Constant dense<[[0.0, 0.0, 0.0, 4.0, 4.0], [0.0, 3.0, 1.0, 9.0, 3.0]]> : tensor<2x5xf32>
  %y = "onnx.MaxRoiPool"(%x, %rois) {pooled_shape = [2, 2]} : (tensor<1x2x6x6xf32>, tensor<2x5xf32>) -> tensor<2x2x2x2xf32>
  return %y : tensor<2x2x2x2xf32>
}

// CHECK-LABEL: @run_time_rois
// CHECK-NOT: onnx.
// CHECK: tosa.gather
// STATIC-LABEL: @run_time_rois
// STATIC-NEXT: "onnx.MaxRoiPool"
// REMARK: remark: 'onnx.MaxRoiPool' op was left: its ROIs are not constant
func.func @run_time_rois(%x: tensor<1x2x6x6xf32>, %rois: tensor<2x5xf32>) -> tensor<*xf32> {
  %y = "onnx.MaxRoiPool"(%x, %rois) {pooled_shape = [2, 2], spatial_scale = 0.5 : f32} : (tensor<1x2x6x6xf32>, tensor<2x5xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

// CHECK-LABEL: @plain_and_not
// CHECK: "onnx.MaxPoolSingleOut"(%arg0) {kernel_shape = [2, 2]}
// CHECK-NOT: "onnx.
// CHECK: return
// STATIC-LABEL: @plain_and_not
// STATIC-NOT: tosa.
// STATIC: return
func.func @plain_and_not(%x: tensor<1x2x6x6xf32>) -> tensor<1x2x2x2xf32> {
  %a = "onnx.MaxPoolSingleOut"(%x) {kernel_shape = [2, 2]} : (tensor<1x2x6x6xf32>) -> tensor<1x2x5x5xf32>
  %b = "onnx.MaxPoolSingleOut"(%a) {kernel_shape = [2, 2], dilations = [2, 2]} : (tensor<1x2x5x5xf32>) -> tensor<1x2x3x3xf32>
  %c = "onnx.AveragePool"(%b) {kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1 : si64} : (tensor<1x2x3x3xf32>) -> tensor<1x2x2x2xf32>
  return %c : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @column_major_indices
// CHECK: "tosa.const"() <{values = dense<{{.*}}0{{.*}}12{{.*}}> : tensor<1x2x1x1xi32>}>
// CHECK-NOT: "onnx.
// CHECK: tosa.cast %{{.*}} : (tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi64>
func.func @column_major_indices(%x: tensor<1x2x3x4xf32>) -> tensor<1x2x2x3xi64> {
  %y, %i = "onnx.MaxPool"(%x) {kernel_shape = [2, 2], storage_order = 1 : si64} : (tensor<1x2x3x4xf32>) -> (tensor<1x2x2x3xf32>, tensor<1x2x2x3xi64>)
  return %i : tensor<1x2x2x3xi64>
}

// CHECK-LABEL: @indices_of_a_dynamic_batch
// CHECK-NOT: onnx.MaxPool
// CHECK: "onnx.Range"
// CHECK: tosa.add %{{.*}} : (tensor<?x2x2xi64>, tensor<?x1x1xi64>)
func.func @indices_of_a_dynamic_batch(%x: tensor<?x2x3xf32>) -> tensor<?x2x2xi64> {
  %y, %i = "onnx.MaxPool"(%x) {kernel_shape = [2]} : (tensor<?x2x3xf32>) -> (tensor<?x2x2xf32>, tensor<?x2x2xi64>)
  return %i : tensor<?x2x2xi64>
}

// STATIC-LABEL: @constant_rois_on_a_dynamic_batch
// STATIC: tosa.slice {{.*}} -> tensor<2x2x6x6xf32>
// STATIC-NOT: onnx.
// STATIC: return
func.func @constant_rois_on_a_dynamic_batch(%x: tensor<?x2x6x6xf32>) -> tensor<2x2x2x2xf32> {
  %rois = onnx.Constant dense<[[0.0, 0.0, 0.0, 4.0, 4.0], [1.0, 3.0, 1.0, 9.0, 3.0]]> : tensor<2x5xf32>
  %y = "onnx.MaxRoiPool"(%x, %rois) {pooled_shape = [2, 2]} : (tensor<?x2x6x6xf32>, tensor<2x5xf32>) -> tensor<2x2x2x2xf32>
  return %y : tensor<2x2x2x2xf32>
}

// CHECK-LABEL: @unused
// CHECK-NEXT: %[[HELD:.*]] = "onnx.Relu"
// CHECK-NEXT: "onnx.Unused"(%[[HELD]])
// CHECK-NEXT: return
func.func @unused(%x: tensor<2xf32>) -> tensor<2xf32> {
  %held = "onnx.Relu"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %dead = "onnx.Exp"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  "onnx.Unused"(%held) : (tensor<2xf32>) -> ()
  return %x : tensor<2xf32>
}

// CHECK-LABEL: @scatter
// CHECK-NOT: onnx.
// CHECK-NOT: tosa_lite
// CHECK: return
func.func @scatter(%x: tensor<2x4xf32>, %i: tensor<2x3xi64>, %u: tensor<2x3xf32>) -> tensor<2x4xf32> {
  %y = "onnx.ScatterElements"(%x, %i, %u) {axis = -1 : si64, reduction = "max"} : (tensor<2x4xf32>, tensor<2x3xi64>, tensor<2x3xf32>) -> tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @quantized
// CHECK-NOT: f32
// CHECK: dense<130> : tensor<{{.*}}xui8>
// CHECK-NOT: f32
// CHECK: return
// STATIC-LABEL: @quantized
// STATIC-NOT: onnx.
// STATIC: return
func.func @quantized(%x: tensor<1x2x6x6xui8>) -> tensor<2x2x2x2xui8> {
  %scale = onnx.Constant dense<0.3> : tensor<f32>
  %zero = onnx.Constant dense<130> : tensor<ui8>
  %none = "onnx.NoValue"() {value} : () -> none
  %boxes = onnx.Constant dense<[[0, 0, 0, 14, 14], [0, 10, 3, 40, 10]]> : tensor<2x5xui8>
  %rois = "onnx.DequantizeLinear"(%boxes, %scale, %none) : (tensor<2x5xui8>, tensor<f32>, none) -> tensor<2x5xf32>
  %d = "onnx.DequantizeLinear"(%x, %scale, %zero) : (tensor<1x2x6x6xui8>, tensor<f32>, tensor<ui8>) -> tensor<1x2x6x6xf32>
  %p = "onnx.MaxRoiPool"(%d, %rois) {pooled_shape = [2, 2]} : (tensor<1x2x6x6xf32>, tensor<2x5xf32>) -> tensor<2x2x2x2xf32>
  %y = "onnx.QuantizeLinear"(%p, %scale, %zero) : (tensor<2x2x2x2xf32>, tensor<f32>, tensor<ui8>) -> tensor<2x2x2x2xui8>
  return %y : tensor<2x2x2x2xui8>
}

// CHECK-LABEL: @declined
// CHECK-NEXT: "onnx.MaxRoiPool"(%arg0, %arg1)
// CHECK-NEXT: return
func.func @declined(%x: tensor<1x2x?x?xf32>, %rois: tensor<2x5xf32>) -> tensor<2x2x2x2xf32> {
  %y = "onnx.MaxRoiPool"(%x, %rois) {pooled_shape = [2, 2]} : (tensor<1x2x?x?xf32>, tensor<2x5xf32>) -> tensor<2x2x2x2xf32>
  return %y : tensor<2x2x2x2xf32>
}
