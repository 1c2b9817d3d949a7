crumple_add_tests(determinism_tests THREADED FOLDERS . LIBRARIES crumple_conformance)
target_compile_definitions(determinism_tests PRIVATE CRUMPLE_GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden")
target_sources(determinism_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/allocations.cpp)
