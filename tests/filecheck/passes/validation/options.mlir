// RUN: tosa-lite-opt %s --tosa-validate="specification-version=1.1.draft extensions=int64,dynamic level=none" | filecheck %s
// RUN: not tosa-lite-opt %s --tosa-validate="specification-version=1.1.draft profiles=pro_int" 2>&1 | filecheck %s --check-prefix=INT
// RUN: not tosa-lite-opt %s --tosa-validate="extensions=int64" 2>&1 | filecheck %s --check-prefix=USAGE

// USAGE: the TOSA extension int64 needs specification version 1.1.draft

// CHECK-LABEL: func.func @main
func.func @main(%x: tensor<?xi32>, %shift: tensor<1xi8>, %deep: tensor<1x1x1x1x1x1x1xi8>) {
  // INT: argument #2 is tensor<1x1x1x1x1x1x1xi8>, whose rank is above
  // INT: 'tosa.cast' op needs profile pro_fp for input i32, result f32
  %0 = tosa.cast %x : (tensor<?xi32>) -> tensor<?xf32>
  // INT: 'tosa.cast' op needs extension int64 for input i32, result i64
  %1 = tosa.cast %x : (tensor<?xi32>) -> tensor<?xi64>
  // INT: 'tosa.mul' op needs a compile-time constant as 'shift', or extension dynamic
  %2 = tosa.mul %x, %x, %shift : (tensor<?xi32>, tensor<?xi32>, tensor<1xi8>) -> tensor<?xi32>
  return
}
