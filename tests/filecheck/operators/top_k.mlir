// RUN: tosa-lite-opt %s --decompose --canonicalize | filecheck %s

// CHECK-LABEL: @repeated_maxima
// CHECK-NOT: tosa.reverse
// CHECK: tosa.reduce_max
// CHECK: tosa.reduce_min
// CHECK: tosa.reduce_max
// CHECK: tosa.reduce_min
// CHECK: tosa.gather
// CHECK-NOT: tosa_lite
func.func @repeated_maxima(%x: tensor<512x16xf32>) -> (tensor<512x2xf32>, tensor<512x2xi32>) {
  %values, %indices = tosa_lite.top_k %x {k = 2 : i32, axis = 1 : i32} : (tensor<512x16xf32>) -> (tensor<512x2xf32>, tensor<512x2xi32>)
  return %values, %indices : tensor<512x2xf32>, tensor<512x2xi32>
}

// CHECK-LABEL: @ranks
// CHECK: tosa.greater {{.*}} -> tensor<20x20x3xi1>
// CHECK-COUNT-2: tosa.reduce_sum
// CHECK-NOT: tosa_lite
func.func @ranks(%x: tensor<20x3xi8>) -> (tensor<12x3xi8>, tensor<12x3xi32>) {
  %values, %indices = tosa_lite.top_k %x {k = 12 : i32, axis = 0 : i32, largest = false} : (tensor<20x3xi8>) -> (tensor<12x3xi8>, tensor<12x3xi32>)
  return %values, %indices : tensor<12x3xi8>, tensor<12x3xi32>
}

// CHECK-LABEL: @sort
// CHECK-NOT: tosa.reduce_sum
// CHECK: tosa.reverse
// CHECK-NOT: tosa_lite
func.func @sort(%x: tensor<32x256xf16>) -> (tensor<32x200xf16>, tensor<32x200xi32>) {
  %values, %indices = tosa_lite.top_k %x {k = 200 : i32, axis = 1 : i32} : (tensor<32x256xf16>) -> (tensor<32x200xf16>, tensor<32x200xi32>)
  return %values, %indices : tensor<32x200xf16>, tensor<32x200xi32>
}

// CHECK-LABEL: @groups
// CHECK: tosa.reduce_max {{.*}} (tensor<1x{{[0-9]+}}x{{[0-9]+}}xf32>)
// CHECK-COUNT-2: tosa.gather
// CHECK-NOT: tosa_lite
func.func @groups(%x: tensor<32000xf32>) -> (tensor<5xf32>, tensor<5xi32>) {
  %values, %indices = tosa_lite.top_k %x {k = 5 : i32, axis = 0 : i32} : (tensor<32000xf32>) -> (tensor<5xf32>, tensor<5xi32>)
  return %values, %indices : tensor<5xf32>, tensor<5xi32>
}
