#include "content/vehicles/type_layers.h"

#include "content/built_in/built_in.h"

namespace crumple::content {

TypeLayers::TypeLayers(const Field& type) {
    constexpr std::size_t kMostBases = 8;
    for (Field source = type;;) {
        if (source.is<Value::Table>()) {
            tables_.push_back(source);
        } else {
            tables_.emplace_back(documents_.emplace_back(source.open("vehicles")));
            if (built_in_text("vehicles", source.text())) ++built_in_count_;
        }
        source = tables_.back()["based_on"];
        if (!source) break;
        if (tables_.size() > kMostBases)
            source.fail("leads through more than 8 types; is one of them based on itself?");
    }
    std::ranges::reverse(tables_);
}

std::span<const Field> TypeLayers::shapeless() const {
    std::size_t count = 0;
    while (count < own().size() && !tables_[tables_.size() - 1 - count]["shape"]) ++count;
    return all().last(count);
}

bool is_given(std::span<const Field> tables, std::initializer_list<std::string_view> path) {
    return std::ranges::any_of(tables, [&](Field field) {
        for (const std::string_view key : path) {
            if (!field.is<Value::Table>()) return false;
            field = field[key];
        }
        return bool{field};
    });
}

Document without_keys(const Field& table, const Keys& keys) {
    Document copy = table.copy();
    if (auto* members = std::get_if<Value::Table>(&copy.root.data))
        std::erase_if(*members, [&](const Value::Member& member) { return std::ranges::count(keys, member.key) != 0; });
    return copy;
}

}  // namespace crumple::content
