# Keeps testdata/ and docs/ops.md in step with the op table.

add_test(NAME ops/coverage COMMAND assay ops ${PROJECT_SOURCE_DIR}/testdata --require-cases)

set(page ${PROJECT_SOURCE_DIR}/docs/ops.md)
set(compare_page
    [["$0" ops --format markdown | diff "$1" - || ! echo "Run: $0 ops --format markdown -o $1"]])
add_test(NAME ops/docs COMMAND sh -c ${compare_page} $<TARGET_FILE:assay> ${page})
