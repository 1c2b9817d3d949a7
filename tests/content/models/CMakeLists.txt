find_package(draco REQUIRED)

crumple_add_tests(model_tests crumple_content draco::draco)
target_compile_definitions(model_tests PRIVATE CRUMPLE_SHARED_MODELS="${PROJECT_SOURCE_DIR}/../shared/models")
