# The viewer is a program of its own.
crumple_add_library(crumple_client EXCEPT viewer web)
if(EMSCRIPTEN)
  set_source_files_properties(connection/udp_port.cpp PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(crumple_client PRIVATE web/no_udp_port.cpp)
endif()

crumple_join_folders(shown_scene scene meshes animation effects view changes)
crumple_join_folders(scene_writers connection playback prediction)
crumple_join_folders(without_sim math effects/common effects/soft_bodies effects/debris bots c_api)

target_include_directories(crumple_client SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(crumple_client PUBLIC crumple_protocol glm::glm PRIVATE fmt::fmt)
crumple_mark_asio_source(connection/udp_port.cpp)
target_compile_definitions(crumple_client PRIVATE CRUMPLE_VERSION="${PROJECT_VERSION}")
if(NOT CRUMPLE_LIBRARY_SOURCES)
  include(shared_library.cmake)
endif()
