// RUN: tosa-lite-opt %s --split-input-file --verify-diagnostics

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'arith.extsi' op takes signless integers to wider ones, not tensor<4xi32> to tensor<4xi8>}}
  %0 = arith.extsi %k : tensor<4xi32> to tensor<4xi8>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'arith.sitofp' op must keep the shape of tensor<4xi32>, but gives tensor<5xf32>}}
  %0 = arith.sitofp %k : tensor<4xi32> to tensor<5xf32>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'arith.addf' op takes floats, not tensor<4xi32>}}
  %0 = arith.addf %k, %k : tensor<4xi32>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'arith.cmpi' op must give tensor<4xi1>, not i1}}
  %0 = "arith.cmpi"(%k, %k) <{predicate = 0}> : (tensor<4xi32>, tensor<4xi32>) -> i1
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'arith.cmpi' op attribute 'predicate' cannot be 10}}
  %0 = "arith.cmpi"(%k, %k) <{predicate = 10}> : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{expected one of eq, ne, slt}}
  %0 = arith.cmpi olt, %k, %k : tensor<4xi32>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'arith.select' op cannot choose among tensor<4xi32> by tensor<4xi32>}}
  %0 = arith.select %k, %k, %k : tensor<4xi32>, tensor<4xi32>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'tensor.cast' op must keep the element type}}
  %0 = tensor.cast %k : tensor<4xi32> to tensor<4xf32>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'tensor.reshape' op has 4 sizes for a result of rank 1}}
  %0 = tensor.reshape %k(%k) : (tensor<4xi32>, tensor<4xi32>) -> tensor<?xi32>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'scf.if' op has a branch that yields other types}}
  %0 = scf.if %c -> i1 { scf.yield %c : i1 } else { scf.yield %k : tensor<4xi32> }
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'tosa.apply_scale' op takes and gives integers, not f32}}
  %0 = tosa.apply_scale %c, %c, %c {rounding_mode = SINGLE_ROUND} : (i1, i1, i1) -> f32
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{the index [1, 2] is outside the shape [2, 2]}}
  %0 = arith.constant sparse<[[1, 2]], [5]> : tensor<2x2xi32>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{the elements are not nested and counted as tensor<1xi32> requires}}
  %0 = arith.constant sparse<[[1]], [5, 6]> : tensor<2xi32>
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{use of '%late', which is not defined before this point}}
  %0 = arith.andi %late, %c : i1
  %late = arith.ori %c, %c : i1
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{use of '%inner', which is not defined before this point}}
  %0 = arith.andi %inner, %c : i1
  cf.br ^next
^next:
  scf.if %c { %inner = arith.ori %c, %c : i1 }
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{'%late' is used as i8, but is i1}}
  %0 = arith.andi %late, %late : i8
  cf.br ^next
^next:
  %late = arith.ori %c, %c : i1
  return
}

// -----

func.func @f(%c: i1, %k: tensor<4xi32>) {
  // expected-error@+1 {{operand #0 does not dominate this use}}
  %0 = arith.andi %late, %c : i1
  cf.br ^next
^next:
  %late = arith.ori %c, %c : i1
  return
}

// -----

func.func @f(%n: i32, %s: !tosa.shape<1>) {
  // expected-error@+1 {{'tosa.apply_scale' op operand 'shift' cannot be a !tosa.shape<1>}}
  %0 = tosa.apply_scale %n, %n, %s {rounding_mode = SINGLE_ROUND} : (i32, i32, !tosa.shape<1>) -> i32
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{before closing string literal}}
  cf.assert %c, "a message that is long enough to stall a pattern that backtracks, and is never closed
  return
}
