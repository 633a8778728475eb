if(ASSAY_STATIC)
  set(Protobuf_USE_STATIC_LIBS ON)
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  set(loads_plugins $<BOOL:$<TARGET_PROPERTY:ASSAY_DYNAMIC>>)
  add_link_options($<$<AND:${is_program},$<NOT:${loads_plugins}>>:-static>)
endif()

# From version 22 on, only protobuf's own package knows what it needs of Abseil. Debian ships none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
# A cross build names the host's.
if(NOT Protobuf_PROTOC_EXECUTABLE)
  set(Protobuf_PROTOC_EXECUTABLE protobuf::protoc)
endif()
# Only FlatBuffers' headers are used, so neither a board nor the installed package needs its library.
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_program(FLATC flatc REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

# Elsewhere Highway's dispatch would refuse NEON on a CPU without AES, and has no static library.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(ASSAY_DISPATCHES_AT_RUN_TIME ON)
  find_package(hwy REQUIRED)
else()
  find_path(HWY_INCLUDE_DIR hwy/highway.h REQUIRED)
endif()

# Debian has no static Google Benchmark.
if(ASSAY_BUILD_HARNESS OR (ASSAY_BUILD_TESTS AND NOT ASSAY_STATIC))
  find_package(benchmark REQUIRED)
endif()

if(ASSAY_BUILD_HARNESS)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(pugixml REQUIRED)
  find_package(ZLIB REQUIRED)
  # Debian's CMake package for libzip fails unless its command-line tools are installed too.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
endif()

if(ASSAY_BUILD_TESTS)
  find_package(GTest REQUIRED)
  if(ASSAY_BUILD_HARNESS)
    find_package(rapidcheck REQUIRED)
  endif()
endif()
