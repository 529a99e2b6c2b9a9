// RUN: tosa-lite-opt %s --split-input-file --verify-diagnostics

func.func @main(%x0: tensor<4xf32>, %x1: tensor<3xf32>) {
  // expected-error @below {{do not broadcast}}
  %y0 = "tosa.add"(%x0, %x1) : (tensor<4xf32>, tensor<3xf32>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>, %x1: tensor<f32>) {
  // expected-error @below {{must have the same rank}}
  %y0 = "tosa.add"(%x0, %x1) : (tensor<4xf32>, tensor<f32>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>, %x1: tensor<4xi32>) {
  // expected-error @below {{same element type}}
  %y0 = "tosa.add"(%x0, %x1) : (tensor<4xf32>, tensor<4xi32>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>) {
  // expected-error @below {{expects 2 operands}}
  %y0 = "tosa.add"(%x0) : (tensor<4xf32>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>) {
  // expected-error @below {{does not match the inferred type tensor<4xf32>}}
  %y0 = "tosa.abs"(%x0) : (tensor<4xf32>) -> (tensor<5xf32>)
  return
}

// -----

func.func @main() {
  %x0 = "tosa.const_shape"() <{values = dense<[1]> : tensor<1xindex>}> : () -> !tosa.shape<1>
  // expected-error @below {{must be a tensor, not !tosa.shape<1>}}
  %y0 = "tosa.abs"(%x0) : (!tosa.shape<1>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xi32>, %x1: tensor<4xf32>, %x2: tensor<4xf32>) {
  // expected-error @below {{must be i1}}
  %y0 = "tosa.select"(%x0, %x1, %x2) : (tensor<4xi32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>, %x1: tensor<4xf32>) {
  // expected-error @below {{must be integers}}
  %y0 = "tosa.bitwise_and"(%x0, %x1) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>, %x1: tensor<4xf32>, %x2: tensor<i8>) {
  // expected-error @below {{must be a tensor of shape [1]}}
  %y0 = "tosa.mul"(%x0, %x1, %x2) : (tensor<4xf32>, tensor<4xf32>, tensor<i8>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>) {
  // expected-error @below {{min_val <= max_val}}
  %y0 = "tosa.clamp"(%x0) <{min_val = 1.0 : f32, max_val = 0.0 : f32}> : (tensor<4xf32>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>) {
  // expected-error @below {{requires attribute 'axis'}}
  %y0 = "tosa.reduce_sum"(%x0) : (tensor<4xf32>) -> (tensor<1xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>) {
  // expected-error @below {{axis 1 is out of range}}
  %y0 = "tosa.argmax"(%x0) <{axis = 1 : i32}> : (tensor<4xf32>) -> (tensor<i32>)
  return
}

// -----

func.func @main(%x0: tensor<1x2xf32>, %x1: tensor<1x3xf32>) {
  // expected-error @below {{same size along axis 1}}
  %y0 = "tosa.concat"(%x0, %x1) <{axis = 0 : i32}> : (tensor<1x2xf32>, tensor<1x3xf32>) -> (tensor<2x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[3]> : tensor<1xindex>}> : () -> !tosa.shape<1>
  // expected-error @below {{cannot reshape 4 elements}}
  %y0 = "tosa.reshape"(%x0, %x1) : (tensor<4xf32>, !tosa.shape<1>) -> (tensor<3xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[1]> : tensor<1xindex>}> : () -> !tosa.shape<1>
  %x2 = "tosa.const_shape"() <{values = dense<[4]> : tensor<1xindex>}> : () -> !tosa.shape<1>
  // expected-error @below {{cannot take [4] from [1]}}
  %y0 = "tosa.slice"(%x0, %x1, %x2) : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> (tensor<4xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>, %x2: tensor<1xf32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[1, 1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  // expected-error @below {{inferred type tensor<6xf32>}}
  %y0 = "tosa.pad"(%x0, %x1, %x2) : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> (tensor<7xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[2]> : tensor<1xindex>}> : () -> !tosa.shape<1>
  // expected-error @below {{inferred type tensor<8xf32>}}
  %y0 = "tosa.tile"(%x0, %x1) : (tensor<4xf32>, !tosa.shape<1>) -> (tensor<9xf32>)
  return
}

// -----

func.func @main(%x0: tensor<2x2xf32>) {
  // expected-error @below {{must be a permutation}}
  %y0 = "tosa.transpose"(%x0) <{perms = array<i32: 1, 1>}> : (tensor<2x2xf32>) -> (tensor<2x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<1x5x4x2xf32>) {
  // expected-error @below {{wholly divisible by the stride}}
  %y0 = "tosa.max_pool2d"(%x0) <{kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}> : (tensor<1x5x4x2xf32>) -> (tensor<1x2x2x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<1x4x4x2xf32>) {
  // expected-error @below {{requires pad < kernel}}
  %y0 = "tosa.max_pool2d"(%x0) <{kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 2, 0, 0, 0>}> : (tensor<1x4x4x2xf32>) -> (tensor<1x2x2x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<1x4x4x2xf32>, %x1: tensor<1xf32>, %x2: tensor<1xf32>) {
  // expected-error @below {{cannot accumulate f32 in f16}}
  %y0 = "tosa.avg_pool2d"(%x0, %x1, %x2) <{kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, acc_type = f16}> : (tensor<1x4x4x2xf32>, tensor<1xf32>, tensor<1xf32>) -> (tensor<1x2x2x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<1x4x4x2xf32>, %x1: tensor<2x1x1x3xf32>, %x2: tensor<1xf32>, %x3: tensor<1xf32>, %x4: tensor<1xf32>) {
  // expected-error @below {{same number of input channels}}
  %y0 = "tosa.conv2d"(%x0, %x1, %x2, %x3, %x4) <{pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32}> : (tensor<1x4x4x2xf32>, tensor<2x1x1x3xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> (tensor<1x4x4x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<1x2x2xf32>, %x1: tensor<1x3x2xf32>, %x2: tensor<1xf32>, %x3: tensor<1xf32>) {
  // expected-error @below {{same inner size}}
  %y0 = "tosa.matmul"(%x0, %x1, %x2, %x3) : (tensor<1x2x2xf32>, tensor<1x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> (tensor<1x2x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<2x2x2xf32>, %x1: tensor<3x2x2xf32>, %x2: tensor<1xf32>, %x3: tensor<1xf32>) {
  // expected-error @below {{batch axes}}
  %y0 = "tosa.matmul"(%x0, %x1, %x2, %x3) : (tensor<2x2x2xf32>, tensor<3x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> (tensor<1x2x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xf32>, %x1: tensor<4xf32>, %x2: tensor<1xf32>, %x3: tensor<1xf32>) {
  // expected-error @below {{at least rank 2}}
  %y0 = "tosa.matmul"(%x0, %x1, %x2, %x3) : (tensor<4xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> (tensor<1xf32>)
  return
}

// -----

func.func @main(%x0: tensor<1x3x2xf32>) {
  // expected-error @below {{powers of two}}
  %y0, %y1 = "tosa.rfft2d"(%x0) : (tensor<1x3x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<1x4x4x2xf32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[1, 1, 1, 1]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %x2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %x3 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  // expected-error @below {{inferred type tensor<1x4x4x2xf32>}}
  %y0 = "tosa.resize"(%x0, %x1, %x2, %x3) <{mode = #tosa.resize_mode<NEAREST_NEIGHBOR>}> : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> (tensor<2x4x4x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<1x1x2xf32>, %x1: tensor<1x2xi32>, %x2: tensor<1x2x2xf32>) {
  // expected-error @below {{cannot write 2 different rows of 1}}
  %y0 = "tosa.scatter"(%x0, %x1, %x2) : (tensor<1x1x2xf32>, tensor<1x2xi32>, tensor<1x2x2xf32>) -> (tensor<1x1x2xf32>)
  return
}

// -----

func.func @main(%x0: tensor<4xi8>, %x1: tensor<9xi8>) {
  // expected-error @below {{table of 256 entries}}
  %y0 = "tosa.table"(%x0, %x1) : (tensor<4xi8>, tensor<9xi8>) -> (tensor<4xi8>)
  return
}

// -----

func.func @main(%x0: tensor<4xi8>, %x1: tensor<1xi16>, %x2: tensor<1xi8>, %x3: tensor<1xi8>, %x4: tensor<1xi8>) {
  // expected-error @below {{'multiplier' must be i32}}
  %y0 = "tosa.rescale"(%x0, %x1, %x2, %x3, %x4) <{scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = false, input_unsigned = false, output_unsigned = false}> : (tensor<4xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> (tensor<4xi8>)
  return
}

// -----

func.func @loop_lists(%x: tensor<i1>, %y: tensor<2xf32>) {
  // expected-error @below {{requires the arguments of 'body_graph'}}
  %0:2 = tosa.while_loop (%a = %x, %b = %y) : (tensor<i1>, tensor<2xf32>) -> (tensor<i1>, tensor<2xf32>) {
    tosa.yield %a : tensor<i1>
  } do {
  ^bb0(%a: tensor<i1>, %b: tensor<3xf32>):
    tosa.yield %a, %y : tensor<i1>, tensor<2xf32>
  }
  return
}

// -----

func.func @undeclared() {
  // expected-error @below {{which no tosa.variable declares}}
  %0 = tosa.variable_read @missing : tensor<2xf32>
  return
}
