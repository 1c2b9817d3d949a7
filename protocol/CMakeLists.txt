pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)

crumple_add_library(crumple_protocol)
target_link_libraries(crumple_protocol PRIVATE PkgConfig::sodium)
