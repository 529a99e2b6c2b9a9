// RUN: tosa-lite-opt %s --decompose --canonicalize --check | filecheck %s

// One product serves the inputs of both steps, and one sigmoid the three gates.
// CHECK-LABEL: @lstm
// CHECK: tosa.matmul {{.*}} -> tensor<1x2x12xf32>
// CHECK: tosa.matmul {{.*}} -> tensor<1x1x12xf32>
// CHECK: tosa.sigmoid {{.*}} -> tensor<1x1x9xf32>
// CHECK-NOT: tosa.sigmoid
// CHECK: tosa.matmul {{.*}} -> tensor<1x1x12xf32>
// CHECK-NOT: tosa.matmul
// CHECK-NOT: tosa.select
// CHECK: return
func.func @lstm(%x: tensor<2x1x5xf32>, %w: tensor<12x5xf32>, %r: tensor<12x3xf32>, %b: tensor<24xf32>, %h: tensor<1x3xf32>, %c: tensor<1x3xf32>) -> (tensor<2x1x3xf32>, tensor<1x3xf32>) {
  %lengths = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y, %last, %cell = tosa_lite.lstm %x, %w, %r, %b, %lengths, %h, %c : (tensor<2x1x5xf32>, tensor<12x5xf32>, tensor<12x3xf32>, tensor<24xf32>, tensor<1xi32>, tensor<1x3xf32>, tensor<1x3xf32>) -> (tensor<2x1x3xf32>, tensor<1x3xf32>, tensor<1x3xf32>)
  return %y, %cell : tensor<2x1x3xf32>, tensor<1x3xf32>
}

// CHECK-LABEL: @gru
// CHECK: tosa.greater {{.*}} -> tensor<2x2xi1>
// CHECK: tosa.sigmoid {{.*}} -> tensor<1x2x6xf32>
// CHECK: tosa.select
// CHECK-NOT: tosa_lite
func.func @gru(%x: tensor<2x2x5xf32>, %w: tensor<9x5xf32>, %r: tensor<9x3xf32>, %b: tensor<18xf32>, %lengths: tensor<2xi32>, %h: tensor<2x3xf32>) -> (tensor<2x2x3xf32>, tensor<2x3xf32>) {
  %y, %last = tosa_lite.gru %x, %w, %r, %b, %lengths, %h {linear_before_reset = true, reverse = true} : (tensor<2x2x5xf32>, tensor<9x5xf32>, tensor<9x3xf32>, tensor<18xf32>, tensor<2xi32>, tensor<2x3xf32>) -> (tensor<2x2x3xf32>, tensor<2x3xf32>)
  return %y, %last : tensor<2x2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @rnn
// CHECK-COUNT-3: tosa.clamp
// CHECK-NOT: tosa.concat
// CHECK: return
func.func @rnn(%x: tensor<3x1x5xf32>, %w: tensor<3x5xf32>, %r: tensor<3x3xf32>, %b: tensor<6xf32>, %h: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %lengths = "tosa.const"() <{values = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y, %last = tosa_lite.rnn %x, %w, %r, %b, %lengths, %h {activation = RELU} : (tensor<3x1x5xf32>, tensor<3x5xf32>, tensor<3x3xf32>, tensor<6xf32>, tensor<1xi32>, tensor<1x3xf32>) -> (tensor<3x1x3xf32>, tensor<1x3xf32>)
  return %last : tensor<1x3xf32>
}
