// Every violation is reported, each where its type is made.
// RUN: tosa-lite-opt %s --tosa-validate --verify-diagnostics

// expected-error @below {{argument #0 is tensor<?xf32>, but TOSA 1.0 needs static shapes}}
// expected-error @below {{argument #1 is tensor<*xf32>, but TOSA needs its rank}}
// expected-error @below {{argument #2 is tensor<0xf32>, but TOSA has no empty tensors}}
// expected-error @below {{argument #3 is tensor<2xui8>, but TOSA has no ui8}}
// expected-error @below {{argument #4 is f32, which is not a tensor}}
// expected-error @below {{argument #5 is tensor<2xbf16>, which needs extension bf16}}
func.func private @signature(tensor<?xf32>, tensor<*xf32>, tensor<0xf32>, tensor<2xui8>, f32, tensor<2xbf16>)

func.func @body(%x: tensor<1xf32>, %p: tensor<i1>, %q: tensor<2x!quant.uniform<i8:f32, 0.5>>) {
  // expected-error @below {{gives tensor<1xf64>, but TOSA has no f64}}
  %0 = tosa.cast %x : (tensor<1xf32>) -> tensor<1xf64>
  // expected-error @below {{'arith.constant' op is not a TOSA operator}}
  %1 = arith.constant dense<1.0> : tensor<1xf32>
  %ones = tosa.const_shape {values = dense<1> : tensor<7xindex>} : () -> !tosa.shape<7>
  // expected-error @below {{whose rank is above level 8K's 6}}
  %2 = tosa.reshape %x, %ones : (tensor<1xf32>, !tosa.shape<7>) -> tensor<1x1x1x1x1x1x1xf32>
  // expected-error @below {{whose size is not below level 8K's 2^31 bytes}}
  %3 = "tosa.const"() <{values = dense<0.0> : tensor<536870912xf32>}> : () -> tensor<536870912xf32>
  %4 = "tosa.const"() <{values = dense<0.0> : tensor<536870911xf32>}> : () -> tensor<536870911xf32>
  %5 = tosa.reverse %q {axis = 0 : i32} : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  // expected-error @below {{needs extension controlflow}}
  // expected-error @below {{'else_graph' uses a value from outside}}
  %6 = tosa.cond_if %p (%a = %x) : tensor<i1> (tensor<1xf32>) -> tensor<1xf32> {
  ^bb0(%a: tensor<1xf32>):
    tosa.yield %a : tensor<1xf32>
  } else {
  ^bb0(%a: tensor<1xf32>):
    tosa.yield %x : tensor<1xf32>
  }
  return
}
