#include "server/platform/secrets.h"

#include <algorithm>

#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::server {
namespace {

constexpr std::size_t kMaxFileBytes = 4096;

std::string trimmed_text(std::string_view bytes) {
    constexpr std::string_view kSpace = " \t\r\n";
    std::string text(content::without_byte_order_mark(bytes));
    text.erase(text.find_last_not_of(kSpace) + 1);
    return text.erase(0, text.find_first_not_of(kSpace));
}

/// A file of nothing but zeros or white space is one whose writing a full disk or a power cut broke off.
std::string read_or_create_secret(Disk& disk, const std::filesystem::path& file) {
    std::string found = disk.read_whole(file, kMaxFileBytes).value_or("");
    if (trimmed_text(found).find_first_not_of('\0') != std::string::npos) {
        // Whoever made it may have been killed before its name was on the disk.
        try_on_disk([&] { disk.sync_folder(file.parent_path()); });
        return found;
    }
    const std::string line = protocol::to_base64(protocol::random_key()) + "\n";
    disk.write_whole(file, protocol::Bytes(line.begin(), line.end()), Disk::Opening::kSecret);
    return line;
}

protocol::Key parse_key(const std::filesystem::path& file, const std::string& raw) {
    protocol::Key key{};
    std::optional<protocol::Bytes> bytes = protocol::Bytes(raw.begin(), raw.end());
    if (raw.size() != key.size()) {
        const std::string text = trimmed_text(raw);
        bytes = text.size() == 2 * key.size() ? protocol::from_hex(text) : protocol::from_base64(text);
    }
    if (!bytes || bytes->size() != key.size()) {
        throw content::file_error(file,
                                  "a key is 32 bytes: raw, as 64 hexadecimal digits or in Base64, saved as UTF-8");
    }
    std::ranges::copy(*bytes, key.begin());
    return key;
}

}  // namespace

std::string read_admin_token(const std::filesystem::path& file) {
    std::string token = trimmed_text(content::read_file(file, kMaxFileBytes));
    if (token.empty() || std::ranges::any_of(token, [](unsigned char c) { return c < ' ' || c > '~'; })) {
        throw content::file_error(
            file, "an admin token is one line of ASCII text; if it looks like that, save the file as UTF-8");
    }
    if (token.size() < kMinAdminTokenLength) {
        throw content::file_error(file, "an admin token has at least " + std::to_string(kMinAdminTokenLength) +
                                            " characters; `head -c 32 /dev/urandom | base64` makes one");
    }
    return token;
}

std::string read_or_create_admin_token(const std::filesystem::path& file) {
    read_or_create_secret(system_disk(), file);
    return read_admin_token(file);
}

protocol::Key read_or_create_key(Disk& disk, const std::filesystem::path& file) {
    return parse_key(file, read_or_create_secret(disk, file));
}

protocol::Key read_key(const std::filesystem::path& file) {
    const protocol::Key key = parse_key(file, content::read_file(file, kMaxFileBytes));
    if (key == protocol::Key{}) {
        throw content::file_error(
            file, "the key is all zeros, so anybody could make tokens; `head -c 32 /dev/urandom` makes a key");
    }
    return key;
}

}  // namespace crumple::server
