// From the model's structs, in C++ or C, to the tree that readers and scripts take.
#pragma once

#include <algorithm>
#include <ranges>

#include "content/text/value.h"
#include "server/bindings/field_lists.h"

namespace crumple::server {

inline constexpr std::array<std::string_view, 3> kPostureNames{"stand", "crouch", "prone"};

template <class T>
concept HasFieldList = requires(T& value) { list_fields(value, [](const char*, auto&, FieldForm) {}); };
template <class T>
concept CList = requires(T list) { std::span(list.items, list.count); };

/// What is zero or empty is left out of a command, for its reader to give the default, but not out of an answer.
enum class Zeros : std::uint8_t { kLeaveOut, kKeep };

/// Does nothing with null. Throws InputError for text that should hold JSON, and does not.
void add_field(content::Value& table, const char* key, content::Value value, FieldForm form, Zeros zeros);

/// Null for what is absent.
template <class T>
content::Value to_value(const T& from, Zeros zeros = Zeros::kLeaveOut) {
    using content::Value;
    if constexpr (OneOf<T, bool, std::int32_t>) {
        return {from != T{}};
    } else if constexpr (std::same_as<T, Posture>) {
        return {std::string(kPostureNames.at(static_cast<std::size_t>(from)))};
    } else if constexpr (std::integral<T>) {
        return {std::int64_t{from}};
    } else if constexpr (std::floating_point<T>) {
        return {double{from}};
    } else if constexpr (std::same_as<T, std::string>) {
        return {from};
    } else if constexpr (std::same_as<T, const char*>) {
        return from != nullptr ? Value{std::string(from)} : Value{};
    } else if constexpr (CList<T>) {
        return from.items != nullptr ? to_value(std::span(from.items, from.count), zeros) : Value{};
    } else if constexpr (std::ranges::range<T>) {
        Value::List list;
        list.reserve(std::size(from));
        for (const auto& item : from) list.push_back(to_value(item, zeros));
        return {std::move(list)};
    } else if constexpr (HasFieldList<T>) {
        Value table{Value::Table{}};
        list_fields(from, [&]<class Member>(const char* key, const Member& member, FieldForm form) {
            if constexpr (std::same_as<Member, const double*>) {
                if (member != nullptr && form != FieldForm::kOptional) {
                    const std::span vector(member, form == FieldForm::kOptionalVec2 ? 2 : 3);
                    return add_field(table, key, to_value(vector), form, zeros);
                }
            }
            add_field(table, key, to_value(member, zeros), form, zeros);
        });
        return table;
    } else {
        return from ? to_value(*from, zeros) : Value{};
    }
}

/// A whole command, as in {"explode": {...}}.
Command command_of(std::string_view action, content::Value keys);

}  // namespace crumple::server
