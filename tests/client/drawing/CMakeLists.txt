crumple_add_tests(drawing_tests THREADED crumple_server crumple_client)
target_compile_definitions(drawing_tests PRIVATE
  CRUMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CRUMPLE_PROGRAM="$<TARGET_FILE:crumple>"
  CRUMPLE_C_EXAMPLE="$<TARGET_FILE:drive_example>")
add_dependencies(drawing_tests crumple drive_example)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME SharedLibrary.ExportsThePublicApiAndNothingElse
  COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/check_exports.py
          $<TARGET_FILE:crumple_client> $<TARGET_FILE:crumple_client_shared>)
