crumple_add_tests(server_tests THREADED FOLDERS . ../cli ../end_to_end
  LIBRARIES crumple_server crumple_client)
target_compile_definitions(server_tests PRIVATE
  CRUMPLE_PROGRAM="$<TARGET_FILE:crumple>" HILL_PROGRAM="$<TARGET_FILE:hill_server>")
add_dependencies(server_tests crumple hill_server)
