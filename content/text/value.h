#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace crumple::content {

/// How deep lists and tables may nest in a TOML or JSON text.
inline constexpr std::size_t kMaxNesting = 64;

/// A parsed TOML or JSON value. One tree for both lets a command have one reader, and keeps the parsers' headers,
/// which are slow to compile, in one file each.
struct Value {
    struct Member;
    using List = std::vector<Value>;
    using Table = std::vector<Member>;

    /// The first alternative is JSON's null, or one of TOML's dates and times.
    std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Table> data;
    /// From 1, or 0 in JSON.
    std::uint32_t line = 0;
    /// In a tree that joins several files: 0 for the first, and from 1 for those that it includes.
    std::uint32_t file = 0;

    template <class T>
    const T* as() const {
        return std::get_if<T>(&data);
    }
    /// An integer counts as a number.
    std::optional<double> number() const;
    /// A number without a fraction counts as an integer.
    std::optional<std::int64_t> integer() const;
    /// Empty unless this is text.
    std::string_view text() const;
    /// The member so named, if this is a table that has one.
    const Value* find(std::string_view key) const;
    /// Adds a member to this table, on the table's own line.
    void set(std::string key, Value value);
    /// For messages: "a list of 2", "the text \"abc\"" and so on.
    std::string describe() const;
};

struct Value::Member {
    std::string key;
    Value value;
};

/// Both skip a byte order mark, and throw InputError with a message that starts with `source`.
Value parse_toml(std::string_view text, std::string_view source);
Value parse_json(std::string_view text, std::string_view source);

/// On one line unless `indent` is given, with a table's members in order of key. What is not UTF-8 in a text becomes
/// U+FFFD.
std::string to_json(const Value& value, int indent = -1);

}  // namespace crumple::content
