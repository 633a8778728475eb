# The ctest label of tests that run this build's own vector kernels.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(ASSAY_ISA_LABEL neon)
endif()

# Gives TARGET the project's include root and warnings.
function(assay_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Tables of designated initializers leave most fields at their defaults.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Wno-psabi
                                           $<$<BOOL:${ASSAY_WERROR}>:-Werror>)
  # Only its headers: assay_base holds the rest.
  target_include_directories(
    ${target} SYSTEM PRIVATE $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()

# Other projects know TARGET as assay::NAME, whether they find the package or add this folder.
function(assay_publish target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(assay::${name} ALIAS ${target})
  else()
    add_library(assay::${name} ALIAS ${target})
  endif()
endfunction()

# Lets a shared library link these static ones. Nothing may replace their functions at load time, so
# the compiler inlines them as it does for a program.
function(assay_make_position_independent)
  if(ASSAY_STATIC)
    return()
  endif()
  set_property(TARGET ${ARGN} PROPERTY POSITION_INDEPENDENT_CODE ON)
  set_property(TARGET ${ARGN} APPEND PROPERTY COMPILE_OPTIONS -fno-semantic-interposition)
endfunction()

# In a unity build, joins the sources of TARGET folder by folder. So a file-local name need only be
# unique in its folder, and an edit rebuilds no other.
function(assay_group_by_folder target)
  set(most_in_a_group 14)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(LENGTH members_of_${folder} earlier)
    list(APPEND members_of_${folder} ${source})
    math(EXPR part "${earlier} / ${most_in_a_group}")
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${folder}_${part})
  endforeach()
  set_property(TARGET ${target} PROPERTY UNITY_BUILD_MODE GROUP)
endfunction()

# assay_add_library(NAME [FOLDERS sub...] [LINK library...])
# Builds the sources in this folder and in FOLDERS as assay_NAME, and tests/*.cc as NAME_tests.
function(assay_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LINK")
  list(TRANSFORM arg_FOLDERS APPEND /*.cc)
  file(GLOB sources CONFIGURE_DEPENDS *.cc ${arg_FOLDERS})
  add_library(assay_${name} STATIC ${sources})
  assay_configure(assay_${name})
  assay_group_by_folder(assay_${name})
  target_link_libraries(assay_${name} PUBLIC ${arg_LINK})

  file(GLOB tests CONFIGURE_DEPENDS tests/*.cc)
  if(ASSAY_BUILD_TESTS AND tests)
    add_executable(${name}_tests ${tests})
    assay_configure(${name}_tests)
    # Optimizing the tests' own code would only slow the build.
    target_compile_options(${name}_tests PRIVATE -O0)
    target_link_libraries(${name}_tests PRIVATE assay_${name} GTest::gmock_main)
    add_test(NAME unit/${name} COMMAND ${name}_tests)
    set_tests_properties(unit/${name} PROPERTIES LABELS "unit;${ASSAY_ISA_LABEL}")
  endif()
endfunction()

# Registers each test_*.py of FOLDER, which drive the built programs from outside.
function(assay_add_command_tests folder)
  if(NOT ASSAY_BUILD_TESTS OR NOT ASSAY_BUILD_HARNESS)
    return()
  endif()
  find_program(ASSAY_PYTEST NAMES pytest-3 pytest REQUIRED)
  file(GLOB scripts CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    string(REGEX REPLACE "^test_" "command/" name ${name})
    add_test(NAME ${name} COMMAND ${ASSAY_PYTEST} --quiet -p no:cacheprovider ${script})
    set_tests_properties(${name} PROPERTIES LABELS command ENVIRONMENT
                                            ASSAY_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    if(name MATCHES "_in_browser$")
      # pytest exits 5 if the whole file is skipped.
      set_tests_properties(${name} PROPERTIES LABELS "command;browser" SKIP_RETURN_CODE 5)
    endif()
  endforeach()
endfunction()

# Compiles the .proto files after NAME, as paths from the project's root, into the library NAME.
function(assay_add_proto name)
  set(root ${PROJECT_BINARY_DIR}/generated)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE protos)
  list(TRANSFORM ARGN REPLACE "^(.*)\\.proto$" "${root}/\\1.pb.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM sources REPLACE "\\.cc$" ".h" OUTPUT_VARIABLE headers)
  file(MAKE_DIRECTORY ${root})
  add_custom_command(
    OUTPUT ${sources} ${headers}
    COMMAND ${Protobuf_PROTOC_EXECUTABLE} --proto_path=${PROJECT_SOURCE_DIR} --cpp_out=${root}
            ${ARGN}
    DEPENDS ${protos})
  add_library(${name} STATIC ${sources})
  # Each generated source has file-local names that the others have too.
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${root}>)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf)
endfunction()

# Lets the sources of TARGET include the code for SCHEMA, a path from the project's root, and the
# schema itself in binary.
function(assay_use_flatbuffer target schema)
  set(root ${PROJECT_BINARY_DIR}/generated)
  string(REGEX REPLACE "\\.fbs$" "" stem ${root}/${schema})
  cmake_path(GET stem PARENT_PATH folder)
  add_custom_command(
    OUTPUT ${stem}_generated.h ${stem}_bfbs_generated.h
    COMMAND ${FLATC} --cpp --scoped-enums --bfbs-gen-embed -o ${folder}
            ${PROJECT_SOURCE_DIR}/${schema}
    DEPENDS ${PROJECT_SOURCE_DIR}/${schema})
  set_property(TARGET ${target} APPEND PROPERTY SOURCES ${stem}_generated.h)
  target_include_directories(${target} SYSTEM PRIVATE ${root} ${FLATBUFFERS_INCLUDE_DIR})
  # Parsing numbers whatever the locale is the one thing that would need the library.
  target_compile_definitions(${target} PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
endfunction()
