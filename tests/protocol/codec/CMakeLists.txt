find_package(FlatBuffers REQUIRED)

crumple_add_tests(codec_tests crumple_protocol)
target_compile_definitions(codec_tests PRIVATE
  CRUMPLE_FLATC="$<TARGET_FILE:flatbuffers::flatc>" CRUMPLE_SCHEMA="${PROJECT_SOURCE_DIR}/protocol/schemas/crumple.fbs")
