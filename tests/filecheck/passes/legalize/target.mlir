// What the target has is left alone.
// RUN: tosa-lite-opt %s --tosa-legalize-types="specification-version=1.1.draft extensions=int64,int16" --check | filecheck %s

// CHECK-LABEL: func.func @main(%arg0: tensor<4xi16>) -> tensor<i64>
// CHECK-NEXT: tosa.clamp
// CHECK-NEXT: tosa.argmin
func.func @main(%x: tensor<4xi16>) -> tensor<i64> {
  %0 = tosa.clamp %x {min_val = 0 : i16, max_val = 6 : i16} : (tensor<4xi16>) -> tensor<4xi16>
  %1 = tosa.argmin %0 {axis = 0 : i32} : (tensor<4xi16>) -> tensor<i64>
  return %1 : tensor<i64>
}
