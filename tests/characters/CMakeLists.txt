crumple_add_tests(character_tests crumple_content)
target_compile_definitions(character_tests PRIVATE CRUMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
