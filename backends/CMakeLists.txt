assay_add_proto(assay_worker_proto backends/assay_worker.proto)
assay_add_library(backends FOLDERS protocol listing worker LINK assay_optimized_kernels)
target_link_libraries(assay_backends PRIVATE assay_worker_proto Threads::Threads)
target_compile_definitions(assay_backends PUBLIC ASSAY_VERSION="${PROJECT_VERSION}")

# The loader is no part of the library, so that only a worker can load a plug-in.
function(assay_add_dynamic_worker name)
  add_executable(${name} worker/main/main.cc worker/main/plugin_backend.cc
                         worker/main/step_profiler.cc)
  assay_configure(${name})
  target_link_libraries(${name} PRIVATE assay_backends ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES ASSAY_DYNAMIC ON)
endfunction()

if(ASSAY_STATIC)
  add_executable(assay-worker worker/main/main.cc)
  assay_configure(assay-worker)
  target_link_libraries(assay-worker PRIVATE assay_backends)
  target_compile_definitions(assay-worker PRIVATE ASSAY_STATIC)

  # It needs only the C library on a board.
  assay_add_dynamic_worker(assay-worker-dynamic)
  target_link_libraries(assay-worker-dynamic PRIVATE assay_optimized_kernels -l:libgomp.a)
  target_link_options(assay-worker-dynamic PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--as-needed)
else()
  assay_add_dynamic_worker(assay-worker)
endif()
assay_publish(assay-worker worker)

# All of the worker's code, for a toolchain that can compile it but lacks the libraries to link it.
add_library(assay_worker_objects STATIC EXCLUDE_FROM_ALL worker/main/main.cc
            worker/main/plugin_backend.cc worker/main/step_profiler.cc)
assay_configure(assay_worker_objects)
target_link_libraries(assay_worker_objects PRIVATE assay_backends)
set_target_properties(assay_worker_objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(assay_plugin INTERFACE)
target_include_directories(assay_plugin INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
assay_publish(assay_plugin plugin)
if(PROJECT_IS_TOP_LEVEL OR ASSAY_BUILD_TESTS)
  add_subdirectory(plugins)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT ASSAY_STATIC)
  add_subdirectory(delegate)
endif()
if(ASSAY_BUILD_HARNESS)
  add_subdirectory(adapters)
endif()

if(ASSAY_BUILD_TESTS AND ASSAY_BUILD_HARNESS)
  assay_add_plugin(unruly tests/unruly_plugin.c)
  assay_add_plugin(misspelt tests/unruly_plugin.c)
  target_compile_definitions(misspelt_plugin PRIVATE assay_plugin=assay_plug_in)

  assay_add_command_tests(tests)
  set_property(TEST command/cross_plugin APPEND PROPERTY LABELS neon)
  set_property(TEST command/cross_plugin APPEND PROPERTY ENVIRONMENT
                                                         ASSAY_NEON_WORKER=${ASSAY_NEON_WORKER})
  set_property(TEST command/cross_plugin PROPERTY SKIP_REGULAR_EXPRESSION "[0-9] skipped")
endif()
