// From a tree to the model's structs, in C++ or C. What is absent or of another type becomes zero or empty.
#pragma once

#include <limits>

#include "server/bindings/to_value.h"

namespace crumple::server {

/// Keeps what C structs point to.
class Arena {
public:
    template <class T>
    T* make(std::size_t count = 1) {
        const auto items = std::make_shared<std::vector<T>>(count);
        blocks_.push_back(items);
        return items->data();
    }
    const std::string& keep(std::string text) { return *make<std::string>() = std::move(text); }
    void clear() { blocks_.clear(); }

private:
    std::vector<std::shared_ptr<void>> blocks_;
};

/// A table's member, as text if it is JSON, and decoded if it had to be written in Base64. Null if it is absent.
content::Value member_of(const content::Value& table, std::string_view key, FieldForm form = FieldForm::kRequired);

template <class T>
void from_value(const content::Value& from, T& to, Arena& arena) {
    using List = content::Value::List;
    const std::span<const content::Value> items =
        from.as<List>() != nullptr ? *from.as<List>() : std::span<const content::Value>{};
    if constexpr (OneOf<T, bool, std::int32_t>) {
        to = from.as<bool>() != nullptr && *from.as<bool>();
    } else if constexpr (std::same_as<T, Posture>) {
        to = static_cast<Posture>((std::ranges::find(kPostureNames, from.text()) - kPostureNames.begin()) % 3);
    } else if constexpr (std::integral<T>) {
        using Limits = std::numeric_limits<T>;
        to = static_cast<T>(std::clamp<std::int64_t>(from.integer().value_or(0), Limits::min(), Limits::max()));
    } else if constexpr (std::floating_point<T>) {
        constexpr double kMost = std::numeric_limits<T>::max();
        to = static_cast<T>(std::clamp(from.number().value_or(0), -kMost, kMost));
    } else if constexpr (std::same_as<T, std::string>) {
        to = from.text();
    } else if constexpr (std::same_as<T, const char*>) {
        to = arena.keep(std::string(from.text())).c_str();
    } else if constexpr (CList<T>) {
        const std::span made(arena.make<std::remove_cvref_t<decltype(*to.items)>>(items.size()), items.size());
        from_value(from, made, arena);
        to = {made.data(), made.size()};
    } else if constexpr (std::ranges::range<T>) {
        if constexpr (requires { to.resize(0); }) to.resize(items.size());
        for (std::size_t i = 0; i < std::min(items.size(), std::size(to)); ++i) from_value(items[i], to[i], arena);
    } else if constexpr (HasFieldList<T>) {
        list_fields(to, [&](const char* key, auto& member, FieldForm form) {
            from_value(member_of(from, key, form), member, arena);
        });
    } else {
        to.reset();
        if (from.as<std::monostate>() == nullptr) from_value(from, to.emplace(), arena);
    }
}

/// For a C++ struct.
template <class T>
T from_value(const content::Value& from) {
    T to{};
    Arena unused;
    from_value(from, to, unused);
    return to;
}

}  // namespace crumple::server
