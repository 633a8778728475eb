assay_add_library(
  optimized_kernels
  FOLDERS cpu microkernels microkernels/f32 microkernels/q8 program operators operators/movement
          operators/f32 operators/q8 operators/plain rewrites plan
  LINK assay_reference_kernels)

# The flag, unlike the imported target, also finds the library for a static link.
target_compile_options(assay_optimized_kernels PRIVATE ${OpenMP_CXX_FLAGS})
target_link_options(assay_optimized_kernels INTERFACE ${OpenMP_CXX_FLAGS})

# Highway compiles each of these once for each instruction set, by including it again.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS microkernels/*.cc)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Without contraction, an element rounds alike in a loop's body and in its remainder.
set_property(SOURCE ${kernels} PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Current>>:-O2>
                                                        -ffp-contract=off)
# GCC would put off each chain of sums until its use, and spill what the chain reads.
set_property(SOURCE ${kernels} APPEND PROPERTY COMPILE_OPTIONS
                                               $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
# ASan sees each address that these loops use. UBSan's checks of the same pointers would double the
# time that they take to compile.
set_property(SOURCE ${kernels} APPEND PROPERTY COMPILE_OPTIONS
             $<$<CONFIG:Sanitize>:-fno-sanitize=alignment,null,object-size,pointer-overflow>)
if(ASSAY_LIBFUZZER)
  # With more than ASan's calls in these unrolled loops, Clang takes over seven minutes on them.
  set_property(SOURCE ${kernels} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link,undefined
                                                 -fsanitize-address-outline-instrumentation)
endif()

if(ASSAY_DISPATCHES_AT_RUN_TIME)
  target_link_libraries(assay_optimized_kernels PRIVATE hwy::hwy)
  if(ASSAY_ONE_ISA)
    set(highway_targets HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=HWY_AVX2)
  else()
    set(highway_targets "HWY_DISABLED_TARGETS=~(HWY_AVX2|HWY_AVX3|HWY_EMU128|HWY_SCALAR)")
  endif()
else()
  target_include_directories(assay_optimized_kernels SYSTEM PRIVATE ${HWY_INCLUDE_DIR})
  set(highway_targets HWY_COMPILE_ONLY_STATIC
                      "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
  # GCC's early scheduling hoists loads until the GEMM tile spills.
  set_property(SOURCE ${kernels} APPEND PROPERTY COMPILE_OPTIONS
                                                 $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
endif()
target_compile_definitions(assay_optimized_kernels PRIVATE ${highway_targets})

# The 8-bit layers have a file for each instruction set, compiled with that set's flags.
function(add_layer_kernels name)
  target_sources(assay_optimized_kernels PRIVATE microkernels/q8/isa/${name}.cc)
  # GCC would put sums off past a branch, and keep what they read in registers until then.
  set_property(SOURCE microkernels/q8/isa/${name}.cc APPEND PROPERTY COMPILE_OPTIONS ${ARGN}
               $<$<CXX_COMPILER_ID:GNU>:--param=sink-frequency-threshold=0>)
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_layer_kernels(neon)
  add_layer_kernels(neon_dot -march=armv8.2-a+dotprod)
  add_layer_kernels(neon_i8mm -march=armv8.2-a+i8mm)
elseif(NOT ASSAY_DISPATCHES_AT_RUN_TIME)
  add_layer_kernels(portable)
elseif(ASSAY_ONE_ISA)
  add_layer_kernels(avx2 -mavx2)
  target_compile_definitions(assay_optimized_kernels PRIVATE ASSAY_ONE_ISA)
else()
  add_layer_kernels(portable)
  add_layer_kernels(avx2 -mavx2)
  add_layer_kernels(avx_vnni -mavx2)
  # GCC 12 warns of the undefined vectors in its own intrinsics.
  add_layer_kernels(avx512_vnni -mavx512f -mavx512bw -mavx512vl -mavx512vnni -Wno-uninitialized
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()

if(ASSAY_BUILD_TESTS AND CMAKE_CROSSCOMPILING)
  foreach(cpu IN LISTS ASSAY_QEMU_DOT_CPUS)
    add_test(NAME unit/optimized_kernels/${cpu}
             COMMAND qemu-aarch64 -cpu ${cpu} $<TARGET_FILE:optimized_kernels_tests>
                     --gtest_filter=Microkernel.Quantized*neon_[di]*:QuantizedLayers.*Convolution*)
    set_tests_properties(unit/optimized_kernels/${cpu} PROPERTIES LABELS "unit;neon")
  endforeach()
endif()

# What scripts/neon-proxies counts the instructions of.
add_executable(assay_layer EXCLUDE_FROM_ALL benchmarks/neon/assay_layer.cc)
assay_configure(assay_layer)
target_link_libraries(assay_layer PRIVATE assay_optimized_kernels)

if(ASSAY_BUILD_TESTS AND TARGET benchmark::benchmark)
  add_executable(kernel_benchmarks benchmarks/kernel_benchmarks.cc)
  assay_configure(kernel_benchmarks)
  target_link_libraries(kernel_benchmarks PRIVATE assay_optimized_kernels benchmark::benchmark)
endif()
