// RUN: tosa-lite-opt %s --target=qnn-htp -o %t 2>&1 | filecheck %s

// Each is declined before anything of its size is built.
func.func @huge(%x: tensor<1x6x6x2xf32>, %d: tensor<3xf32>, %u: tensor<2000000000xf32>)
    -> (tensor<1x2000000006x6x2xf32>, tensor<1x2000000000x7x2xf32>, tensor<3xf32>) {
  // CHECK: 'tosa_lite.max_pool' op falls to the CPU{{.*}}over the budget
  %0 = tosa_lite.max_pool %x {kernel = array<i64: 1, 1>, pad = array<i64: 0, 2000000000, 0, 0>} : (tensor<1x6x6x2xf32>) -> tensor<1x2000000006x6x2xf32>
  // CHECK: 'tosa_lite.adaptive_max_pool2d' op falls to the CPU{{.*}}over the budget
  %1 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 2000000000, 7>} : (tensor<1x6x6x2xf32>) -> tensor<1x2000000000x7x2xf32>
  // CHECK: 'tosa_lite.scatter_elements' op falls to the CPU{{.*}}too large to write out
  %i = "tosa.const"() <{values = dense<1> : tensor<2000000000xi32>}> : () -> tensor<2000000000xi32>
  %2 = tosa_lite.scatter_elements %d, %i, %u : (tensor<3xf32>, tensor<2000000000xi32>, tensor<2000000000xf32>) -> tensor<3xf32>
  return %0, %1, %2 : tensor<1x2000000006x6x2xf32>, tensor<1x2000000000x7x2xf32>, tensor<3xf32>
}
