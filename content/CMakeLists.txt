file(GLOB built_in_files CONFIGURE_DEPENDS built_in/*/*.*)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp)
set(embed_script ${CMAKE_CURRENT_SOURCE_DIR}/built_in/embed.cmake)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -P ${embed_script}
  DEPENDS ${embed_script} ${built_in_files}
  COMMENT "Embedding the built-in scenes and types"
  VERBATIM)
set_source_files_properties(${embedded} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

crumple_add_library(crumple_content)
crumple_join_folders(baking text built_in models decompose fracture)
crumple_join_folders(tables looks reading breakables vehicles characters joints effects scene)
crumple_compile_alone(models/draco_mesh.cpp models/grey_png.cpp text/json.cpp text/toml.cpp)
target_sources(crumple_content PRIVATE ${embedded})
target_link_libraries(crumple_content
  PUBLIC crumple_protocol fmt::fmt
  PRIVATE draco::draco nlohmann_json::nlohmann_json PkgConfig::png PkgConfig::sodium PkgConfig::tomlplusplus)
