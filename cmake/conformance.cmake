# Registers one test for each zip of testdata/ and each backend.

set(ASSAY_NEON_WORKER
    ""
    CACHE FILEPATH "A static aarch64 assay-worker to test under qemu")

# Adds conformance/SUITE/BACKEND, which runs the command that follows.
function(assay_add_suite_test suite backend labels)
  add_test(NAME conformance/${suite}/${backend} COMMAND ${ARGN})
  set_tests_properties(conformance/${suite}/${backend}
                       PROPERTIES LABELS "conformance;${labels}" SKIP_RETURN_CODE 77)
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/qemu.cmake)
list(JOIN ASSAY_QEMU " " qemu)

# Another build makes the NEON worker, so its presence is checked when the test runs.
set(skip_without_worker
    [[test -x "$0" && exec "$@" || echo "Skipped: no $0. Build the aarch64 preset." && exit 77]])

file(GLOB zips CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/testdata/*.zip)
foreach(zip IN LISTS zips)
  cmake_path(GET zip STEM suite)
  set(run $<TARGET_FILE:assay> run ${zip} --jobs 1)
  assay_add_suite_test(${suite} reference "" ${run} --backend reference)
  assay_add_suite_test(${suite} optimized "${ASSAY_ISA_LABEL}" ${run} --backend optimized)
  if(ASSAY_NEON_WORKER AND NOT ASSAY_ISA_LABEL STREQUAL neon)
    assay_add_suite_test(${suite} neon neon sh -c ${skip_without_worker} ${ASSAY_NEON_WORKER} ${run}
                         --worker "neon=${qemu} '${ASSAY_NEON_WORKER}'")
  endif()
endforeach()
