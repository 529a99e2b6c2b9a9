// RUN: tosa-lite-opt %s --allow-unregistered-dialect | tosa-lite-opt --allow-unregistered-dialect | filecheck %s
// RUN: tosa-lite-opt %s --allow-unregistered-dialect --mlir-print-op-generic | tosa-lite-opt --allow-unregistered-dialect | filecheck %s

// CHECK-LABEL: @quantized
func.func @quantized(%x: tensor<2xf32>) -> tensor<2xi8> {
  // CHECK-NEXT: %0 = quant.qcast %arg0 : tensor<2xf32> to tensor<2x!quant.uniform<i8:f32, 5.000000e-01>>
  %q = quant.qcast %x : tensor<2xf32> to tensor<2x!quant.uniform<i8:f32, 0.5>>
  // CHECK-NEXT: %1 = quant.scast %0 : tensor<2x!quant.uniform<i8:f32, 5.000000e-01>> to tensor<2xi8>
  %s = quant.scast %q : tensor<2x!quant.uniform<i8:f32, 0.5>> to tensor<2xi8>
  return %s : tensor<2xi8>
}

// CHECK-LABEL: @main
func.func @main(%x: tensor<?xf32>, %c: i1) -> tensor<2xf32> {
  // CHECK-NEXT: %cst = arith.constant dense<[0xFF800000, 1.000000e+00]> : tensor<2xf32>
  %k = arith.constant dense<[0xFF800000, 1.0]> : tensor<2xf32>
  // CHECK-NEXT: %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : index
  // CHECK-NEXT: %cst_0 = arith.constant 2.500000e+00 : f32
  %f = arith.constant 2.5 : f32
  // CHECK-NEXT: %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
  %n = tensor.dim %x, %zero : tensor<?xf32>
  // CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<?xf32> to tensor<2xf32>
  %y = tensor.cast %x : tensor<?xf32> to tensor<2xf32> loc("a.py":1:2)
  // CHECK-NEXT: %0:2 = "vendor.op"(%cast) {mode = #vendor.mode<fast>}
  %a, %b = "vendor.op"(%y) {mode = #vendor.mode<fast>} : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  // CHECK-NEXT: %1 = scf.if %arg1 -> (tensor<2xf32>) {
  %r = scf.if %c -> (tensor<2xf32>) {
    // CHECK-NEXT: %3 = tosa.add %0#1, %cst
    %s = tosa.add %b, %k : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    // CHECK-NEXT: %4 = func.call @main
    %t = func.call @main(%x, %c) : (tensor<?xf32>, i1) -> tensor<2xf32>
    scf.yield %s : tensor<2xf32>
  } else {
    scf.yield %a : tensor<2xf32>
  }
  // CHECK: cf.br ^bb1(%1 : tensor<2xf32>)
  cf.br ^exit(%r : tensor<2xf32>)
// CHECK-NEXT: ^bb1(%2: tensor<2xf32>):
^exit(%result: tensor<2xf32>):
  return %result : tensor<2xf32>
}
