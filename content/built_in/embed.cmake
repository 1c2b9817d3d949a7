# Writes OUTPUT, a C++ file that holds the bytes of every FOLDER/NAME.EXTENSION beside this script.

file(GLOB files RELATIVE ${CMAKE_CURRENT_LIST_DIR} ${CMAKE_CURRENT_LIST_DIR}/*/*.*)
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file STEM name)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${file} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(APPEND rows "        {\"${folder}\", \"${name}\", \"${escaped}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"content/built_in/built_in.h\"

std::span<const crumple::content::BuiltInFile> crumple::content::built_in_files() {
    using namespace std::string_view_literals;
    static constexpr BuiltInFile kFiles[] = {
${rows}    };
    return kFiles;
}
")
