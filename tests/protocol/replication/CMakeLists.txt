crumple_add_tests(replication_tests crumple_content)
target_compile_definitions(replication_tests PRIVATE CRUMPLE_STREAMS="${CMAKE_CURRENT_SOURCE_DIR}/data")
