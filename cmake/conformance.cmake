# Registers one test for each zip of testdata/ and each backend, and one for each further
# instruction set.

set(ASSAY_NEON_WORKER
    ""
    CACHE FILEPATH "A static aarch64 assay-worker to test under qemu")

assay_add_conformance_tests(reference BACKEND reference)
assay_add_conformance_tests(optimized BACKEND optimized LABELS ${ASSAY_ISA_LABEL})

# Adds the test NAME/ISA of `assay ARGN` for each instruction set that the optimized backend would
# not choose on some processor. AVX-512 is chosen wherever it runs.
function(assay_add_isa_tests name label)
  if(NOT ASSAY_DISPATCHES_AT_RUN_TIME OR ASSAY_ONE_ISA)
    return()
  endif()
  foreach(isa avx2 portable)
    add_test(NAME ${name}/${isa} COMMAND assay ${ARGN} --backend optimized --isa ${isa})
    set_tests_properties(${name}/${isa} PROPERTIES LABELS ${label} SKIP_REGULAR_EXPRESSION
                                                   "this build lacks ${isa}")
  endforeach()
endfunction()

assay_add_isa_tests(conformance/all conformance run ${PROJECT_SOURCE_DIR}/testdata --jobs 1)

# The suites whose layers run on a set's dot products.
set(dot_product_zips conv depthwise matmul network other_conv)
list(TRANSFORM dot_product_zips REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/testdata/tflite_\\1.zip")
if(ASSAY_DISPATCHES_AT_RUN_TIME AND NOT ASSAY_ONE_ISA)
  foreach(isa avx_vnni avx512_vnni)
    add_test(NAME conformance/layers/${isa} COMMAND assay run ${dot_product_zips} --jobs 1 --backend
                                                    optimized --isa ${isa})
    set_tests_properties(conformance/layers/${isa} PROPERTIES LABELS conformance
                         SKIP_REGULAR_EXPRESSION "this build lacks ${isa}")
  endforeach()
endif()

if(NOT ASSAY_NEON_WORKER OR ASSAY_ISA_LABEL STREQUAL neon)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/qemu.cmake)

# Adds a test of `assay ARGN` on the NEON worker. Another build makes that, so its presence is
# checked when the test runs.
function(assay_add_neon_test name label)
  set(skip [[test -x "$0" && exec "$@" || echo "Skipped: no $0. Build the aarch64 preset." && exit 77]])
  list(JOIN ASSAY_QEMU " " qemu)
  add_test(NAME ${name} COMMAND sh -c ${skip} ${ASSAY_NEON_WORKER} $<TARGET_FILE:assay> ${ARGN}
                                --worker "neon=${qemu} '${ASSAY_NEON_WORKER}'")
  set_tests_properties(${name} PROPERTIES LABELS "${label};neon" SKIP_RETURN_CODE 77)
endfunction()

assay_find_suites(zips ${PROJECT_SOURCE_DIR}/testdata)
foreach(zip IN LISTS zips)
  cmake_path(GET zip STEM suite)
  assay_add_neon_test(conformance/${suite}/neon conformance run ${zip} --jobs 1)
endforeach()
block()
  foreach(cpu IN LISTS ASSAY_QEMU_DOT_CPUS)
    set(ASSAY_QEMU qemu-aarch64 -cpu ${cpu})
    assay_add_neon_test(conformance/layers/${cpu} conformance run ${dot_product_zips} --jobs 1)
  endforeach()
endblock()
