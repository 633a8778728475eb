# Registers tests that run a corpus of outside test zips, which is kept apart from the project.

set(ASSAY_CORPUS
    ${PROJECT_SOURCE_DIR}/../shared/corpus
    CACHE PATH "Outside test zips; their tests are skipped if this folder is missing")

# assay_add_corpus_test(NAME PATHS path... [STATUS regex])
# The run must succeed, or with STATUS, every result must have a status that matches.
function(assay_add_corpus_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" STATUS PATHS)
  list(TRANSFORM arg_PATHS PREPEND ${ASSAY_CORPUS}/)
  set(test corpus/${name})
  if(NOT IS_DIRECTORY ${ASSAY_CORPUS})
    add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no corpus at ${ASSAY_CORPUS}")
    set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  elseif(arg_STATUS)
    add_test(NAME ${test}
             COMMAND ${CMAKE_COMMAND} -DASSAY=$<TARGET_FILE:assay> "-DPATHS=${arg_PATHS}"
                     -DSTATUS=${arg_STATUS} -DRESULTS=${PROJECT_BINARY_DIR}/corpus-${name}.json -P
                     ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_statuses.cmake)
  else()
    add_test(NAME ${test} COMMAND assay run ${arg_PATHS})
  endif()
  set_tests_properties(${test} PROPERTIES LABELS corpus)
endfunction()

if(NOT IS_DIRECTORY ${ASSAY_CORPUS})
  message(STATUS "No corpus at ${ASSAY_CORPUS}: its tests will be skipped")
endif()

# These need ops that are out of an inference runtime's scope.
set(optional_suites parse_example static_hashtable multinomial random_standard_normal)
list(TRANSFORM optional_suites REPLACE ".+" "tflite/\\0.zip")
file(GLOB required_suites RELATIVE ${ASSAY_CORPUS} ${ASSAY_CORPUS}/tflite/*.zip)
list(REMOVE_ITEM required_suites ${optional_suites})

assay_add_corpus_test(starter PATHS starter STATUS pass)
assay_add_corpus_test(tflite PATHS ${required_suites})
assay_add_corpus_test(tflite_optional PATHS ${optional_suites} STATUS "pass|unsupported")
assay_add_corpus_test(tflite_edge PATHS tflite_edge)
assay_add_corpus_test(wild PATHS wild)
assay_add_corpus_test(pitfalls PATHS checks/pitfalls.zip STATUS pass)
assay_add_corpus_test(honest PATHS checks/honest.zip STATUS pass)
assay_add_corpus_test(must_fail PATHS checks/must_fail.zip STATUS fail)
assay_add_corpus_test(subtle PATHS checks/subtle.zip STATUS fail)
assay_add_corpus_test(faults_right PATHS faults/right.zip STATUS pass)
assay_add_corpus_test(faults_wrong PATHS faults/wrong.zip STATUS fail)
assay_add_corpus_test(faults_broken PATHS faults/broken.zip STATUS error)
assay_add_corpus_test(quantized PATHS quantized STATUS unsupported)

set(optional_models static_hashtable multinomial random_standard_normal)
list(TRANSFORM optional_models REPLACE ".+" "tflite_converted/\\0.zip")
file(GLOB converted RELATIVE ${ASSAY_CORPUS} ${ASSAY_CORPUS}/tflite_converted/*.zip)
list(REMOVE_ITEM converted ${optional_models})
# The whole folder takes minutes.
file(GLOB small_models RELATIVE ${ASSAY_CORPUS} ${ASSAY_CORPUS}/tflite_models/tiny_*.zip
     ${ASSAY_CORPUS}/tflite_models/*lstm*.zip ${ASSAY_CORPUS}/tflite_models/dtln_*.zip)

assay_add_corpus_test(tflite_converted PATHS ${converted})
assay_add_corpus_test(tflite_models PATHS ${small_models} STATUS pass)
assay_add_corpus_test(quantized_honest PATHS checks/quantized_honest.zip STATUS pass)
assay_add_corpus_test(quantized_wrong PATHS checks/quantized_wrong.zip STATUS fail)
