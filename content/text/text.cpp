#include "content/text/text.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <vector>

#include <fmt/core.h>
#include <utf8/unchecked.h>

#include "crumple/error.h"

namespace crumple::content {
namespace {

constexpr std::size_t kLongestQuote = 120;

/// The length of the well-formed character that starts `text`, or 0.
std::size_t character_length(std::string_view text) {
    constexpr std::size_t kLongestCharacter = 4;
    const std::string_view start = text.substr(0, kLongestCharacter);
    auto end = start.begin();
    if (utf8::find_invalid(start.begin(), start.end()) != start.begin()) utf8::unchecked::next(end);
    return static_cast<std::size_t>(end - start.begin());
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

bool is_utf8(std::string_view bytes) { return utf8::is_valid(bytes.begin(), bytes.end()); }

std::string_view without_byte_order_mark(std::string_view bytes) {
    return bytes.substr(utf8::starts_with_bom(bytes.begin(), bytes.end()) ? sizeof utf8::bom : 0);
}

std::string_view decode_text(std::string_view bytes, std::string_view source) {
    const std::string_view text = without_byte_order_mark(bytes);
    // A zero is well-formed, but no text has one. Some exporters pad the end with them.
    const std::string_view before_zero = text.substr(0, text.find('\0'));
    const auto stray =
        static_cast<std::size_t>(utf8::find_invalid(before_zero.begin(), before_zero.end()) - before_zero.begin());
    if (text.find_first_not_of('\0', stray) == std::string_view::npos) return before_zero;

    constexpr std::size_t kContextBytes = 40;
    const std::size_t line_start = text.substr(0, stray).find_last_of("\r\n") + 1;
    const std::size_t first = std::max(line_start, stray - std::min(stray, kContextBytes));
    throw InputError(fmt::format("{}{}{}: is not UTF-8 text, at the end of {}; save the file as UTF-8", source,
                                 source.empty() ? "line " : ":", line_at(text, stray),
                                 in_quotes(text.substr(first, stray + 1 - first))));
}

std::string replace_stray_bytes(std::string_view bytes) {
    std::string text;
    // The checked form throws at a character that the end cuts short.
    utf8::unchecked::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(text));
    return text;
}

std::size_t line_at(std::string_view text, std::size_t offset) {
    const std::string_view before = text.substr(0, offset);
    return 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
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

std::string joined(std::span<const std::string_view> words, std::string_view separator) {
    std::string text;
    for (std::size_t i = 0; i < words.size(); ++i) text.append(i == 0 ? "" : separator).append(words[i]);
    return text;
}

std::string joined(std::span<const std::string> words, std::string_view separator) {
    return joined(std::vector<std::string_view>(words.begin(), words.end()), separator);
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

bool is_near(std::string_view word, std::string_view known) {
    constexpr std::size_t kShortestStem = 3;
    const std::string wanted = lower_case(word.substr(0, kLongestQuote));
    if (wanted.size() >= kShortestStem && known.starts_with(wanted)) return true;
    // They share at least three fifths of their letters, in order.
    return 5 * edit_distance(wanted, lower_case(known)) <= 2 * (wanted.size() + known.size());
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
