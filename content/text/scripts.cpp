#include "content/text/scripts.h"

#include <algorithm>

#include "content/text/files.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

/// One that is only in a comment does no harm: it is read, and never run.
std::vector<std::string> modules_named_in(std::string_view source) {
    constexpr std::string_view kCall = "require";
    std::vector<std::string> files;
    for (std::size_t at = source.find(kCall); at != std::string_view::npos; at = source.find(kCall, at + 1)) {
        // The comma is for pcall(require, "name").
        const std::size_t quote = source.find_first_not_of(" \t\r\n(,", at + kCall.size());
        if (quote == std::string_view::npos || (source[quote] != '"' && source[quote] != '\'')) continue;
        const std::string_view rest = source.substr(quote + 1, 256);
        files.push_back(file_of_module(rest.substr(0, rest.find(source[quote]))));
    }
    return files;
}

}  // namespace

std::string file_of_module(std::string_view name) {
    std::string file(name);
    std::ranges::replace(file, '.', '/');
    const bool is_plain = !file.empty() && file.front() != '/' && file.back() != '/' &&
                          file.find("//") == std::string::npos && file.find_first_of("\\:") == std::string::npos &&
                          printable(file) == file;
    return is_plain ? file + ".lua" : "";
}

std::vector<Script> read_scripts(const std::filesystem::path& file) {
    std::vector<Script> scripts;
    std::size_t bytes = 0;
    const auto add = [&](std::string name, const std::filesystem::path& path) {
        const std::string text = read_file(path, kMaxScriptBytes);
        bytes += text.size();
        if (bytes > kMaxScriptBytes || scripts.size() > kMaxModules)
            throw file_error(path, "a script may have at most 256 modules, and 4 MiB with them");
        std::string source(decode_text(text, name));
        scripts.push_back({std::move(name), std::move(source)});
    };
    add(file.filename().string(), file);
    for (std::size_t next = 0; next < scripts.size(); ++next) {
        for (const std::string& module : modules_named_in(scripts[next].source)) {
            const std::filesystem::path path = resolve_path(file.parent_path(), module);
            if (!module.empty() && std::ranges::count(scripts, module, &Script::file) == 0 && file_exists(path))
                add(module, path);
        }
    }
    return scripts;
}

}  // namespace crumple::content
