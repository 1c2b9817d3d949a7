#include "content/text/value.h"

#include <cmath>

#include <fmt/core.h>

#include "content/text/text.h"

namespace crumple::content {

std::optional<double> Value::number() const {
    if (const auto* whole = as<std::int64_t>()) return static_cast<double>(*whole);
    if (const auto* real = as<double>()) return *real;
    return std::nullopt;
}

std::optional<std::int64_t> Value::integer() const {
    if (const auto* whole = as<std::int64_t>()) return *whole;
    const auto* real = as<double>();
    if (real != nullptr && std::abs(*real) <= 0x1p53 && *real == std::floor(*real))
        return static_cast<std::int64_t>(*real);
    return std::nullopt;
}

std::string_view Value::text() const {
    const auto* words = as<std::string>();
    return words != nullptr ? std::string_view(*words) : std::string_view();
}

const Value* Value::find(std::string_view key) const {
    if (const auto* table = as<Table>()) {
        for (const Member& member : *table) {
            if (member.key == key) return &member.value;
        }
    }
    return nullptr;
}

void Value::set(std::string key, Value value) {
    value.line = line;
    value.file = file;
    std::get<Table>(data).push_back({std::move(key), std::move(value)});
}

std::string Value::describe() const {
    if (const auto* flag = as<bool>()) return *flag ? "true" : "false";
    if (const auto* whole = as<std::int64_t>()) return fmt::format("{}", *whole);
    if (const auto* real = as<double>()) return fmt::format("{}", *real);
    if (const auto* text = as<std::string>()) return "the text " + in_quotes(*text);
    if (const auto* list = as<List>()) return fmt::format("a list of {}", list->size());
    if (as<Table>() != nullptr) return "a table";
    return line == 0 ? "null" : "a date or time";
}

}  // namespace crumple::content
