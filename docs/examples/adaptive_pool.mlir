// A pool whose window is computed from the input's size, which an NPU cannot do.
func.func @main(%x: tensor<1x8x8x3xf32>) -> tensor<1x2x2x3xf32> {
  %h = tosa.dim %x {axis = 1 : i32} : (tensor<1x8x8x3xf32>) -> !tosa.shape<1>
  %size = tosa.concat_shape %h, %h : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %bins = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %k = tosa.div_floor_shape %size, %bins : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %y = tosa.max_pool2d_adaptive %x, %k, %k, %pad
      : (tensor<1x8x8x3xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x2x2x3xf32>
  return %y : tensor<1x2x2x3xf32>
}
