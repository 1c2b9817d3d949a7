crumple_add_tests(vehicle_tests THREADED crumple_content crumple_client)
target_compile_definitions(vehicle_tests PRIVATE CRUMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
