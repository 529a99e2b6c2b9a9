"builtin.module"() ({
  "func.func"() <{function_type = (tensor<1x5x4x1xf32>) -> tensor<1x3x3x1xf32>, sym_name = "adaptive_avg"}> ({
  ^bb0(%arg27: tensor<1x5x4x1xf32>):
    %15 = "tosa_lite.adaptive_avg_pool2d"(%arg27) <{output_size = array<i64: 3, 3>}> : (tensor<1x5x4x1xf32>) -> tensor<1x3x3x1xf32>
    "func.return"(%15) : (tensor<1x3x3x1xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x5x4x1xi8>) -> tensor<1x2x3x1xi8>, sym_name = "adaptive_avg_i8"}> ({
  ^bb0(%arg26: tensor<1x5x4x1xi8>):
    %14 = "tosa_lite.adaptive_avg_pool2d"(%arg26) <{output_size = array<i64: 2, 3>}> : (tensor<1x5x4x1xi8>) -> tensor<1x2x3x1xi8>
    "func.return"(%14) : (tensor<1x2x3x1xi8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x5x4x1xf32>) -> tensor<1x3x3x1xf32>, sym_name = "adaptive_max"}> ({
  ^bb0(%arg25: tensor<1x5x4x1xf32>):
    %13 = "tosa_lite.adaptive_max_pool2d"(%arg25) <{output_size = array<i64: 3, 3>}> : (tensor<1x5x4x1xf32>) -> tensor<1x3x3x1xf32>
    "func.return"(%13) : (tensor<1x3x3x1xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32>, sym_name = "avg_defaults"}> ({
  ^bb0(%arg24: tensor<1x4x4x1xf32>):
    %12 = "tosa_lite.avg_pool"(%arg24) <{kernel = array<i64: 2, 2>}> : (tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32>
    "func.return"(%12) : (tensor<1x3x3x1xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x5x6x1xf32>) -> tensor<1x3x3x1xf32>, sym_name = "avg_padded"}> ({
  ^bb0(%arg23: tensor<1x5x6x1xf32>):
    %11 = "tosa_lite.avg_pool"(%arg23) <{ceil_mode = true, count_include_pad = true, dilation = array<i64: 1, 2>, kernel = array<i64: 3, 2>, pad = array<i64: 1, 1, 0, 1>, stride = array<i64: 2, 2>}> : (tensor<1x5x6x1xf32>) -> tensor<1x3x3x1xf32>
    "func.return"(%11) : (tensor<1x3x3x1xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x7x2xi8>) -> tensor<1x7x2xi8>, sym_name = "avg_1d_i8"}> ({
  ^bb0(%arg22: tensor<1x7x2xi8>):
    %10 = "tosa_lite.avg_pool"(%arg22) <{kernel = array<i64: 3>, pad = array<i64: 1, 1>}> : (tensor<1x7x2xi8>) -> tensor<1x7x2xi8>
    "func.return"(%10) : (tensor<1x7x2xi8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32>, sym_name = "max_defaults"}> ({
  ^bb0(%arg21: tensor<1x4x4x1xf32>):
    %9 = "tosa_lite.max_pool"(%arg21) <{kernel = array<i64: 2, 2>}> : (tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32>
    "func.return"(%9) : (tensor<1x3x3x1xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x5x6x2xf32>) -> (tensor<1x3x3x2xf32>, tensor<1x3x3x2xi32>), sym_name = "max_indices"}> ({
  ^bb0(%arg20: tensor<1x5x6x2xf32>):
    %8:2 = "tosa_lite.max_pool"(%arg20) <{ceil_mode = true, dilation = array<i64: 1, 2>, kernel = array<i64: 3, 2>, pad = array<i64: 1, 1, 0, 1>, stride = array<i64: 2, 2>}> : (tensor<1x5x6x2xf32>) -> (tensor<1x3x3x2xf32>, tensor<1x3x3x2xi32>)
    "func.return"(%8#0, %8#1) : (tensor<1x3x3x2xf32>, tensor<1x3x3x2xi32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x3x3x3x1xi16>) -> tensor<1x2x2x2x1xi16>, sym_name = "max_3d_i16"}> ({
  ^bb0(%arg19: tensor<1x3x3x3x1xi16>):
    %7 = "tosa_lite.max_pool"(%arg19) <{kernel = array<i64: 2, 2, 2>}> : (tensor<1x3x3x3x1xi16>) -> tensor<1x2x2x2x1xi16>
    "func.return"(%7) : (tensor<1x2x2x2x1xi16>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x5x6x1xf32>, tensor<3x5xf32>) -> tensor<3x2x2x1xf32>, sym_name = "roi_defaults"}> ({
  ^bb0(%arg17: tensor<1x5x6x1xf32>, %arg18: tensor<3x5xf32>):
    %6 = "tosa_lite.max_roi_pool"(%arg17, %arg18) <{pooled_shape = array<i64: 2, 2>}> : (tensor<1x5x6x1xf32>, tensor<3x5xf32>) -> tensor<3x2x2x1xf32>
    "func.return"(%6) : (tensor<3x2x2x1xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<1x5x6x1xi8>, tensor<3x5xf32>) -> tensor<3x3x2x1xi8>, sym_name = "roi_i8"}> ({
  ^bb0(%arg15: tensor<1x5x6x1xi8>, %arg16: tensor<3x5xf32>):
    %5 = "tosa_lite.max_roi_pool"(%arg15, %arg16) <{bin_edges = #tosa_lite.bin_edges<FLOAT32>, pooled_shape = array<i64: 3, 2>, spatial_scale = 5.000000e-01 : f32, zero_point = -5 : i32}> : (tensor<1x5x6x1xi8>, tensor<3x5xf32>) -> tensor<3x3x2x1xi8>
    "func.return"(%5) : (tensor<3x3x2x1xi8>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<4x5xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<4x5xf32>, sym_name = "scatter_defaults"}> ({
  ^bb0(%arg12: tensor<4x5xf32>, %arg13: tensor<2x5xi32>, %arg14: tensor<2x5xf32>):
    %4 = "tosa_lite.scatter_elements"(%arg12, %arg13, %arg14) : (tensor<4x5xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<4x5xf32>
    "func.return"(%4) : (tensor<4x5xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>, sym_name = "scatter_add"}> ({
  ^bb0(%arg9: tensor<2x4xf32>, %arg10: tensor<2x5xi32>, %arg11: tensor<2x5xf32>):
    %3 = "tosa_lite.scatter_elements"(%arg9, %arg10, %arg11) <{axis = 1 : i32, reduction = #tosa_lite.reduction<ADD>}> : (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>
    "func.return"(%3) : (tensor<2x4xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>, sym_name = "scatter_mul"}> ({
  ^bb0(%arg6: tensor<2x4xf32>, %arg7: tensor<2x5xi32>, %arg8: tensor<2x5xf32>):
    %2 = "tosa_lite.scatter_elements"(%arg6, %arg7, %arg8) <{axis = 1 : i32, reduction = #tosa_lite.reduction<MUL>}> : (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>
    "func.return"(%2) : (tensor<2x4xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>, sym_name = "scatter_max"}> ({
  ^bb0(%arg3: tensor<2x4xf32>, %arg4: tensor<2x5xi32>, %arg5: tensor<2x5xf32>):
    %1 = "tosa_lite.scatter_elements"(%arg3, %arg4, %arg5) <{axis = 1 : i32, reduction = #tosa_lite.reduction<MAX>}> : (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>
    "func.return"(%1) : (tensor<2x4xf32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>, sym_name = "scatter_min"}> ({
  ^bb0(%arg0: tensor<2x4xf32>, %arg1: tensor<2x5xi32>, %arg2: tensor<2x5xf32>):
    %0 = "tosa_lite.scatter_elements"(%arg0, %arg1, %arg2) <{axis = 1 : i32, reduction = #tosa_lite.reduction<MIN>}> : (tensor<2x4xf32>, tensor<2x5xi32>, tensor<2x5xf32>) -> tensor<2x4xf32>
    "func.return"(%0) : (tensor<2x4xf32>) -> ()
  }) : () -> ()
}) : () -> ()
