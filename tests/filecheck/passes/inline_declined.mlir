// RUN: tosa-lite-opt %s --inline --remarks --verify-diagnostics | filecheck %s

// CHECK: func.func private @outside()
// CHECK: func.func private @ping
// CHECK: func.func private @pong
// CHECK: func.func private @branching
// CHECK-NOT: func.func private
// CHECK: func.func @main
// CHECK-NEXT: call @outside
// CHECK-NEXT: call @ping
// CHECK-NEXT: call @branching
func.func private @outside()
func.func private @ping() {
  // expected-remark@+1 {{its callee is recursive}}
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  // expected-remark@+1 {{its callee is recursive}}
  call @ping() : () -> ()
  return
}
func.func private @branching() {
  cf.br ^end
^end:
  return
}
func.func private @wrapper() {
  // expected-remark@+1 {{its callee has no body}}
  call @outside() : () -> ()
  return
}
func.func @main() {
  call @wrapper() : () -> ()
  // expected-remark@+1 {{its callee is recursive}}
  call @ping() : () -> ()
  // expected-remark@+1 {{its callee has several blocks}}
  call @branching() : () -> ()
  return
}
