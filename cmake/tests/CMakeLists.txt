assay_add_command_tests(.)
set_property(TEST command/package APPEND PROPERTY LABELS package)
set_property(TEST command/docs APPEND PROPERTY LABELS docs)
