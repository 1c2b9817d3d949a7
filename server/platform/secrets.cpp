#include "server/platform/secrets.h"

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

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

void create_if_missing(const std::filesystem::path& file) {
    if (content::file_exists(file)) {
        return;
    }
    const std::string line = protocol::to_base64(protocol::random_key()) + "\n";
    const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    const bool written = descriptor >= 0 && ::write(descriptor, line.data(), line.size()) == std::ssize(line);
    const std::string cause = std::generic_category().message(errno);
    if (descriptor >= 0) {
        ::close(descriptor);
        if (!written) {
            ::unlink(file.c_str());
        }
    }
    if (!written) {
        throw content::file_error(file, "cannot be written: " + cause);
    }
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
    create_if_missing(file);
    return read_admin_token(file);
}

protocol::Key read_or_create_key(const std::filesystem::path& file) {
    create_if_missing(file);
    return read_key(file);
}

protocol::Key read_key(const std::filesystem::path& file) {
    protocol::Key key{};
    const std::string raw = content::read_file(file, kMaxFileBytes);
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

}  // namespace crumple::server
