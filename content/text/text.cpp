#include "content/text/text.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <fmt/core.h>

namespace crumple::content {
namespace {

constexpr std::size_t kLongestQuote = 120;

bool is_continuation(char byte) { return (static_cast<std::uint8_t>(byte) & 0xC0) == 0x80; }

/// The length of the well-formed character that starts `text`, or 0.
std::size_t character_length(std::string_view text) {
    const auto lead = static_cast<std::uint8_t>(text[0]);
    if (lead < 0x80) return 1;
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
    std::uint32_t code = lead & (0x7FU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if (!is_continuation(byte)) return 0;
        code = code << 6 | (static_cast<std::uint8_t>(byte) & 0x3FU);
    }
    const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    const bool surrogate = code >= 0xD800 && code < 0xE000;
    return overlong || surrogate || code > 0x10FFFF ? 0 : length;
}

void append_utf8(std::string& text, std::uint32_t code) {
    const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    const std::uint32_t lead_mark = tail == 0 ? 0 : 0xFF80U >> tail;
    text += static_cast<char>(lead_mark | code >> (6 * tail));
    for (int shift = 6 * (tail - 1); shift >= 0; shift -= 6) text += static_cast<char>(0x80 | (code >> shift & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) -> std::uint32_t {
        return static_cast<std::uint8_t>(bytes[at + (big_endian ? 0 : 1)]) << 8 |
               static_cast<std::uint8_t>(bytes[at + (big_endian ? 1 : 0)]);
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        std::uint32_t code = unit(at);
        if ((code & 0xFC00) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00) == 0xDC00) {
            at += 2;
            code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
        }
        append_utf8(text, code);
    }
    return text;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            // A changed letter costs as much as a dropped and an added one, which favours words that share letters.
            const std::size_t changed = diagonal + (letter == b[j - 1] ? 0 : 2);
            diagonal = row[j];
            row[j] = std::min({changed, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

std::size_t next_character(std::string_view text, std::size_t at) {
    return at + std::max<std::size_t>(1, character_length(text.substr(at)));
}

}  // namespace

std::size_t find_invalid_utf8(std::string_view text) {
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t length = character_length(text.substr(at));
        if (length == 0) return at;
        at += length;
    }
    return std::string_view::npos;
}

std::string decode_text(std::string bytes) {
    const bool big_endian = bytes.starts_with("\xFE\xFF");
    if (big_endian || bytes.starts_with("\xFF\xFE")) return from_utf16(std::string_view(bytes).substr(2), big_endian);
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    return bytes;
}

std::string as_utf8(std::string_view text) {
    if (find_invalid_utf8(text) == std::string_view::npos) return std::string(text);
    std::string converted;
    for (const char byte : text) append_utf8(converted, static_cast<std::uint8_t>(byte));
    return converted;
}

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const auto lead = static_cast<std::uint8_t>(text[0]);
        const std::size_t length = character_length(text);
        const bool c1_control = length == 2 && lead == 0xC2 && static_cast<std::uint8_t>(text[1]) < 0xA0;
        const bool escaped = length == 0 || lead < 0x20 || lead == 0x7F || c1_control;
        shown += escaped ? fmt::format("\\x{:02x}", lead) : std::string(text.substr(0, length));
        text.remove_prefix(escaped ? 1 : length);
    }
    return shown;
}

std::string in_quotes(std::string_view text) {
    std::size_t end = 0;
    while (end < std::min(text.size(), kLongestQuote)) end = next_character(text, end);
    return fmt::format("\"{}{}\"", printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates) {
    const std::string wanted = lower_case(word.substr(0, kLongestQuote));
    std::string_view nearest;
    std::size_t least = SIZE_MAX;
    for (const std::string_view candidate : candidates) {
        const std::size_t distance = edit_distance(wanted, lower_case(candidate));
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
    std::size_t in_pattern = 0;
    std::size_t in_text = 0;
    std::size_t after_star = 0;
    std::size_t star_end = 0;
    while (in_text < text.size()) {
        const bool more = in_pattern < pattern.size();
        if (more && pattern[in_pattern] == '*') {
            after_star = ++in_pattern;
            star_end = in_text;
        } else if (more && (pattern[in_pattern] == '?' || pattern[in_pattern] == text[in_text])) {
            in_text = pattern[in_pattern++] == '?' ? next_character(text, in_text) : in_text + 1;
        } else if (after_star != 0) {
            in_pattern = after_star;
            in_text = star_end = next_character(text, star_end);
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

}  // namespace crumple::content
