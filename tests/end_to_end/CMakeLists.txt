crumple_add_tests(end_to_end_tests crumple_content crumple_client)
target_compile_definitions(end_to_end_tests PRIVATE
  CRUMPLE_PROGRAM="$<TARGET_FILE:crumple>" CRUMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(end_to_end_tests crumple)
