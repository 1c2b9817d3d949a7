crumple_add_tests(vehicle_tests crumple_content)
target_compile_definitions(vehicle_tests PRIVATE CRUMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
