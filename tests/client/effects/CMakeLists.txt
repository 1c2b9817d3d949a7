crumple_add_tests(effects_tests THREADED crumple_server crumple_client)
target_sources(effects_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/allocations.cpp)
