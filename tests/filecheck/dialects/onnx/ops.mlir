// RUN: tosa-lite-opt %s --split-input-file | tosa-lite-opt --split-input-file --mlir-print-op-generic | tosa-lite-opt --split-input-file | filecheck %s

// CHECK-LABEL: @main_graph
// CHECK-NEXT: onnx.Constant dense<2.000000e+00> : tensor<1x1x1x1xf32>
// CHECK-NEXT: onnx.Constant {value_ints = [1, -1]} : tensor<2xi64>
// CHECK-NEXT: "onnx.NoValue"() {value} : () -> none
// CHECK-NEXT: "onnx.Conv"(%arg0, %0, %2) {group = 1 : si64, onnx_node_name = "conv"}
// CHECK-NEXT: "onnx.MaxPoolSingleOut"(%3) <{kernel_shape = [2, 2]}> : (tensor<*xf32>) -> tensor<*xf32>
// CHECK-NEXT: "onnx.Cast"(%4) {to = f16}
// CHECK-NEXT: onnx.Return %5 : tensor<*xf16>
// CHECK: "onnx.EntryPoint"() {func = @main_graph}
func.func @main_graph(%x: tensor<1x1x4x4xf32>) -> tensor<*xf16> {
  %w = onnx.Constant dense<2.0> : tensor<1x1x1x1xf32>
  %shape = onnx.Constant {value_ints = [1, -1]} : tensor<2xi64>
  %none = "onnx.NoValue"() {value} : () -> none
  %c = "onnx.Conv"(%x, %w, %none) {group = 1 : si64, onnx_node_name = "conv"} : (tensor<1x1x4x4xf32>, tensor<1x1x1x1xf32>, none) -> tensor<*xf32>
  %p = "onnx.MaxPoolSingleOut"(%c) <{kernel_shape = [2, 2]}> : (tensor<*xf32>) -> tensor<*xf32>
  %y = "onnx.Cast"(%p) {to = f16} : (tensor<*xf32>) -> tensor<*xf16>
  onnx.Return %y : tensor<*xf16>
}
"onnx.EntryPoint"() {func = @main_graph} : () -> ()

// -----

// CHECK-LABEL: @subgraphs_and_types
// CHECK-SAME: !onnx.Seq<tensor<?x!onnx.String>>
// CHECK-SAME: !onnx.Opt<tensor<2xui8>>
// CHECK-NEXT: "onnx.If"(%arg0) ({
// CHECK-NEXT: "onnx.Custom"(%arg1) {domain_name = "my.domain", function_name = "Odd Op"}
// CHECK-NEXT: onnx.Yield %{{.*}} : !onnx.Unknown
// CHECK: "onnx.NotInventedYet"(%arg2)
func.func @subgraphs_and_types(%c: tensor<i1>, %s: !onnx.Seq<tensor<?x!onnx.String>>, %o: !onnx.Opt<tensor<2xui8>>) -> !onnx.Unknown {
  %y = "onnx.If"(%c) ({
    %a = "onnx.Custom"(%s) {function_name = "Odd Op", domain_name = "my.domain"} : (!onnx.Seq<tensor<?x!onnx.String>>) -> !onnx.Unknown
    onnx.Yield %a : !onnx.Unknown
  }, {
    %b = "onnx.NotInventedYet"(%o) : (!onnx.Opt<tensor<2xui8>>) -> !onnx.Unknown
    onnx.Yield %b : !onnx.Unknown
  }) : (tensor<i1>) -> !onnx.Unknown
  return %y : !onnx.Unknown
}
