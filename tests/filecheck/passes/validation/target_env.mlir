// RUN: tosa-lite-opt %s --split-input-file --tosa-validate --verify-diagnostics

// The module's extensions count.
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_fp], extensions = [bf16]>} {
  func.func @main(%x: tensor<3xbf16>) -> tensor<3xbf16> {
    %0 = tosa.tanh %x : (tensor<3xbf16>) -> tensor<3xbf16>
    return %0 : tensor<3xbf16>
  }
}

// -----

// So do its profiles, and those of the nearest module that states any.
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_int], extensions = []>} {
  module {
    // expected-error@+1 {{argument #0 is tensor<3xf32>, which needs profile pro_fp}}
    func.func @main(%x: tensor<3xf32>) {
      // expected-error@+1 {{'tosa.tanh' op needs profile pro_fp}}
      %0 = tosa.tanh %x : (tensor<3xf32>) -> tensor<3xf32>
      return
    }
  }
  module attributes {tosa.target_env = #tosa.target_env<level = "8k", profiles = [pro_fp], extensions = []>} {
    func.func @main(%x: tensor<3xf32>) {
      %0 = tosa.tanh %x : (tensor<3xf32>) -> tensor<3xf32>
      return
    }
  }
}

// -----

// And its version and level. No profile is both, as LLVM's pass writes none by default.
#env = #tosa.target_env<specification_version = "1.1.draft",
                        level = none,  // for rank 7
                        profiles = [], extensions = []>
module attributes {tosa.target_env = #env} {
  func.func @main(%x: tensor<?x1x1x1x1x1x1xf32>) {
    %0 = tosa.tanh %x : (tensor<?x1x1x1x1x1x1xf32>) -> tensor<?x1x1x1x1x1x1xf32>
    return
  }
}

// -----

// expected-error@+1 {{has a bad tosa.target_env: unknown TOSA extension 'bf17'}}
module attributes {tosa.target_env = #tosa.target_env<profiles = [pro_fp], extensions = [bf17]>} {}

// -----

// expected-error@+1 {{has a bad tosa.target_env: the TOSA extension bf16 needs profile pro_fp}}
module attributes {tosa.target_env = #tosa.target_env<profiles = [pro_int], extensions = [bf16]>} {}

// -----

// expected-error@+1 {{has a tosa.target_env that is not of the form #tosa.target_env<}}
module attributes {tosa.target_env = "pro_int"} {}
