#include "content/built_in/built_in.h"

namespace crumple::content {

std::optional<std::string_view> built_in_text(std::string_view folder, std::string_view name) {
    for (const BuiltInFile& file : built_in_files()) {
        if (file.folder == folder && file.name == name) return file.text;
    }
    return std::nullopt;
}

std::vector<std::string_view> built_in_names(std::string_view folder) {
    std::vector<std::string_view> names;
    for (const BuiltInFile& file : built_in_files()) {
        if (file.folder == folder) names.push_back(file.name);
    }
    return names;
}

}  // namespace crumple::content
