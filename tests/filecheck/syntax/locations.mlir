// RUN: tosa-lite-opt %s --canonicalize --mlir-print-debuginfo | tosa-lite-opt --mlir-print-debuginfo | filecheck %s

// CHECK: @main(%arg0: tensor<4xf32> loc("model.py":1:2))
func.func @main(%x: tensor<4xf32> loc(#argument)) -> tensor<4xf32> {
  %0 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 9.0 : f32} : (tensor<4xf32>) -> tensor<4xf32> loc("first")
  // A new op has the location of the one that it replaces.
  // CHECK-NEXT: tosa.clamp %arg0 {{.*}} loc(fused<"both">["model.py":1:2, "model.py":3:4 to :9])
  %1 = tosa.clamp %0 {min_val = 1.0 : f32, max_val = 6.0 : f32} : (tensor<4xf32>) -> tensor<4xf32> loc(#fused)
  // CHECK-NEXT: tosa.exp {{.*}} loc("{{.*}}locations.mlir":10:8)
  %2 = tosa.exp %1 : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: return {{.*}} loc(callsite("f" at "model.py":1:2))
  return %2 : tensor<4xf32> loc(callsite("f" at #argument))
}
#argument = loc("model.py":1:2)
#fused = loc(fused<"both">[#argument, "model.py":3:4 to :9])
