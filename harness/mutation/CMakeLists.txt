# A program for tests alone: no fault is linked into anything that ships.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(assay-mutation ${sources})
assay_configure(assay-mutation)
target_link_libraries(assay-mutation PRIVATE assay_harness)
# Its time goes to the reference, so optimizing the faults would only slow the build.
target_compile_options(assay-mutation PRIVATE -O0 -ffp-contract=off)

add_test(NAME mutation COMMAND assay-mutation ${PROJECT_SOURCE_DIR}/testdata)
set_tests_properties(mutation PROPERTIES LABELS mutation)
