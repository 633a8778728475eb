# A vendor's project, with Assay's example plug-in in the place of their own.
cmake_minimum_required(VERSION 3.25)
project(vendor C CXX)

if(ASSAY_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(assay GIT_REPOSITORY ${ASSAY_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(assay)
  set(plugin_source ${assay_SOURCE_DIR}/backends/plugins/example.c)
  set(program_source ${assay_SOURCE_DIR}/api/examples/classifier.cc)
else()
  find_package(assay 0.1 REQUIRED COMPONENTS api)
  set(plugin_source ${ASSAY_SUITE_DIR}/../examples/example.c)
  set(program_source ${ASSAY_SUITE_DIR}/../examples/classifier.cc)
endif()
enable_testing()

add_library(mine MODULE ${plugin_source})
target_link_libraries(mine PRIVATE assay::plugin)
assay_add_conformance_tests(mine PLUGIN mine EXPECT known.txt LABELS plugin
                            SUITES ${ASSAY_SUITE_DIR}/relu.zip ${ASSAY_SUITE_DIR}/tile.zip)
assay_add_conformance_tests(scoped PLUGIN mine SCOPE scope.txt
                            SUITES ${ASSAY_SUITE_DIR}/relu.zip ${ASSAY_SUITE_DIR}/tile.zip)
assay_add_conformance_tests(remote WORKER "true; exec '$<TARGET_FILE:assay::worker>'")

add_executable(classifier ${program_source})
target_link_libraries(classifier PRIVATE assay::api)
add_test(NAME classifier COMMAND classifier)
set_tests_properties(classifier PROPERTIES PASS_REGULAR_EXPRESSION "^0\\.881 0\\.119\n")
