// RUN: tosa-lite-opt %s --target=qnn-htp --check 2> %t | filecheck %s
// RUN: filecheck %s --check-prefix=REPORT < %t
// RUN: not tosa-lite-opt %s --target="qnn-htp fallback=error" 2>&1 | filecheck %s --check-prefix=STRICT

// REPORT: remark: 'onnx.MaxPool' op was rewritten: the HTP refuses a pool with dilation
// REPORT: remark: 'onnx.AveragePool' op was rewritten: the HTP miscomputes an average whose window overhangs
// REPORT: remark: 'onnx.ScatterElements' op was rewritten: the HTP refuses the reduction min
// REPORT: warning: 'onnx.Det' op falls to the CPU: the HTP refuses this operator
// REPORT: warning: 'onnx.Relu' op falls to the CPU: the HTP refuses dynamic shapes
// REPORT: remark: qnn-htp: 10 rewritten, 2 left on the CPU
// STRICT: error: 'onnx.Det' op falls to the CPU

// CHECK-LABEL: @dilated
// CHECK-NEXT:  tosa.const{{.*}}[2, 2, 1, 4, 3, 6]
// CHECK:       qnn.Gather {{.*}} -> tensor<6x2xf32>
// CHECK:       qnn.ReduceMax {{.*}} -> tensor<3x1x2xf32>
// CHECK-NOT:   onnx.MaxPool
func.func @dilated(%x: tensor<1x2x7xf32>) -> tensor<1x2x3xf32> {
  %0 = "onnx.MaxPool"(%x) {kernel_shape = [2], dilations = [3], strides = [2], pads = [1, 0]} : (tensor<1x2x7xf32>) -> tensor<1x2x3xf32>
  return %0 : tensor<1x2x3xf32>
}

// CHECK-LABEL: @overhang
// CHECK:       qnn.ElementWiseSelect
// CHECK:       qnn.PoolAvg2d {{.*}} {filter_size = array<i64: 3, 3>, stride = array<i64: 2, 2>} : (tensor<1x7x7x2xf32>)
// CHECK-NEXT:  qnn.ElementWiseMultiply
func.func @overhang(%x: tensor<1x2x6x6xf32>) -> tensor<1x2x3x3xf32> {
  %0 = "onnx.AveragePool"(%x) {kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1 : si64} : (tensor<1x2x6x6xf32>) -> tensor<1x2x3x3xf32>
  return %0 : tensor<1x2x3x3xf32>
}

// CHECK-LABEL: @minimum
// CHECK:       qnn.ElementWiseEqual
// CHECK-NEXT:  qnn.ElementWiseSelect
// CHECK-NEXT:  qnn.ReduceMin
// CHECK:       qnn.ElementWiseMinimum
func.func @minimum(%x: tensor<2x5xf32>, %i: tensor<2x7xi64>, %u: tensor<2x7xf32>) -> tensor<2x5xf32> {
  %0 = "onnx.ScatterElements"(%x, %i, %u) {axis = 1 : si64, reduction = "min"} : (tensor<2x5xf32>, tensor<2x7xi64>, tensor<2x7xf32>) -> tensor<2x5xf32>
  return %0 : tensor<2x5xf32>
}

// CHECK-LABEL: @lite
// CHECK-NOT:   tosa_lite.{{[a-z_0-9]*}} %
// CHECK:       qnn.Argmax
// CHECK-NOT:   tosa_lite.{{[a-z_0-9]*}} %
func.func @lite(%x: tensor<2x7x5x3xi8>, %f: tensor<1x7x5x2xf32>, %r: tensor<4x5xf32>, %i: tensor<2x9x5x3xi32>, %u: tensor<2x9x5x3xi8>)
    -> (tensor<2x6x4x3xi8>, tensor<2x6x4x3xi32>, tensor<2x3x2x3xi8>, tensor<1x3x7x2xf32>, tensor<4x2x2x3xi8>, tensor<2x7x5x3xi8>) {
  %0:2 = tosa_lite.max_pool %x {kernel = array<i64: 2, 2>} : (tensor<2x7x5x3xi8>) -> (tensor<2x6x4x3xi8>, tensor<2x6x4x3xi32>)
  %1 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 3, 2>} : (tensor<2x7x5x3xi8>) -> tensor<2x3x2x3xi8>
  %2 = tosa_lite.adaptive_avg_pool2d %f {output_size = array<i64: 3, 7>} : (tensor<1x7x5x2xf32>) -> tensor<1x3x7x2xf32>
  %3 = tosa_lite.max_roi_pool %x, %r {pooled_shape = array<i64: 2, 2>, spatial_scale = 0.3 : f32, zero_point = -5 : i32} : (tensor<2x7x5x3xi8>, tensor<4x5xf32>) -> tensor<4x2x2x3xi8>
  %4 = tosa_lite.scatter_elements %x, %i, %u {axis = 1 : i32, reduction = MIN} : (tensor<2x7x5x3xi8>, tensor<2x9x5x3xi32>, tensor<2x9x5x3xi8>) -> tensor<2x7x5x3xi8>
  return %0#0, %0#1, %1, %2, %3, %4 : tensor<2x6x4x3xi8>, tensor<2x6x4x3xi32>, tensor<2x3x2x3xi8>, tensor<1x3x7x2xf32>, tensor<4x2x2x3xi8>, tensor<2x7x5x3xi8>
}

// CHECK-LABEL: @passed_on
// CHECK-NEXT:  %[[SCALED:.*]] = qnn.Cast %arg0
// CHECK-NEXT:  qnn.ElementWiseMaximum %[[SCALED]], %[[SCALED]]
func.func @passed_on(%x: tensor<3xi8>) -> tensor<3xi8> {
  return %x : tensor<3xi8>
}

// CHECK-LABEL: @wraps
// CHECK:       qnn.ElementWiseAdd {{.*}} -> tensor<3xi32>
// CHECK:       qnn.Gather {{.*}} (tensor<513x!quant.uniform<u8:f32
func.func @wraps(%x: tensor<3xui8>) -> tensor<3xui8> {
  %0 = "onnx.Add"(%x, %x) : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xui8>
  return %0 : tensor<3xui8>
}

// CHECK-LABEL: @left
// CHECK-NEXT:  "onnx.Det"
// CHECK-NEXT:  "onnx.Relu"
func.func @left(%x: tensor<3x3xf32>, %y: tensor<?xf32>) -> (tensor<f32>, tensor<?xf32>) {
  %0 = "onnx.Det"(%x) : (tensor<3x3xf32>) -> tensor<f32>
  %1 = "onnx.Relu"(%y) : (tensor<?xf32>) -> tensor<?xf32>
  return %0, %1 : tensor<f32>, tensor<?xf32>
}
