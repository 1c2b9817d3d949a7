#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "content/text/numbers.h"
#include "content/text/text.h"

namespace crumple::content {

/// Walks the statements of an OBJ or MTL file, joining continued lines and dropping comments.
class ObjLines {
public:
    explicit ObjLines(std::string_view bytes) : rest_(without_byte_order_mark(bytes)) {}

    /// Moves to the next statement, or returns false at the end.
    bool next();

    std::size_t line() const { return line_; }
    std::string_view keyword() const { return keyword_; }
    const std::vector<std::string_view>& arguments() const { return arguments_; }
    /// The arguments from `first` on as they were typed, for names and paths that hold spaces.
    std::string_view text_from(std::size_t first) const;
    /// The same for a name such as "Material #25", in which only a # that stands alone begins a comment.
    std::string_view name_from(std::size_t first) const;

private:
    std::string_view take_line();

    std::string_view rest_;
    std::size_t line_ = 0;
    std::string_view keyword_;
    std::vector<std::string_view> arguments_;
    /// The words from the first that begins with #, up to a # that stands alone.
    std::vector<std::string_view> hashed_words_;
};

/// Some exporters write a plus sign.
template <class Number>
std::optional<Number> parse_obj_number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    return to_number<Number>(word);
}

}  // namespace crumple::content
