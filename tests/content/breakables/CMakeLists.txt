crumple_add_tests(breakable_tests crumple_content)
target_compile_definitions(breakable_tests PRIVATE CRUMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
