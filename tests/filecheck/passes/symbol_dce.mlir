// RUN: tosa-lite-opt %s --symbol-dce --allow-unregistered-dialect | filecheck %s

// CHECK: module attributes
// CHECK-NEXT: func.func private @by_the_module
// CHECK-NEXT: func.func private @called()
// CHECK: func.func private @called_in_turn
// CHECK-NEXT: func.func private @in_an_attribute
// CHECK-NEXT: func.func private @in_unknown_text
// CHECK-NEXT: module @inner
// CHECK-NEXT: func.func nested @from_outside
// CHECK: func.func @main
module attributes {my.start = @by_the_module} {
  func.func private @by_the_module()
  func.func private @dead_declaration()
  func.func private @dead_caller() {
    call @dead_callee() : () -> ()
    return
  }
  func.func private @dead_callee() {
    call @dead_caller() : () -> ()
    return
  }
  func.func private @called() {
    call @called_in_turn() : () -> ()
    return
  }
  func.func private @called_in_turn()
  func.func private @in_an_attribute()
  func.func private @in_unknown_text()
  module @inner {
    func.func private @dead_inside()
    func.func nested @from_outside()
  }
  func.func @main() {
    call @called() : () -> ()
    "my.op"() {a = [{f = @in_an_attribute}], b = #my.ref<@in_unknown_text>, c = @inner::@from_outside} : () -> ()
    return
  }
}
