// RUN: tosa-lite-opt -pass-pipeline='builtin.module(func.func(canonicalize{max-bins=8},cse))' %s | filecheck %s
// RUN: tosa-lite-opt --canonicalize %s --cse --print-op-stats --mlir-timing --mlir-print-ir-after-all -o %t 2>&1 | filecheck %s --check-prefix=REPORTS
// RUN: tosa-lite-opt %s --canonicalize --remarks 2>&1 >/dev/null | filecheck %s --check-prefix=REMARKS
// RUN: tosa-lite-opt %s --emit=dot | filecheck %s --check-prefix=DOT

// CHECK: %2 = tosa.mul %arg0, %0, %1
// CHECK-NEXT: return %2, %2

// REPORTS: IR Dump After CanonicalizePass (canonicalize)
// REPORTS: return %2, %3
// REPORTS: IR Dump After CsePass (cse)
// REPORTS: return %2, %2
// REPORTS: Operations encountered:
// REPORTS: tosa.mul , 1
// REPORTS: Execution time report
// REPORTS: Parser
// REPORTS-NEXT: canonicalize

// REMARKS: flags.mlir:27:8: remark: 'tosa.mul' op was left: x * 0 is not 0

// DOT: digraph
// DOT: label="func.func say \"hi\"\\";
// DOT: n1 -> n4 [label="tensor<2xf32>"];
func.func @"say \"hi\"\\"(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %a = tosa.mul %x, %z, %s : (tensor<2xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<2xf32>
  %b = tosa.mul %x, %z, %s : (tensor<2xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<2xf32>
  return %a, %b : tensor<2xf32>, tensor<2xf32>
}
