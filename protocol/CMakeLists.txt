crumple_add_library(crumple_protocol)
crumple_join_folders(protocol codec transport assets effects log replication schemas)
target_link_libraries(crumple_protocol
  PUBLIC crumple_sim
  PRIVATE flatbuffers::flatbuffers fmt::fmt PkgConfig::sodium PkgConfig::xxhash ${ZSTD_LIBRARY})
if(WIN32)
  crumple_compile_alone(transport/datagram.cpp)
  target_link_libraries(crumple_protocol PUBLIC ws2_32)
endif()
