cmake_minimum_required(VERSION 3.25)
project(
  assay
  VERSION 0.1.0
  DESCRIPTION "Conformance harness and reference runtime for TensorFlow graphs"
  LANGUAGES C CXX)

option(ASSAY_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ASSAY_BUILD_HARNESS "Build the assay command; a board needs only the worker" ON)
option(ASSAY_STATIC "Link the programs statically" OFF)
option(ASSAY_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

if(ASSAY_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(graph)
add_subdirectory(reference_kernels)
add_subdirectory(optimized_kernels)
add_subdirectory(api)
add_subdirectory(backends)
if(ASSAY_BUILD_HARNESS)
  add_subdirectory(reports)
  add_subdirectory(harness)
endif()

if(ASSAY_BUILD_TESTS AND TARGET assay)
  include(cmake/conformance.cmake)
  include(cmake/corpus.cmake)
  include(cmake/fuzz.cmake)
  include(cmake/op_table.cmake)
endif()
