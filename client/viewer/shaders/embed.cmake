# Writes OUTPUT, a C++ file that holds the text of every NAME.glsl beside this script.

file(GLOB files ${CMAKE_CURRENT_LIST_DIR}/*.glsl)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND cases "    if (name == \"${name}\") return R\"glsl(${text})glsl\";\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"client/viewer/shaders/shader_text.h\"

const char* crumple::viewer::shader_text(std::string_view name) {
${cases}    return \"\";
}
")
