crumple_add_tests(game_tests FOLDERS . LIBRARIES crumple_server crumple_client)
target_compile_definitions(game_tests PRIVATE CRUMPLE_PROGRAM="$<TARGET_FILE:crumple>")
add_dependencies(game_tests crumple)

find_package(Python3 REQUIRED)
add_test(NAME Bindings.AreThoseOfTheModel COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/generate_bindings.py --check)
add_test(NAME Tutorial.ItsCommandsWorkAsWritten
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.py $<TARGET_FILE:crumple>)
add_test(NAME Heist.PassesItsOwnTests COMMAND crumple test ${PROJECT_SOURCE_DIR}/examples/heist/test.lua)
add_test(NAME Examples.TheWorldInCBreaksItsWall COMMAND world_example)
set_tests_properties(Tutorial.ItsCommandsWorkAsWritten Heist.PassesItsOwnTests PROPERTIES ENVIRONMENT CRUMPLE_BAKE_CACHE=off)
