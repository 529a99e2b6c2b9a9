// RUN: tosa-lite-opt %s --decompose --canonicalize --check | filecheck %s

// CHECK-LABEL: @inverse_trigonometry
// CHECK: tosa.reciprocal
// CHECK-COUNT-2: tosa.rsqrt
// CHECK-NOT: tosa_lite
func.func @inverse_trigonometry(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %a = tosa_lite.atan %x : (tensor<8xf32>) -> tensor<8xf32>
  %b = tosa_lite.asin %x : (tensor<8xf32>) -> tensor<8xf32>
  %c = tosa_lite.acos %a : (tensor<8xf32>) -> tensor<8xf32>
  return %a, %b, %c : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

// f16 is widened, and rounded once.
// CHECK-LABEL: @cosh
// CHECK: tosa.cast {{.*}} -> tensor<8xf32>
// CHECK-COUNT-2: tosa.exp
// CHECK: tosa.add
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<8xf16>
// CHECK-NEXT: return
func.func @cosh(%x: tensor<8xf16>) -> tensor<8xf16> {
  %y = tosa_lite.cosh %x : (tensor<8xf16>) -> tensor<8xf16>
  return %y : tensor<8xf16>
}

// CHECK-LABEL: @by_exponentials
// CHECK-NOT: tosa.log
// CHECK-COUNT-3: tosa.exp
// CHECK-NOT: tosa_lite
func.func @by_exponentials(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %a = tosa_lite.sinh %x : (tensor<8xf32>) -> tensor<8xf32>
  %b = tosa_lite.expm1 %x : (tensor<8xf32>) -> tensor<8xf32>
  return %a, %b : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @by_logarithms
// CHECK-NOT: tosa.exp
// CHECK-COUNT-7: tosa.log %
// CHECK-NOT: tosa_lite
func.func @by_logarithms(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %a = tosa_lite.asinh %x : (tensor<8xf32>) -> tensor<8xf32>
  %b = tosa_lite.acosh %x : (tensor<8xf32>) -> tensor<8xf32>
  %c = tosa_lite.atanh %x : (tensor<8xf32>) -> tensor<8xf32>
  %d = tosa_lite.log1p %x : (tensor<8xf32>) -> tensor<8xf32>
  return %a, %b, %c, %d : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @fraction
// CHECK: tosa.floor
// CHECK-NOT: tosa.floor
// CHECK: return
func.func @fraction(%x: tensor<8xf32>) -> tensor<8xf32> {
  %one = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %y = tosa_lite.remainder %x, %one {floored = true} : (tensor<8xf32>, tensor<1xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// CHECK-LABEL: @remainder
// CHECK-COUNT-4: tosa.floor
// CHECK-NOT: tosa.floor
// CHECK: return
func.func @remainder(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %r = tosa_lite.remainder %x, %y : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: @rotary_embedding
// CHECK-COUNT-4: tosa.mul
// CHECK: tosa.concat {{.*}} -> tensor<1x2x3x6xf32>
// CHECK-NEXT: return
func.func @rotary_embedding(%x: tensor<1x2x3x6xf32>, %cos: tensor<1x1x3x2xf32>, %sin: tensor<1x1x3x2xf32>) -> tensor<1x2x3x6xf32> {
  %y = tosa_lite.rotary_embedding %x, %cos, %sin : (tensor<1x2x3x6xf32>, tensor<1x1x3x2xf32>, tensor<1x1x3x2xf32>) -> tensor<1x2x3x6xf32>
  return %y : tensor<1x2x3x6xf32>
}

// CHECK-LABEL: @dynamic_quantize
// CHECK: tosa.reduce_min
// CHECK: tosa.reduce_max
// CHECK: tosa.cast {{.*}} -> tensor<8xui8>
// CHECK-NOT: tosa_lite
func.func @dynamic_quantize(%x: tensor<8xf32>) -> (tensor<8xui8>, tensor<f32>, tensor<ui8>) {
  %q, %scale, %zero = tosa_lite.dynamic_quantize %x : (tensor<8xf32>) -> (tensor<8xui8>, tensor<f32>, tensor<ui8>)
  return %q, %scale, %zero : tensor<8xui8>, tensor<f32>, tensor<ui8>
}
