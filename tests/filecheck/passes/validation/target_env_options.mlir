// RUN: tosa-lite-opt %s --target=tosa --check | filecheck %s --check-prefix=STATED
// RUN: tosa-lite-opt %s --target="tosa profiles=pro_fp level=none" --check | filecheck %s --check-prefix=OVERRIDDEN
// RUN: not tosa-lite-opt %s --tosa-attach-target="profiles=pro_int" --canonicalize="pool-i16=i16" --tosa-validate 2>&1 | filecheck %s --check-prefix=ATTACHED

// With int16 the pool is done on the integers themselves.
// STATED: level = "8k", profiles = [pro_int], extensions = [int16]>
// STATED-NOT: f32
// STATED: tosa.max_pool2d %arg0 {{.*}} -> tensor<1x2x2x1xi16>

// int16 goes with the profile that it extends, and the attribute says what was made.
// OVERRIDDEN: level = none, profiles = [pro_fp], extensions = []>
// OVERRIDDEN: tosa.max_pool2d {{.*}} -> tensor<1x2x2x1xf32>

// ATTACHED: 'tosa.max_pool2d' op needs extension int16
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_int], extensions = [int16]>} {
  func.func @main(%x: tensor<1x4x4x1xi16>) -> tensor<1x2x2x1xi16> {
    %0 = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 2, 2>} : (tensor<1x4x4x1xi16>) -> tensor<1x2x2x1xi16>
    return %0 : tensor<1x2x2x1xi16>
  }
}
