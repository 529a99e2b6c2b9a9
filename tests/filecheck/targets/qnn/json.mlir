// RUN: tosa-lite-opt %s --to-qnn --emit=qnn-json | filecheck %s
// RUN: not tosa-lite-opt %s --emit=qnn-json 2>&1 | filecheck %s --check-prefix=ERROR

// CHECK:      "package": "qti.aisw"
// CHECK:      "max_value": {
// CHECK-NEXT:   "562": 6.0
// CHECK:      "type": "ReluMinMax"
// ERROR: error: 'tosa.clamp' op is no QNN op
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
