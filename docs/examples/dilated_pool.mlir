func.func @main(%x: tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32> {
  %y = tosa_lite.max_pool %x {kernel = array<i64: 3, 3>, dilation = array<i64: 2, 2>, pad = array<i64: 2, 2, 2, 2>}
      : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32>
  return %y : tensor<1x8x8x4xf32>
}
