# What `cmake --install` and CPack ship. docs/compatibility.md says which of it is stable.

include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/assay)
set(data ${CMAKE_INSTALL_DATADIR}/assay)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/assay)

install(TARGETS assay assay-worker assay_plugin EXPORT assay-tools INCLUDES DESTINATION ${headers})
if(TARGET assay_delegate)
  install(TARGETS assay_delegate LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY testdata/ DESTINATION ${ASSAY_INSTALL_SUITE} FILES_MATCHING PATTERN *.zip)
install(PROGRAMS ${PROJECT_BINARY_DIR}/package/assay-python-worker TYPE BIN)
install(DIRECTORY backends/adapters/ DESTINATION ${ASSAY_INSTALL_PYTHON}/assay_adapters
        FILES_MATCHING PATTERN *.py PATTERN pyproject.toml
        REGEX "/adapters/(tests|requirements|__pycache__)$" EXCLUDE)
install(FILES backends/assay_plugin.h DESTINATION ${headers})
install(FILES backends/assay_worker.proto DESTINATION ${data})
install(FILES backends/plugins/example.c backends/plugins/example.scope
              backends/plugins/graph_def_reader.h api/examples/classifier.cc DESTINATION ${data}/examples)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

install(TARGETS assay_api assay_optimized_kernels assay_reference_kernels assay_formats
                assay_graph_proto assay_graph assay_base EXPORT assay-api
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/assay
        INCLUDES DESTINATION ${headers})
foreach(header api/graph_builder.h api/ops.h api/session.h base/error.h formats/graphdef/graph_def.h
               graph/attributes.h graph/dtype.h graph/graph.h graph/shape.h graph/tensor.h)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${headers}/${folder})
endforeach()
install(DIRECTORY api/aliases/ DESTINATION ${headers})

set(ASSAY_API_DEPENDENCIES Protobuf)
if(ASSAY_DISPATCHES_AT_RUN_TIME)
  list(APPEND ASSAY_API_DEPENDENCIES hwy)
endif()
install(EXPORT assay-tools NAMESPACE assay:: DESTINATION ${package})
install(EXPORT assay-api NAMESPACE assay:: DESTINATION ${package})
configure_package_config_file(cmake/package/assay-config.cmake.in package/assay-config.cmake
                              INSTALL_DESTINATION ${package} PATH_VARS ASSAY_INSTALL_SUITE)
# A project that cross-compiles its plug-in still runs this machine's harness.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/assay-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/package/assay-config.cmake
              ${PROJECT_BINARY_DIR}/package/assay-config-version.cmake
              cmake/package/assay-conformance.cmake DESTINATION ${package})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Assay project")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_PACKAGE_DESCRIPTION
      "Assay runs test zips through a reference interpreter and the backends under test,
and reports numeric differences and timings.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libhwy-dev, libprotobuf-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-pip, python3-venv")
  include(CPack)
endif()
