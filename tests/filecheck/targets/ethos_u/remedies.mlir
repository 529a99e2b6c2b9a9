// RUN: tosa-lite-opt %s --target=ethos-u55 --check | filecheck %s --check-prefixes=CHECK,U55
// RUN: tosa-lite-opt %s --target=ethos-u85 --check | filecheck %s --check-prefixes=CHECK,U85

// CHECK-LABEL: @heads
// CHECK: tosa.transpose {{.*}} (tensor<20x9x32xi8>) -> tensor<9x20x32xi8>
// CHECK-NOT: tosa.transpose
func.func @heads(%x: tensor<1x20x3x3x32xi8>) -> tensor<3x1x3x20x32xi8> {
  %0 = tosa.transpose %x {perms = array<i32: 2, 0, 3, 1, 4>} : (tensor<1x20x3x3x32xi8>) -> tensor<3x1x3x20x32xi8>
  return %0 : tensor<3x1x3x20x32xi8>
}

// CHECK-LABEL: @rows
// U55-COUNT-2: tosa.slice
// U55-NEXT: tosa.concat
// U85: tosa.gather
func.func @rows(%x: tensor<1x8x4xi8>) -> tensor<1x3x4xi8> {
  %i = "tosa.const"() <{values = dense<[[5, 0, 1]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %0 = tosa.gather %x, %i : (tensor<1x8x4xi8>, tensor<1x3xi32>) -> tensor<1x3x4xi8>
  return %0 : tensor<1x3x4xi8>
}
