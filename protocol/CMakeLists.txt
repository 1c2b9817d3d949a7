find_package(FlatBuffers REQUIRED)
find_package(fmt REQUIRED)
find_package(zstd REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

crumple_add_library(crumple_protocol)
target_link_libraries(crumple_protocol
  PUBLIC crumple_sim
  PRIVATE flatbuffers::flatbuffers fmt::fmt PkgConfig::sodium PkgConfig::xxhash zstd::libzstd_shared)
