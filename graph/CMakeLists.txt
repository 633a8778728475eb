assay_add_library(graph)
