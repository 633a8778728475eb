assay_add_proto(assay_worker_proto backends/assay_worker.proto)
assay_add_library(backends LINK assay_optimized_kernels assay_reference_kernels)
target_link_libraries(assay_backends PRIVATE assay_worker_proto Threads::Threads)
target_compile_definitions(assay_backends PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")

add_executable(assay-worker worker/main.cc)
assay_configure(assay-worker)
target_link_libraries(assay-worker PRIVATE assay_backends)
