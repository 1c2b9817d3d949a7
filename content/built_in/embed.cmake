# Writes OUTPUT, a C++ file that holds the text of every FOLDER/NAME.EXTENSION beside this script.

file(GLOB files RELATIVE ${CMAKE_CURRENT_LIST_DIR} ${CMAKE_CURRENT_LIST_DIR}/*/*.*)
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file STEM name)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${file} text)
  string(APPEND rows "        {\"${folder}\", \"${name}\", R\"toml(${text})toml\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"content/built_in/built_in.h\"

std::span<const crumple::content::BuiltInFile> crumple::content::built_in_files() {
    static constexpr BuiltInFile kFiles[] = {
${rows}    };
    return kFiles;
}
")
