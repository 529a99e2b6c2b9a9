// RUN: tosa-lite-opt %s --tosa-validate --split-input-file --verify-diagnostics

func.func @main(%x0: tensor<4xi8>, %x1: tensor<4xi8>) -> (tensor<4xi8>) {
  // expected-error @below {{has no form for i8}}
  %y0 = "tosa.add"(%x0, %x1) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  return %y0 : tensor<4xi8>
}

// -----

func.func @main(%x0: tensor<4xi16>) -> (tensor<4xi16>) {
  // expected-error @below {{needs extension int16 for i16}}
  %y0 = "tosa.clamp"(%x0) <{min_val = 0 : i16, max_val = 1 : i16}> : (tensor<4xi16>) -> (tensor<4xi16>)
  return %y0 : tensor<4xi16>
}

// -----

func.func @main(%x0: tensor<4xi1>) -> (tensor<4xf32>) {
  // expected-error @below {{needs specification version 1.1.draft for input i1, result f32}}
  %y0 = "tosa.cast"(%x0) : (tensor<4xi1>) -> (tensor<4xf32>)
  return %y0 : tensor<4xf32>
}

// -----

func.func @main(%x0: tensor<4xf32>) -> (tensor<i32>) {
  // expected-error @below {{needs specification version 1.1.draft}}
  %y0 = "tosa.argmin"(%x0) <{axis = 0 : i32}> : (tensor<4xf32>) -> (tensor<i32>)
  return %y0 : tensor<i32>
}

// -----

func.func @main(%x0: tensor<1x2x2xf32>, %x1: tensor<2x2xf32>) -> (tensor<1x2x2xf32>) {
  %x2 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %x3 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  // expected-error @below {{for ranks other than 3, or to broadcast}}
  %y0 = "tosa.matmul"(%x0, %x1, %x2, %x3) : (tensor<1x2x2xf32>, tensor<2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> (tensor<1x2x2xf32>)
  return %y0 : tensor<1x2x2xf32>
}

// -----

func.func @main(%x0: tensor<4xf32>, %x1: tensor<4xf32>, %x2: tensor<1xi8>) -> (tensor<4xf32>) {
  // expected-error @below {{needs a compile-time constant as 'shift'}}
  %y0 = "tosa.mul"(%x0, %x1, %x2) : (tensor<4xf32>, tensor<4xf32>, tensor<1xi8>) -> (tensor<4xf32>)
  return %y0 : tensor<4xf32>
}

// -----

func.func @main(%x0: tensor<4xf32>, %x1: tensor<4xf32>) -> (tensor<4xf32>) {
  %x2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-error @below {{needs a shift of 0 for f32}}
  %y0 = "tosa.mul"(%x0, %x1, %x2) : (tensor<4xf32>, tensor<4xf32>, tensor<1xi8>) -> (tensor<4xf32>)
  return %y0 : tensor<4xf32>
}

// -----

func.func @main(%x0: tensor<4xi32>) -> (tensor<4xi32>) {
  %x1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %x2 = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-error @below {{needs 0 as 'input1_zp' for i32, not 1}}
  // expected-error @below {{needs 0 as 'output_zp' for i32, not 2}}
  %y0 = "tosa.negate"(%x0, %x1, %x2) : (tensor<4xi32>, tensor<1xi32>, tensor<1xi32>) -> (tensor<4xi32>)
  return %y0 : tensor<4xi32>
}

// -----

func.func @main(%x0: tensor<4xf32>) -> (tensor<4xf32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[-1]> : tensor<1xindex>}> : () -> !tosa.shape<1>
  // expected-error @below {{has -1 in 'shape'}}
  %y0 = "tosa.reshape"(%x0, %x1) : (tensor<4xf32>, !tosa.shape<1>) -> (tensor<4xf32>)
  return %y0 : tensor<4xf32>
}

// -----

