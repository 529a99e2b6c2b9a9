// RUN: tosa-lite-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{use of '%0', which is not defined before this point}}
  %0 = tosa.exp %0 : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{redefinition of '%x'}}
  %x = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{'%x' is used as tensor<3xf32>, but is tensor<2xf32>}}
  %0 = tosa.exp %x : (tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{has 1 operands but 2 operand types}}
  %0 = tosa.exp %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{has 1 results, but 2 are named}}
  %0:2 = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{did you mean 'tosa.sigmoid'?}}
  %0 = tosa.sigmiod %x : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{--allow-unregistered-dialect}}
  "vendor.op"() : () -> ()
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{must be one of PROPAGATE, IGNORE, not 'DROP'}}
  %0 = tosa.maximum %x, %x nan_mode<DROP> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{duplicate key 'axis'}}
  %0 = tosa.reverse %x {axis = 0 : i32, axis = 0 : i32} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{attribute 'axis' must be an i32 integer}}
  %0 = tosa.reverse %x {axis = "0"} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{not nested and counted}}
  %0 = "tosa.const"() <{values = dense<[1.0, 2.0, 3.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{not nested and counted}}
  %0 = "tosa.const"() <{values = dense<[[1.0], 2.0[]]> : tensor<2x1xf32>}> : () -> tensor<2x1xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{'nan' is not a value of f32}}
  %0 = "tosa.const"() <{values = dense<[1.0, nan]> : tensor<2xf32>}> : () -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{256 is out of range for i8}}
  %0 = "tosa.const"() <{values = dense<[1, 256]> : tensor<2xi8>}> : () -> tensor<2xi8>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{'1.5' is not a value of i8}}
  %0 = "tosa.const"() <{values = dense<1.5> : tensor<2xi8>}> : () -> tensor<2xi8>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{takes 8 bytes, but the hex string has 3}}
  %0 = "tosa.const"() <{values = dense<"0x010203"> : tensor<2xf32>}> : () -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{even number of hex digits}}
  %0 = "tosa.const"() <{values = dense<"0x0g"> : tensor<2xf32>}> : () -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{static shape}}
  %0 = "tosa.const"() <{values = dense<1.0> : tensor<?xf32>}> : () -> tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{takes 8 bytes, but 'w' has 1}}
  %0 = "tosa.const"() <{values = dense_resource<w> : tensor<2xf32>}> : () -> tensor<2xf32>
  return
}
{-# dialect_resources: { builtin: { w: "0x0400000001" } } #-}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{undefined location alias '#nowhere'}}
  return loc(#nowhere)
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{needs a terminator}}
  %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{has 1 operands, against 0 in the function's results}}
  return %x : tensor<2xf32>
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error@+1 {{which is not a function of this module}}
  call @g() : () -> ()
  return
}

// -----

func.func @f(%c: tensor<i1>) {
  // expected-error@+1 {{LLVM 21}}
  %0 = tosa.cond_if %c -> (tensor<2xf32>) {
}

// -----

// expected-error@+1 {{rank 33 is above the limit of 32}}
func.func private @f(tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>)

// -----

// expected-error@+1 {{a scale must be positive}}
func.func private @f(tensor<!quant.uniform<i8:f32, 0.0>>)

// -----

func.func private @f()
// expected-error@+1 {{redefines the symbol @f}}
func.func private @f()
