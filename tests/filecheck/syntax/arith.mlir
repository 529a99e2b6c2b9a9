// RUN: tosa-lite-opt %s | tosa-lite-opt --mlir-print-op-generic | tosa-lite-opt | filecheck %s --match-full-lines

// CHECK-LABEL: func.func @casts({{.*}}
func.func @casts(%k: tensor<4xi32>, %x: tensor<?xf32>, %v: vector<4xi8>, %n: i32) {
  // CHECK-NEXT: %0 = arith.extsi %arg0 : tensor<4xi32> to tensor<4xi64>
  %0 = arith.extsi %k : tensor<4xi32> to tensor<4xi64>
  // CHECK-NEXT: %1 = arith.extui %arg2 nneg : vector<4xi8> to vector<4xi16>
  %1 = arith.extui %v nneg : vector<4xi8> to vector<4xi16>
  // CHECK-NEXT: %2 = arith.trunci %arg0 overflow<nsw, nuw> : tensor<4xi32> to tensor<4xi1>
  %2 = arith.trunci %k overflow<nuw,nsw> : tensor<4xi32> to tensor<4xi1>
  // CHECK-NEXT: %3 = arith.truncf %arg1 toward_zero fastmath<nnan,ninf> {note} : tensor<?xf32> to tensor<?xbf16>
  %3 = arith.truncf %x toward_zero fastmath<ninf, nnan> {note} : tensor<?xf32> to tensor<?xbf16>
  // CHECK-NEXT: %4 = arith.extf %arg1 : tensor<?xf32> to tensor<?xf64>
  %4 = arith.extf %x : tensor<?xf32> to tensor<?xf64>
  // CHECK-NEXT: %5 = arith.sitofp %arg0 : tensor<4xi32> to tensor<4xf16>
  %5 = arith.sitofp %k : tensor<4xi32> to tensor<4xf16>
  // CHECK-NEXT: %6 = arith.uitofp %2 : tensor<4xi1> to tensor<4xf32>
  %6 = arith.uitofp %2 : tensor<4xi1> to tensor<4xf32>
  // CHECK-NEXT: %7 = arith.fptosi %arg1 : tensor<?xf32> to tensor<?xi64>
  %7 = arith.fptosi %x : tensor<?xf32> to tensor<?xi64>
  // CHECK-NEXT: %8 = arith.fptoui %arg1 : tensor<?xf32> to tensor<?xi8>
  %8 = arith.fptoui %x : tensor<?xf32> to tensor<?xi8>
  // CHECK-NEXT: %9 = arith.index_castui %arg0 : tensor<4xi32> to tensor<4xindex>
  %9 = arith.index_castui %k : tensor<4xi32> to tensor<4xindex>
  // CHECK-NEXT: %10 = arith.index_cast %9 : tensor<4xindex> to tensor<4xi64>
  %10 = arith.index_cast %9 : tensor<4xindex> to tensor<4xi64>
  // CHECK-NEXT: %11 = arith.bitcast %arg0 : tensor<4xi32> to tensor<4xf32>
  %11 = arith.bitcast %k : tensor<4xi32> to tensor<4xf32>
  // CHECK-NEXT: %12 = arith.trunci %arg3 : i32 to i8
  %12 = "arith.trunci"(%n) <{overflowFlags = #arith.overflow<none>}> : (i32) -> i8
  return
}

// CHECK-LABEL: func.func @elementwise({{.*}}
func.func @elementwise(%k: tensor<4xi32>, %x: tensor<*xf32>, %c: i1) -> tensor<4xi1> {
  // CHECK-NEXT: %0 = arith.cmpi slt, %arg0, %arg0 : tensor<4xi32>
  %0 = arith.cmpi "slt", %k, %k : tensor<4xi32>
  // CHECK-NEXT: %1 = arith.select %0, %arg0, %arg0 : tensor<4xi1>, tensor<4xi32>
  %1 = arith.select %0, %k, %k : tensor<4xi1>, tensor<4xi32>
  // CHECK-NEXT: %2 = arith.select %arg2, %arg0, %1 : tensor<4xi32>
  %2 = arith.select %c, %k, %1 : tensor<4xi32>
  // CHECK-NEXT: %3 = arith.divsi %1, %2 exact : tensor<4xi32>
  %3 = arith.divsi %1, %2 exact : tensor<4xi32>
  // CHECK-NEXT: %4 = arith.remf %arg1, %arg1 : tensor<*xf32>
  %4 = arith.remf %x, %x fastmath<none> : tensor<*xf32>
  // CHECK-NEXT: %5 = arith.negf %4 fastmath<fast> : tensor<*xf32>
  %5 = arith.negf %4 fastmath<fast> : tensor<*xf32>
  // CHECK-NEXT: %6 = arith.cmpf uno, %4, %5 : tensor<*xf32>
  %6 = "arith.cmpf"(%4, %5) {predicate = 14} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xi1>
  return %0 : tensor<4xi1>
}
