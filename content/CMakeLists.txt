find_package(draco REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)

crumple_add_library(crumple_content)
target_link_libraries(crumple_content PUBLIC fmt::fmt PRIVATE draco::draco nlohmann_json::nlohmann_json PkgConfig::sodium)
