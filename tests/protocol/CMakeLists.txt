find_package(FlatBuffers REQUIRED)

crumple_add_tests(protocol_tests FOLDERS codec replication transport LIBRARIES crumple_content)
target_compile_definitions(protocol_tests PRIVATE CRUMPLE_FLATC="$<TARGET_FILE:flatbuffers::flatc>")
