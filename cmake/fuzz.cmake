# Registers a seeded batch of random graphs for the optimized runtime, natively and for NEON.
# It follows conformance.cmake, which says how to run the NEON worker.

set(fuzz $<TARGET_FILE:assay> fuzz --seed 1 -o ${PROJECT_BINARY_DIR}/fuzz-failures)

add_test(NAME fuzz/optimized COMMAND ${fuzz} --count 1000 --backend optimized)
set_tests_properties(fuzz/optimized PROPERTIES LABELS "fuzz;${ASSAY_ISA_LABEL}")

if(ASSAY_NEON_WORKER AND NOT ASSAY_ISA_LABEL STREQUAL neon)
  add_test(NAME fuzz/neon COMMAND sh -c ${skip_without_worker} ${ASSAY_NEON_WORKER} ${fuzz} --first
                                  1000 --count 300 --worker "neon=${qemu} '${ASSAY_NEON_WORKER}'")
  set_tests_properties(fuzz/neon PROPERTIES LABELS "fuzz;neon" SKIP_RETURN_CODE 77)
endif()
