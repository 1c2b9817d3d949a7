#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace crumple::content {

bool is_utf8(std::string_view bytes);

std::string_view without_byte_order_mark(std::string_view bytes);

/// The text of a UTF-8 file, without its byte order mark if it has one. For any other bytes it throws InputError, which
/// starts "SOURCE:LINE: ", or "line LINE: " if `source` is empty.
std::string_view decode_text(std::string_view bytes, std::string_view source = {});

/// `bytes` with U+FFFD in place of whatever is not UTF-8.
std::string replace_stray_bytes(std::string_view bytes);

/// The line, from 1, that holds the byte at `offset`.
std::size_t line_at(std::string_view text, std::size_t offset);

/// `text` with control characters and stray bytes escaped, so that it is safe on a terminal and stays on one line.
std::string printable(std::string_view text);

/// A user's word for a message: printable, in quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

std::string lower_case(std::string_view text);

std::string joined(std::span<const std::string_view> words, std::string_view separator);
std::string joined(std::span<const std::string> words, std::string_view separator);

/// The candidate that takes the fewest edits to reach, or an empty view if there is none.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

/// Whether `word` looks like a misspelling of `known`.
bool is_near(std::string_view word, std::string_view known);

/// Whether `text` fits `pattern`, in which * is any run of characters and ? is any one.
bool matches_pattern(std::string_view pattern, std::string_view text);

}  // namespace crumple::content
