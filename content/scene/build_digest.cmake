# Writes OUTPUT, a C++ file that holds a digest of TOOLS and of every file that the file LIST names.

file(STRINGS ${LIST} files ENCODING UTF-8)
set(all "${TOOLS}")
foreach(file IN LISTS files)
  file(SHA256 ${file} digest)
  string(APPEND all ${digest})
endforeach()
string(SHA256 digest "${all}")

file(WRITE ${OUTPUT} "#include \"content/scene/build_digest.h\"

std::string_view crumple::content::build_digest() { return \"${digest}\"; }
")
