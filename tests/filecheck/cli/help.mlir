// RUN: tosa-lite-opt --help | filecheck %s --check-prefixes=CHECK,SHORT
// RUN: tosa-lite-opt --help-hidden | filecheck %s --check-prefixes=CHECK,HIDDEN

// CHECK: --help-hidden
// CHECK: --canonicalize
// HIDDEN: --symbol-dce
// SHORT-NOT: --symbol-dce
// CHECK: --mlir-timing
// HIDDEN: --mlir-elide-elementsattrs-if-larger N
// SHORT-NOT: --mlir-elide
