#include "content/reading/document.h"

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {

Document open_document(std::string_view name_or_path, std::string_view built_in_folder,
                       const std::filesystem::path& folder) {
    if (const std::optional<std::string_view> text = built_in_text(built_in_folder, name_or_path)) {
        const std::string source = fmt::format("built-in {}", name_or_path);
        return {source, {}, parse_toml(*text, source)};
    }
    const std::filesystem::path file = resolve_path(folder, name_or_path);
    if (!file_exists(file) && name_or_path.find_first_of("./\\") == std::string_view::npos) {
        throw InputError(fmt::format("{} is neither a file nor one of the built-in {}: {}", in_quotes(name_or_path),
                                     built_in_folder, joined(built_in_names(built_in_folder), ", ")));
    }
    const std::string source = printable(file.string());
    return {source, file.parent_path(), parse_toml(read_file(file, kMaxDocumentBytes), source), {}, {folder_of(file)}};
}

}  // namespace crumple::content