func.func @main(%x0: tensor<4xi8>) -> (tensor<4xi8>) {
  %x1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %x2 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %x3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %x4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-error @below {{needs extension doubleround}}
  %y0 = "tosa.rescale"(%x0, %x1, %x2, %x3, %x4) <{scale32 = true, rounding_mode = #tosa.rounding_mode<DOUBLE_ROUND>, per_channel = false, input_unsigned = false, output_unsigned = false}> : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> (tensor<4xi8>)
  return %y0 : tensor<4xi8>
}

// -----

func.func @main(%x0: tensor<4xi8>) -> (tensor<4xi8>) {
  %x1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %x2 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %x3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %x4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-error @below {{both input and output unsigned}}
  %y0 = "tosa.rescale"(%x0, %x1, %x2, %x3, %x4) <{scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = false, input_unsigned = true, output_unsigned = true}> : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> (tensor<4xi8>)
  return %y0 : tensor<4xi8>
}

// -----

func.func @main(%x0: tensor<4xi16>) -> (tensor<4xi8>) {
  %x1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %x2 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %x3 = "tosa.const"() <{values = dense<5> : tensor<1xi16>}> : () -> tensor<1xi16>
  %x4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-error @below {{needs 0 or 32768 as 'input_zp'}}
  %y0 = "tosa.rescale"(%x0, %x1, %x2, %x3, %x4) <{scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, per_channel = false, input_unsigned = true, output_unsigned = false}> : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> (tensor<4xi8>)
  return %y0 : tensor<4xi8>
}

// -----

func.func @main(%x0: tensor<1x4x4x2xf32>) -> (tensor<1x6x6x2xf32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[1, 1, 1, 1]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %x2 = "tosa.const_shape"() <{values = dense<[-2, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %x3 = "tosa.const_shape"() <{values = dense<[0, 2]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  // expected-error @below {{has offset_y = -2, outside [-1, 15]}}
  // expected-error @below {{has border_x = 2, outside [-16, 0]}}
  %y0 = "tosa.resize"(%x0, %x1, %x2, %x3) <{mode = #tosa.resize_mode<NEAREST_NEIGHBOR>}> : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> (tensor<1x6x6x2xf32>)
  return %y0 : tensor<1x6x6x2xf32>
}

// -----

func.func @main(%x0: tensor<1x1x1x1xf32>) -> (tensor<1x5x1x1xf32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[1, 1, 1, 1]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %x2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %x3 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  // expected-error @below {{cannot give a size of 5 in y}}
  %y0 = "tosa.resize"(%x0, %x1, %x2, %x3) <{mode = #tosa.resize_mode<NEAREST_NEIGHBOR>}> : (tensor<1x1x1x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> (tensor<1x5x1x1xf32>)
  return %y0 : tensor<1x5x1x1xf32>
}

// -----

func.func @main(%x0: tensor<1x1x1x1xi8>) -> (tensor<1x1x1x1xi32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[1, 1, 1, 1]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %x2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %x3 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  // expected-error @below {{must keep the type i8}}
  %y0 = "tosa.resize"(%x0, %x1, %x2, %x3) <{mode = #tosa.resize_mode<NEAREST_NEIGHBOR>}> : (tensor<1x1x1x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> (tensor<1x1x1x1xi32>)
  return %y0 : tensor<1x1x1x1xi32>
}

// -----

func.func @main(%x0: tensor<1x2x1x1xf32>) -> (tensor<1x301x1x1xf32>) {
  %x1 = "tosa.const_shape"() <{values = dense<[300, 1, 1, 1]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %x2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %x3 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  // expected-error @below {{has a scale of 300, above level 8K's 256}}
  %y0 = "tosa.resize"(%x0, %x1, %x2, %x3) <{mode = #tosa.resize_mode<NEAREST_NEIGHBOR>}> : (tensor<1x2x1x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> (tensor<1x301x1x1xf32>)
  return %y0 : tensor<1x301x1x1xf32>
}

// -----

func.func @main(%x0: tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>) {
  %x1 = "tosa.const"() <{values = dense<[[0, 2]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  // expected-error @below {{constant index outside [0, 1]}}
  %y0 = "tosa.gather"(%x0, %x1) : (tensor<1x2x2xf32>, tensor<1x2xi32>) -> (tensor<1x2x2xf32>)
  return %y0 : tensor<1x2x2xf32>
}

// -----

func.func @main(%x0: tensor<1x2x2xf32>, %x2: tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>) {
  %x1 = "tosa.const"() <{values = dense<1> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  // expected-error @below {{duplicate among its constant indices}}
  %y0 = "tosa.scatter"(%x0, %x1, %x2) : (tensor<1x2x2xf32>, tensor<1x2xi32>, tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>)
  return %y0 : tensor<1x2x2xf32>
}

// -----

func.func @main(%x0: tensor<1x9000x2x2xf32>) -> (tensor<1x1x1x2xf32>) {
  // expected-error @below {{has a kernel extent of 9000, above level 8K's 8192}}
  %y0 = "tosa.max_pool2d"(%x0) <{kernel = array<i64: 9000, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}> : (tensor<1x9000x2x2xf32>) -> (tensor<1x1x1x2xf32>)
  return %y0 : tensor<1x1x1x2xf32>
}

// -----

func.func @main(%x0: tensor<f32>) -> (tensor<f32>) {
  // expected-error @below {{needs an operand of at least rank 1}}
  %y0 = "tosa.reduce_sum"(%x0) <{axis = 0 : i32}> : (tensor<f32>) -> (tensor<f32>)
  return %y0 : tensor<f32>
}

// -----

func.func @main(%x0: tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>) {
  // expected-error @below {{needs extension fft}}
  %y0, %y1 = "tosa.rfft2d"(%x0) : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  return %y0, %y1 : tensor<1x2x2xf32>, tensor<1x2x2xf32>
}
