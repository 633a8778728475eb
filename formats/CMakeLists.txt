assay_add_proto(assay_graph_proto formats/graphdef/assay_graph.proto
                formats/graphdef/assay_tensor.proto)
assay_add_library(formats FOLDERS graphdef npy tflite tflite/import LINK assay_graph)
target_link_libraries(assay_formats PRIVATE assay_graph_proto)
assay_use_flatbuffer(assay_formats formats/tflite/schema.fbs)
if(TARGET formats_tests)
  target_include_directories(formats_tests SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated
                                                          ${FLATBUFFERS_INCLUDE_DIR})
endif()

# The sanitize preset leaves this check out, as slow to compile. A file's bytes are what needs it.
target_compile_options(assay_formats PRIVATE $<$<CONFIG:Sanitize>:-fsanitize=alignment>)
