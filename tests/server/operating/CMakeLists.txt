crumple_add_tests(operating_tests THREADED crumple_server crumple_client PkgConfig::httplib)
target_compile_definitions(operating_tests PRIVATE
  CRUMPLE_PROGRAM="$<TARGET_FILE:crumple>" HILL_PROGRAM="$<TARGET_FILE:hill_server>"
  CRUMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(operating_tests crumple hill_server)
