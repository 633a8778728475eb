if(ASSAY_STATIC)
  set(Protobuf_USE_STATIC_LIBS ON)
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  set(loads_plugins $<BOOL:$<TARGET_PROPERTY:ASSAY_DYNAMIC>>)
  add_link_options($<$<AND:${is_program},$<NOT:${loads_plugins}>>:-static>)
endif()

find_package(Protobuf REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

if(ASSAY_BUILD_HARNESS)
  find_package(benchmark REQUIRED)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
  # Debian's CMake package for libzip fails unless its command-line tools are installed too.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
endif()

if(ASSAY_BUILD_TESTS)
  find_package(GTest REQUIRED)
endif()
