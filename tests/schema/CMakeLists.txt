find_package(Python3 REQUIRED)

add_test(NAME SceneSchema.IsCurrentAndFitsEverySceneButNoMisspeltOne
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/scene_schema_test.py $<TARGET_FILE:crumple>)
