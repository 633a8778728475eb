# cmake -DASSAY=PROGRAM -DPATHS=LIST -DSTATUS=REGEX -DRESULTS=FILE -P check_statuses.cmake
# Runs the suites, and checks that every result has the given status and that the exit code agrees.

file(REMOVE ${RESULTS})
execute_process(COMMAND ${ASSAY} run ${PATHS} --json ${RESULTS} RESULT_VARIABLE exit_code)
file(READ ${RESULTS} json)
string(JSON count LENGTH "${json}" results)
if(count EQUAL 0)
  message(FATAL_ERROR "No case ran")
endif()

set(expected_exit_code 0)
math(EXPR last "${count} - 1")
foreach(index RANGE ${last})
  string(JSON result GET "${json}" results ${index})
  foreach(key suite case backend status)
    string(JSON ${key} GET "${result}" ${key})
  endforeach()
  if(NOT status MATCHES "^(${STATUS})$")
    message(SEND_ERROR "${suite}/${case} on ${backend}: expected ${STATUS}, got ${status}")
  endif()
  if(NOT status MATCHES "^(pass|inconclusive)$")
    set(expected_exit_code 1)
  endif()
endforeach()

if(NOT exit_code STREQUAL expected_exit_code)
  message(FATAL_ERROR "Expected exit code ${expected_exit_code}, got ${exit_code}")
endif()
