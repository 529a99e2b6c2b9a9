module attributes {onnx.opsets = {ai.onnx = 21 : i64}, onnx.proto = "CApCBAoAEBU="} {
  func.func @main(%arg0: tensor<?x2xf32> {onnx.dim_params = "0:N", onnx.name = "x"}, %arg1: tensor<i1> {onnx.name = "flag"}, %arg2: tensor<i64> {onnx.name = "trips"}) -> (tensor<?x2xf32> {onnx.dim_params = "0:N", onnx.name = "y"}, tensor<?x?x2xf32> {onnx.dim_params = "1:N", onnx.name = "trace"}) attributes {onnx.proto = "EgRmbG93"} {
    %0 = onnx.Constant {onnx.initializer = "k", value = dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>} : tensor<2xf32>
    %1 = "onnx.If"(%arg1) ({
      %4 = "onnx.Add"(%arg0, %0) {onnx.outputs = ["o1"], onnx.proto = "OgA="} : (tensor<?x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
      onnx.Yield %4 : tensor<?x2xf32>
    }, {
      %4 = "onnx.Neg"(%arg0) {onnx.outputs = ["o2"], onnx.proto = "OgA="} : (tensor<?x2xf32>) -> tensor<?x2xf32>
      onnx.Yield %4 : tensor<?x2xf32>
    }) {onnx.graphs = [{attribute = "then_branch", inputs = [], onnx.proto = "EgF0", outputs = [{onnx.dim_params = "0:N", onnx.name = "o1"}]}, {attribute = "else_branch", inputs = [], onnx.proto = "EgFl", outputs = [{onnx.dim_params = "0:N", onnx.name = "o2"}]}], onnx.outputs = ["a"], onnx.proto = "Kg0KC3RoZW5fYnJhbmNoKg0KC2Vsc2VfYnJhbmNoOgA="} : (tensor<i1>) -> tensor<?x2xf32>
    %2 = "onnx.NoValue"() {value} : () -> none
    %3:2 = "onnx.Loop"(%arg2, %2, %1) ({
    ^bb0(%arg3: tensor<i64>, %arg4: tensor<i1>, %arg5: tensor<?x2xf32>):
      %4 = "onnx.Identity"(%arg4) {onnx.outputs = ["more"], onnx.proto = "OgA="} : (tensor<i1>) -> tensor<i1>
      %5 = "onnx.Mul"(%arg5, %0) {onnx.outputs = ["next"], onnx.proto = "OgA="} : (tensor<?x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
      %6 = "onnx.Sub"(%arg5, %arg0) {onnx.outputs = ["seen"], onnx.proto = "OgA="} : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
      onnx.Yield %4, %5, %6 : tensor<i1>, tensor<?x2xf32>, tensor<?x2xf32>
    }) {onnx.graphs = [{attribute = "body", inputs = [{onnx.name = "i"}, {onnx.name = "go"}, {onnx.dim_params = "0:N", onnx.name = "v"}], onnx.proto = "EgFi", outputs = [{onnx.name = "more"}, {onnx.dim_params = "0:N", onnx.name = "next"}, {onnx.dim_params = "0:N", onnx.name = "seen"}]}], onnx.outputs = ["y", "trace"], onnx.proto = "OgA="} : (tensor<i64>, none, tensor<?x2xf32>) -> (tensor<?x2xf32>, tensor<?x?x2xf32>)
    return %3#0, %3#1 : tensor<?x2xf32>, tensor<?x?x2xf32>
  }
}
