// RUN: tosa-lite-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{pre-1.0}}
  %0 = "tosa.const"() <{value = dense<1.0> : tensor<2xf32>}> : () -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{pre-1.0}}
  %0 = tosa.reshape %x {new_shape = array<i64: 2, 1>} : (tensor<2xf32>) -> tensor<2x1xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{pre-1.0}}
  %0 = tosa.mul %x, %x {shift = 0 : i8} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{pre-1.0}}
  %0 = tosa.clamp %x {max_fp = 6.0 : f32, max_int = 6, min_fp = 0.0 : f32, min_int = 0} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>, %p: tensor<1xi32>) {
  // expected-error@+1 {{pre-1.0}}
  %0 = "tosa.transpose"(%x, %p) : (tensor<2xf32>, tensor<1xi32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{pre-1.0}}
  %0 = tosa.fully_connected %x, %x, %x : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
