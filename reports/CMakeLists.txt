assay_add_library(reports FOLDERS speed)
target_link_libraries(assay_reports PRIVATE nlohmann_json::nlohmann_json)
