#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace crumple::content {

/// The offset of the first byte that is not well-formed UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view text);

/// A text file's bytes without a byte order mark, and in UTF-8 if the mark said UTF-16.
std::string decode_text(std::string bytes);

/// `text` if it is UTF-8; otherwise it is read as Latin-1, which older exporters write.
std::string as_utf8(std::string_view text);

/// `text` with control characters and stray bytes escaped, so that it is safe on a terminal and stays on one line.
std::string printable(std::string_view text);

/// A user's word for a message: printable, in quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

std::string lower_case(std::string_view text);

/// The candidate that takes the fewest edits to reach, or an empty view if there is none.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

/// Whether `text` fits `pattern`, in which * is any run of characters and ? is any one.
bool matches_pattern(std::string_view pattern, std::string_view text);

}  // namespace crumple::content
