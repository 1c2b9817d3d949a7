file(GLOB built_in_files CONFIGURE_DEPENDS built_in/*/*.*)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp)
set(embed_script ${CMAKE_CURRENT_SOURCE_DIR}/built_in/embed.cmake)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -P ${embed_script}
  DEPENDS ${embed_script} ${built_in_files}
  COMMENT "Embedding the built-in scenes and types"
  VERBATIM)
set_source_files_properties(${embedded} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

file(GLOB_RECURSE baking_files CONFIGURE_DEPENDS
  *.cpp *.h ../protocol/*.cpp ../protocol/*.h ../sim/*.cpp ../sim/*.h)
list(APPEND baking_files ${built_in_files})
list(JOIN baking_files "\n" baking_list)
set(baking_list_file ${CMAKE_CURRENT_BINARY_DIR}/baking_files.txt)
file(CONFIGURE OUTPUT ${baking_list_file} CONTENT "${baking_list}" @ONLY)
set(build_digest ${CMAKE_CURRENT_BINARY_DIR}/build_digest.cpp)
set(digest_script ${CMAKE_CURRENT_SOURCE_DIR}/scene/build_digest.cmake)
string(JOIN " " tools ${CMAKE_SYSTEM_PROCESSOR} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}
  ${draco_VERSION} ${fmt_VERSION} ${meshoptimizer_VERSION} ${nlohmann_json_VERSION} ${png_VERSION} ${tomlplusplus_VERSION} ${zstd_VERSION})
add_custom_command(OUTPUT ${build_digest}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${build_digest} -DLIST=${baking_list_file} "-DTOOLS=${tools}" -P ${digest_script}
  DEPENDS ${digest_script} ${baking_list_file} ${baking_files}
  COMMENT "Taking the digest of what bakes scenes"
  VERBATIM)

crumple_add_library(crumple_content)
crumple_join_folders(baking text built_in models decompose fracture)
crumple_join_folders(tables looks reading breakables vehicles characters joints effects scene)
crumple_compile_alone(models/draco_mesh.cpp models/grey_png.cpp text/json.cpp text/toml.cpp)
target_sources(crumple_content PRIVATE ${embedded} ${build_digest})
target_link_libraries(crumple_content
  PUBLIC crumple_protocol fmt::fmt
  PRIVATE draco::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::png PkgConfig::sodium PkgConfig::tomlplusplus)
