crumple_add_tests(cli_tests crumple_server)
target_compile_definitions(cli_tests PRIVATE
  CRUMPLE_PROGRAM="$<TARGET_FILE:crumple>" CRUMPLE_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
add_dependencies(cli_tests crumple)
