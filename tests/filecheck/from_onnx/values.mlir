// RUN: tosa-lite-opt %s --split-input-file --onnx-to-tosa --check 2> %t | filecheck %s
// RUN: filecheck %s --check-prefix=REMARK --input-file %t

// Shape arithmetic leaves nothing, and the result's type is refined.
// CHECK-LABEL: @flatten_by_shape(
// CHECK-SAME: -> tensor<2x12xf32>
// CHECK-NEXT: tosa.const_shape
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: return
func.func @flatten_by_shape(%x: tensor<2x3x4xf32>) -> tensor<?x?xf32> {
  %rest = onnx.Constant dense<-1> : tensor<1xi64>
  %batch = "onnx.Shape"(%x) {end = 1 : si64} : (tensor<2x3x4xf32>) -> tensor<1xi64>
  %shape = "onnx.Concat"(%batch, %rest) {axis = 0 : si64} : (tensor<1xi64>, tensor<1xi64>) -> tensor<2xi64>
  %y = "onnx.Reshape"(%x, %shape) : (tensor<2x3x4xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  onnx.Return %y : tensor<?x?xf32>
}

// Neither a stride nor a mirror needs gather, which some NPUs lack.
// CHECK-LABEL: @no_gather
// CHECK-NOT: tosa.gather
// CHECK: tosa.reverse
// CHECK-NOT: tosa.gather
// CHECK: tosa.concat
// CHECK-NEXT: return
func.func @no_gather(%x: tensor<9xf32>) -> tensor<8xf32> {
  %start = onnx.Constant dense<1> : tensor<1xi64>
  %end = onnx.Constant dense<9223372036854775807> : tensor<1xi64>
  %axis = onnx.Constant dense<0> : tensor<1xi64>
  %step = onnx.Constant dense<2> : tensor<1xi64>
  %pads = onnx.Constant dense<2> : tensor<2xi64>
  %odd = "onnx.Slice"(%x, %start, %end, %axis, %step) : (tensor<9xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<4xf32>
  %y = "onnx.Pad"(%odd, %pads) {mode = "reflect"} : (tensor<4xf32>, tensor<2xi64>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// TOSA's pow takes no negative base.
// CHECK-LABEL: @square
// CHECK: tosa.mul %[[X:[^,]*]], %[[X]],
// CHECK-NEXT: return
func.func @square(%x: tensor<8xf32>) -> tensor<8xf32> {
  %two = onnx.Constant dense<2.0> : tensor<f32>
  %y = "onnx.Pow"(%x, %two) : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// A power of two divides exactly, so the quotient needs no refining.
// CHECK-LABEL: @quantize
// CHECK: tosa.mul
// CHECK-NEXT: tosa.clamp {{.*}}max_val = 1.270000e+02 : f32, min_val = -1.280000e+02 : f32, nan_mode = IGNORE
// CHECK-NEXT: tosa.cast
func.func @quantize(%x: tensor<8xf32>) -> tensor<8xi8> {
  %scale = onnx.Constant dense<0.125> : tensor<f32>
  %zero = onnx.Constant dense<0> : tensor<i8>
  %y = "onnx.QuantizeLinear"(%x, %scale, %zero) : (tensor<8xf32>, tensor<f32>, tensor<i8>) -> tensor<8xi8>
  return %y : tensor<8xi8>
}

// CHECK-LABEL: @quantized_move
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<3x2xi8>
// CHECK-NEXT: return
func.func @quantized_move(%x: tensor<2x3xi8>) -> tensor<3x2xi8> {
  %scale = onnx.Constant dense<0.3> : tensor<f32>
  %zero = onnx.Constant dense<5> : tensor<i8>
  %real = "onnx.DequantizeLinear"(%x, %scale, %zero) : (tensor<2x3xi8>, tensor<f32>, tensor<i8>) -> tensor<2x3xf32>
  %moved = "onnx.Transpose"(%real) : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %y = "onnx.QuantizeLinear"(%moved, %scale, %zero) : (tensor<3x2xf32>, tensor<f32>, tensor<i8>) -> tensor<3x2xi8>
  return %y : tensor<3x2xi8>
}

// TOSA's cast rounds to even, and ONNX's towards zero.
// CHECK-LABEL: @truncate
// CHECK: tosa.ceil
// CHECK-NEXT: tosa.floor
// CHECK-NEXT: tosa.select
// CHECK-NEXT: tosa.cast
func.func @truncate(%x: tensor<8xf32>) -> tensor<8xi32> {
  %y = "onnx.Cast"(%x) {saturate = 1 : si64, to = i32} : (tensor<8xf32>) -> tensor<8xi32>
  return %y : tensor<8xi32>
}

// -----

// CHECK-LABEL: @boundary(
// CHECK-SAME: tensor<5x2xi8>, {{.*}}: tensor<3xi32>) -> tensor<3xi32>
// CHECK: tosa.gather
// CHECK: tosa.argmax
// REMARK: remark: {{.*}}@boundary {{.*}} ui8 to i8{{.*}} i64 to i32
func.func @boundary(%x: tensor<5x2xui8>, %rows: tensor<3xi64>) -> tensor<3xi64> {
  %picked = "onnx.Gather"(%x, %rows) : (tensor<5x2xui8>, tensor<3xi64>) -> tensor<3x2xui8>
  %y = "onnx.ArgMax"(%picked) {axis = 1 : si64, keepdims = 0 : si64} : (tensor<3x2xui8>) -> tensor<3xi64>
  return %y : tensor<3xi64>
}

// -----

// CHECK-LABEL: @rank_seven
// CHECK: tosa.transpose {{.*}} : (tensor<4x2x3x8xf32>) -> tensor<4x3x2x8xf32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<192xf32>
func.func @rank_seven(%x: tensor<192xf32>) -> tensor<192xf32> {
  %blocks = onnx.Constant dense<[2, 2, 2, 3, 2, 2, 2]> : tensor<7xi64>
  %flat = onnx.Constant dense<-1> : tensor<1xi64>
  %a = "onnx.Reshape"(%x, %blocks) : (tensor<192xf32>, tensor<7xi64>) -> tensor<*xf32>
  %b = "onnx.Transpose"(%a) {perm = [0, 1, 3, 2, 4, 5, 6]} : (tensor<*xf32>) -> tensor<*xf32>
  %c = "onnx.Reshape"(%b, %flat) : (tensor<*xf32>, tensor<1xi64>) -> tensor<192xf32>
  return %c : tensor<192xf32>
}
