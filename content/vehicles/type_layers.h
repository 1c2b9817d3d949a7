#pragma once

#include <deque>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "content/reading/field.h"

namespace crumple::content {

/// The tables that a vehicle type is read from: its last base first, and itself last.
class TypeLayers {
public:
    /// `type` is the name of a built-in vehicle, the path of a file, or a table with a file's keys.
    explicit TypeLayers(const Field& type);
    TypeLayers(const TypeLayers&) = delete;
    TypeLayers& operator=(const TypeLayers&) = delete;

    std::span<const Field> all() const { return tables_; }
    std::span<const Field> built_in() const { return all().first(built_in_count_); }
    /// Those that the scene's author wrote.
    std::span<const Field> own() const { return all().subspan(built_in_count_); }
    /// Those of own() after the last that has a shape. Places in the others are for a shape that a model replaces.
    std::span<const Field> shapeless() const;

private:
    std::deque<Document> documents_;
    std::vector<Field> tables_;
    std::size_t built_in_count_ = 0;
};

/// Whether any of the tables has a key, such as {"engine", "torque"}.
bool is_given(std::span<const Field> tables, std::initializer_list<std::string_view> path);

/// A copy of a table, which must be present, without these keys. Messages about it still name the table's place.
Document without_keys(const Field& table, const Keys& keys);

}  // namespace crumple::content
