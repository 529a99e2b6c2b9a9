// RUN: tosa-lite-opt %s --target=tosa --check --mlir-print-ir-after-all -o %t 2>%t.dumps
// RUN: sed -n "/(recognize-operators)/,/(fold-quantization)/p" %t.dumps | filecheck %s

// CHECK-LABEL: @gelu
// CHECK-NEXT: tosa_lite.gelu %arg0
// CHECK-NEXT: return
func.func @gelu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %root = onnx.Constant dense<1.4142135> : tensor<f32>
  %one = onnx.Constant dense<1.0> : tensor<f32>
  %half = onnx.Constant dense<0.5> : tensor<f32>
  %a = "onnx.Div"(%x, %root) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %e = "onnx.Erf"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %g = "onnx.Add"(%e, %one) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %p = "onnx.Mul"(%x, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = "onnx.Mul"(%p, %half) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @hard_swish
// CHECK-NEXT: tosa_lite.hard_swish %arg0
// CHECK-NEXT: return
func.func @hard_swish(%x: tensor<4xf32>) -> tensor<4xf32> {
  %g = "onnx.HardSigmoid"(%x) {alpha = 0.16666667 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %y = "onnx.Mul"(%g, %x) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @rms_norm
// CHECK-NEXT: %[[SCALE:.*]] = "tosa.const"() <{values = dense<[1.0{{.*}}, 2.0{{.*}}]> : tensor<2xf32>
// CHECK-NEXT: tosa_lite.rms_norm %arg0, %[[SCALE]] {axis = 1 : i32, epsilon = 2.5
// CHECK-NEXT: return
func.func @rms_norm(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %epsilon = onnx.Constant dense<0.25> : tensor<f32>
  %scale = onnx.Constant dense<[1.0, 2.0]> : tensor<2xf32>
  %s = "onnx.Mul"(%x, %x) : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  %m = "onnx.ReduceMeanV13"(%s) {axes = [-1]} : (tensor<3x2xf32>) -> tensor<3x1xf32>
  %e = "onnx.Add"(%m, %epsilon) : (tensor<3x1xf32>, tensor<f32>) -> tensor<3x1xf32>
  %r = "onnx.Sqrt"(%e) : (tensor<3x1xf32>) -> tensor<3x1xf32>
  %n = "onnx.Div"(%x, %r) : (tensor<3x2xf32>, tensor<3x1xf32>) -> tensor<3x2xf32>
  %y = "onnx.Mul"(%n, %scale) : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @adaptive_pool
// CHECK: tosa_lite.adaptive_avg_pool2d {{.*}} {output_size = array<i64: 1, 2>}
func.func @adaptive_pool(%x: tensor<1x2x1x3xf32>) -> tensor<1x2x1x2xf32> {
  %pixels = onnx.Constant dense<[[[[[0, 0], [0, 1]], [[0, 1], [0, 2]]]]]> : tensor<1x1x2x2x2xi64>
  %t = "onnx.Transpose"(%x) {perm = [2, 3, 0, 1]} : (tensor<1x2x1x3xf32>) -> tensor<1x3x1x2xf32>
  %g = "onnx.GatherND"(%t, %pixels) : (tensor<1x3x1x2xf32>, tensor<1x1x2x2x2xi64>) -> tensor<1x1x2x2x1x2xf32>
  %b = "onnx.Transpose"(%g) {perm = [4, 5, 0, 1, 2, 3]} : (tensor<1x1x2x2x1x2xf32>) -> tensor<1x2x1x1x2x2xf32>
  %y = "onnx.ReduceMeanV13"(%b) {axes = [3, 5], keepdims = 0 : si64} : (tensor<1x2x1x1x2x2xf32>) -> tensor<1x2x1x2xf32>
  return %y : tensor<1x2x1x2xf32>
}

// CHECK-LABEL: @max_unpool
// CHECK: tosa_lite.max_pool
// CHECK-NOT: scatter
// CHECK: tosa.equal
// CHECK: tosa.select
// CHECK-NOT: scatter
// CHECK: return
func.func @max_unpool(%x: tensor<1x1x4xf32>) -> tensor<4xf32> {
  %canvas = onnx.Constant dense<0.0> : tensor<4xf32>
  %column = onnx.Constant dense<[2, 1]> : tensor<2xi64>
  %flat = onnx.Constant dense<2> : tensor<1xi64>
  %p, %i = "onnx.MaxPool"(%x) {kernel_shape = [2], strides = [2]} : (tensor<1x1x4xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xi64>)
  %at = "onnx.Reshape"(%i, %column) : (tensor<1x1x2xi64>, tensor<2xi64>) -> tensor<2x1xi64>
  %u = "onnx.Reshape"(%p, %flat) : (tensor<1x1x2xf32>, tensor<1xi64>) -> tensor<2xf32>
  %y = "onnx.ScatterND"(%canvas, %at, %u) : (tensor<4xf32>, tensor<2x1xi64>, tensor<2xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
