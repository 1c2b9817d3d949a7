if(NOT CRUMPLE_BUILD_VIEWER)
  return()
endif()

crumple_add_tests(viewer_tests FOLDERS . LIBRARIES crumple_viewer crumple_content)
target_compile_definitions(viewer_tests PRIVATE CRUMPLE_PROGRAM="$<TARGET_FILE:crumple>")
add_dependencies(viewer_tests crumple crumple-viewer)
