find_package(draco REQUIRED)

crumple_add_tests(content_tests FOLDERS . LIBRARIES crumple_content draco::draco meshoptimizer::meshoptimizer PkgConfig::png)
