crumple_add_tests(scene_tests crumple_content)
target_compile_definitions(scene_tests PRIVATE CRUMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
