#include <algorithm>

#include <fmt/core.h>
#include <toml++/toml.h>

#include "content/text/text.h"
#include "content/text/value.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

constexpr std::size_t kMaxKeyParts = 16;

[[noreturn]] void fail(std::string_view source, std::size_t line, std::string_view cause) {
    throw InputError(fmt::format("{}:{}: {}", source, line, cause));
}

std::string_view line_text(std::string_view text, std::size_t line) {
    for (; line > 1 && text.find('\n') != std::string_view::npos; --line) text.remove_prefix(text.find('\n') + 1);
    return text.substr(0, text.find_first_of("\r\n"));
}

/// The offset just past the string that opens at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
    const char quote = text[start];
    const std::string_view triple = quote == '"' ? R"(""")" : "'''";
    const std::string_view mark = triple.substr(0, text.substr(start).starts_with(triple) ? 3 : 1);
    for (std::size_t at = start + mark.size(); at < text.size(); at += quote == '"' && text[at] == '\\' ? 2 : 1) {
        if (text.substr(at).starts_with(mark)) return text.find_first_not_of(quote, at);
    }
    return text.size();
}

/// toml++ limits the nesting of brackets but not that of dotted keys, which it walks by recursion.
void check_dotted_keys(std::string_view text, std::string_view source) {
    std::size_t dots = 0;
    for (std::size_t at = 0; at < text.size();) {
        const char letter = text[at];
        if (letter == '.' && ++dots == kMaxKeyParts) {
            fail(source, line_at(text, at),
                 fmt::format("a dotted key has more than the limit of {} parts", kMaxKeyParts));
        }
        if (letter == ',' || letter == '=' || letter == '\n') dots = 0;
        at = letter == '"' || letter == '\'' ? end_of_string(text, at) : letter == '#' ? text.find('\n', at) : at + 1;
    }
}

/// Empties `node` on the way, so that a large scene is never in memory twice.
Value convert(toml::node& node, std::size_t depth, std::string_view source) {
    Value value{.line = node.source().begin.line};
    if (depth > kMaxNesting)
        fail(source, value.line, fmt::format("nests deeper than the limit of {} levels", kMaxNesting));
    if (toml::table* table = node.as_table()) {
        auto& members = value.data.emplace<Value::Table>();
        members.reserve(table->size());
        for (auto&& [key, member] : *table)
            members.push_back({std::string(key.str()), convert(member, depth + 1, source)});
        table->clear();
    } else if (toml::array* array = node.as_array()) {
        auto& items = value.data.emplace<Value::List>();
        items.reserve(array->size());
        for (toml::node& item : *array) items.push_back(convert(item, depth + 1, source));
        array->clear();
    } else if (const auto* text = node.as_string()) {
        value.data = text->get();
    } else if (const auto* whole = node.as_integer()) {
        value.data = whole->get();
    } else if (const auto* real = node.as_floating_point()) {
        value.data = real->get();
    } else if (const auto* flag = node.as_boolean()) {
        value.data = flag->get();
    }
    return value;
}

/// TOML 1.1 lets an inline table have line breaks, comments and a last comma. toml++ tells them only by its words.
bool needs_later_toml(std::string_view description) {
    const auto says = [&](std::string_view words) { return description.find(words) != std::string_view::npos; };
    return says("inline table") &&
           (says(R"(saw '\n')") || says(R"(saw '\r')") || says("saw '#'") || says("dangling comma"));
}

}  // namespace

Value parse_toml(std::string_view text, std::string_view source) {
    text = decode_text(text, source);
    check_dotted_keys(text, source);
    try {
        toml::table root = toml::parse(text);
        return convert(root, 0, source);
    } catch (const toml::parse_error& error) {
        const std::size_t line = error.source().begin.line;
        const std::string quoted = in_quotes(line_text(text, line));
        if (needs_later_toml(error.description())) {
            fail(source, line,
                 fmt::format("scenes and settings are TOML 1.0, where an inline table {{ ... }} must close on the line "
                             "that opens it, with no comma after its last value; write it on one line, or as dotted "
                             "keys such as shape.box = [1, 1, 1], in {}",
                             quoted));
        }
        fail(source, line, fmt::format("{}, in {}", printable(error.description()), quoted));
    }
}

}  // namespace crumple::content
