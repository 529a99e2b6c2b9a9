// RUN: tosa-lite-opt %s | tosa-lite-opt | filecheck %s

#target = #vendor.target<"npu", [1, 2]>
!activations = tensor<2x!quant.uniform<u8<0:250>:f32, 0.5:3>>

// CHECK: module @"a model" attributes {vendor.note = "caf\C3\A9 \22x\22\0A", vendor.target = #vendor.wrap<#vendor.target<"npu", [1, 2]>>} {
module @"a model" attributes {vendor.target = #vendor.wrap<#target>, vendor.note = "café \"x\"\n"} {
  // CHECK: func.func private @declared(tensor<*xf32> {vendor.a = [1, 2.500000e+00, 3 : i8]}) -> (!vendor.handle {vendor.b})
  func.func private @declared(tensor<*xf32> {vendor.a = [1, 2.5, 3 : i8]}) -> (!vendor.handle {vendor.b})

  // CHECK-LABEL: @types
  // CHECK-SAME: tensor<2x!quant.uniform<u8<0:250>:f32, 5.000000e-01:3>>
  // CHECK-SAME: tensor<?x2x!quant.uniform<i8:f32:1, {1.000000e-01,2.000000e+00:-1}>>
  // CHECK-SAME: tensor<4x!tosa.mxint8>
  func.func @types(%a: !activations, %b: tensor<? x 2 x !quant.uniform<i8:f32:1, {0.1, 2.0:-1}>>, %c: tensor<4x!tosa.mxint8>) {
    return
  }

  // CHECK-LABEL: @constants
  func.func @constants() {
    // CHECK-NEXT: dense<[0xFF800000, 0x7FC00001, 0x4B800000, 0x7F800000]>
    %0 = "tosa.const"() <{values = dense<[0xFF800000, 0x7FC00001, 16777216.0, 1.0e99]> : tensor<4xf32>}> : () -> tensor<4xf32>
    // CHECK-NEXT: dense<[0.000000e+00, -0.000000e+00]>
    %1 = "tosa.const"() <{values = dense<[0.0, -0.0]> : tensor<2xf16>}> : () -> tensor<2xf16>
    // CHECK-NEXT: dense<[0.333333343, 9.99999974E-6, 1.000000e-01]>
    %2 = "tosa.const"() <{values = dense<[0.33333333333, 1.0e-5, 0.1]> : tensor<3xf32>}> : () -> tensor<3xf32>
    // CHECK-NEXT: dense<[1, -1]> : tensor<2xi48>
    %3 = "tosa.const"() <{values = dense<"0x010000000000FFFFFFFFFFFF"> : tensor<2xi48>}> : () -> tensor<2xi48>
    // CHECK-NEXT: dense<[-1, 7]> : tensor<2xi4>
    %4 = "tosa.const"() <{values = dense<"0x0F07"> : tensor<2xi4>}> : () -> tensor<2xi4>
    // CHECK-NEXT: dense<[true, false, true]>
    %5 = "tosa.const"() <{values = dense<"0x010001"> : tensor<3xi1>}> : () -> tensor<3xi1>
    // CHECK-NEXT: dense<[true, false, true, false, false, false, false, false, true]>
    %6 = "tosa.const"() <{values = dense<"0x0501"> : tensor<9xi1>}> : () -> tensor<9xi1>
    // CHECK-NEXT: dense<-1> : tensor<1000000x1000000xi8>
    %7 = "tosa.const"() <{values = dense<255> : tensor<1000000x1000000xi8>}> : () -> tensor<1000000x1000000xi8>
    // CHECK-NEXT: dense<[1.500000e+00, 0x7F80]> : tensor<2xbf16>
    %8 = "tosa.const"() <{values = dense<[1.5,  // a comment with > and "
                                          0x7F80]> : tensor<2xbf16>}> : () -> tensor<2xbf16>
    // CHECK-NEXT: dense_resource<"a key"> : tensor<2xi8>
    %9 = "tosa.const"() <{values = dense_resource<"a key"> : tensor<2xi8>}> : () -> tensor<2xi8>
    // CHECK-NEXT: dense_resource<__elided__> : tensor<9xf32>
    %10 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<9xf32>}> : () -> tensor<9xf32>
    // CHECK-NEXT: tosa.maximum %0, %0 {vendor.id = 7 : i32} :
    %11 = tosa.maximum %0,
        %0 {nan_mode = PROPAGATE, vendor.id = 7 : i32} // the default goes
        : (tensor<4xf32>,tensor<4xf32>)
        -> tensor<4xf32>
    return
  }
}

// CHECK: builtin: {
// CHECK-NEXT: "a key": "0x010000000102"
// CHECK-NEXT: }
{-#
  dialect_resources: { builtin: { "a key": "0x010000000102", unused: "0x0100000003" } }
#-}
