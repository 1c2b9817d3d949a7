#include "server/api/web_page.h"

#include <algorithm>
#include <array>
#include <utility>

#include "content/text/files.h"
#include "content/text/text.h"

namespace crumple::server {
namespace {

constexpr const char* kIndexFile = "index.html";
constexpr const char* kPlainText = "text/plain; charset=utf-8";
constexpr const char* kPagePolicy =
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:; connect-src 'self'; "
    "object-src 'none'; base-uri 'none'";

std::string media_type_of(const std::filesystem::path& file) {
    static const std::map<std::string, std::string> types = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".wasm", "application/wasm"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".json", "application/json"},
        {".txt", kPlainText},
    };
    const auto found = types.find(file.extension());
    return found != types.end() ? found->second : "application/octet-stream";
}

/// Whether an Accept-Encoding header names the coding, and with a weight above 0.
bool accepts(std::string_view header, std::string_view coding) {
    std::string list = content::lower_case(header) + ",";
    std::erase_if(list, [](char letter) { return letter == ' ' || letter == '\t'; });
    for (std::string_view rest = list; !rest.empty(); rest.remove_prefix(rest.find(',') + 1)) {
        const std::string_view item = rest.substr(0, rest.find(','));
        if (item.substr(0, item.find(';')) != coding) continue;
        return item == coding || item.find_first_of("123456789", coding.size()) != std::string_view::npos;
    }
    return false;
}

/// It has no part that is empty or hidden, and so none that leads upwards.
bool is_plain_name(std::string_view name) {
    const std::string path = "/" + std::string(name);
    return path.find("/.") == std::string::npos && path.find("//") == std::string::npos &&
           path.find('\0') == std::string::npos;
}

/// Nothing unless it is a regular file that lies in the folder, with links resolved.
std::optional<std::uint64_t> size_within(const std::filesystem::path& folder, const std::filesystem::path& file) {
    std::error_code error;
    const std::uint64_t size = file_size(file, error);
    return !error && content::is_inside(file, {&folder, 1}) ? std::optional(size) : std::nullopt;
}

}  // namespace

std::filesystem::path default_web_folder() {
    std::error_code error;
    const std::filesystem::path prefix =
        std::filesystem::read_symlink("/proc/self/exe", error).parent_path().parent_path();
    if (error) return {};
    // Beside an installation, that folder would be somebody else's.
    const bool is_build = content::file_exists(prefix / "CMakeCache.txt");
    return is_build ? prefix.parent_path() / "web/play" : prefix / "share/crumple/web/play";
}

bool has_web_page(const std::filesystem::path& folder) {
    return !folder.empty() && size_within(folder, folder / kIndexFile).has_value();
}

HttpResponse web_file(const std::filesystem::path& folder, std::string_view name, std::string_view accept_encoding) {
    HttpResponse response{.status = 404,
                          .content_type = kPlainText,
                          .headers = {{"Cache-Control", "no-cache"}, {"Content-Security-Policy", kPagePolicy}}};
    if (!has_web_page(folder)) {
        response.body =
            "This server does not have the browser client. In a checkout, build it with ./dev web and load this page "
            "again. Or start the server with --web FOLDER, naming a folder that holds it.\n";
        return response;
    }
    const std::filesystem::path file = folder / (name.empty() ? kIndexFile : name);
    const std::optional<std::uint64_t> size = is_plain_name(name) ? size_within(folder, file) : std::nullopt;
    if (!size) {
        response.body = "The browser client has no such file.\n";
        return response;
    }
    response.status = 200;
    response.content_type = media_type_of(file);
    response.file = file;
    response.file_bytes = *size;
    response.headers["Vary"] = "Accept-Encoding";
    // Each of those has a hash of its content in its name.
    if (name.starts_with("assets/")) response.headers["Cache-Control"] = "public, max-age=31536000, immutable";
    for (const auto& [coding, ending] : {std::pair("br", ".br"), std::pair("gzip", ".gz")}) {
        const std::filesystem::path packed = file.string() + ending;
        if (const auto bytes = accepts(accept_encoding, coding) ? size_within(folder, packed) : std::nullopt) {
            response.file = packed;
            response.file_bytes = *bytes;
            response.headers["Content-Encoding"] = coding;
            break;
        }
    }
    return response;
}

}  // namespace crumple::server
