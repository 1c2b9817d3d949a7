# What `crumple` and the viewer share. It needs no graphics library.
add_library(crumple_viewer_link STATIC link/channel.cpp link/view_settings.cpp)
crumple_configure_target(crumple_viewer_link)

if(NOT CRUMPLE_BUILD_VIEWER)
  return()
endif()

pkg_check_modules(graphics IMPORTED_TARGET GLOBAL sdl2 epoxy imgui stb libpng libturbojpeg libwebp)
find_package(fmt REQUIRED)
if(NOT graphics_FOUND)
  message(FATAL_ERROR "The viewer needs libsdl2-dev, libepoxy-dev, libimgui-dev, libstb-dev, libpng-dev, libturbojpeg0-dev "
                      "and libwebp-dev. Install them, or leave it out with -DCRUMPLE_BUILD_VIEWER=OFF.")
endif()

file(GLOB shaders CONFIGURE_DEPENDS shaders/*.glsl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/shader_text.cpp)
set(embed_script ${CMAKE_CURRENT_SOURCE_DIR}/shaders/embed.cmake)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -P ${embed_script}
  DEPENDS ${embed_script} ${shaders}
  COMMENT "Embedding the shaders"
  VERBATIM)

# It sees only the public headers, which the precompiled one would spoil.
crumple_add_library(crumple_viewer NOT_PRECOMPILED EXCEPT link program)
crumple_join_folders(viewer render session sound ui)
target_sources(crumple_viewer PRIVATE ${embedded})
target_link_libraries(crumple_viewer PUBLIC crumple_viewer_link crumple_client PkgConfig::graphics glm::glm fmt::fmt
  PRIVATE meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)

add_executable(crumple-viewer program/main.cpp)
crumple_configure_target(crumple-viewer)
target_link_libraries(crumple-viewer PRIVATE crumple_viewer)
