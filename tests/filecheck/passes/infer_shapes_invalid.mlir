// RUN: tosa-lite-opt %s --tosa-infer-shapes --verify-diagnostics

func.func @hidden_by_a_dynamic_type(%x: tensor<2xf32>, %y: tensor<3xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  // expected-error @below {{do not broadcast}}
  %1 = tosa.add %0, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  // expected-error @below {{has the type tensor<5xf32> where shape inference finds tensor<2xf32>}}
  %2 = tosa.exp %0 : (tensor<?xf32>) -> tensor<5xf32>
  return
}
