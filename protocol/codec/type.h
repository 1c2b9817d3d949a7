// Describes C++ types at run time. Only these small tables are templates: the encoder, the decoder, the schema printer
// and the comparison are ordinary functions that walk them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "sim/math/fields.h"
#include "sim/math/heap_optional.h"
#include "sim/math/heap_variant.h"
#include "sim/math/rotation.h"

namespace crumple::protocol {

enum class Kind : std::uint8_t {
    kBool,
    kInteger,  ///< Also enums and Fixed.
    kWide,
    kTuple,  ///< Vec3 and Quat.
    kText,
    kList,    ///< std::vector and std::array.
    kChoice,  ///< Variants and optionals.
    kTable,   ///< A struct with CRUMPLE_FIELDS.
};

struct Type;

/// A function, so that a type may contain a list of itself.
using TypeLink = const Type& (*)();

/// A table's field, or a choice's alternative, which has only a type.
struct Member {
    TypeLink type = nullptr;
    std::string_view name;
    std::size_t offset = 0;
};

/// Where a list's elements or a choice's alternative are, with how many or which.
struct Contents {
    const void* data = nullptr;
    std::size_t number = 0;
};

struct Type {
    Kind kind = Kind::kInteger;
    /// In memory.
    std::size_t size = 0;

    // Numbers.
    bool is_signed = false;
    std::uint64_t last = std::numeric_limits<std::uint64_t>::max();
    int fraction_bits = 0;
    /// Powers of kilograms, metres and seconds.
    std::array<int, 3> dimension = {};

    // Tuples and lists.
    TypeLink element = nullptr;
    /// Of a tuple or an array.
    std::optional<std::size_t> fixed_count;

    // Tables and choices.
    std::string_view name;
    std::vector<Member> members;
    bool may_be_empty = false;
    /// A default-constructed table.
    const void* defaults = nullptr;

    Contents (*contents)(const void* value) = nullptr;
    /// Makes a table its default, a list `number` defaults long, or a choice the default of alternative `number`, and
    /// returns where that is. An optional's number 1 empties it.
    void* (*prepare)(void* value, std::size_t number) = nullptr;
};

/// The same object for the same T.
template <class T>
const Type& type_of();

namespace describing {

template <class T>
using Tag = std::type_identity<T>;

template <class T>
    requires std::is_integral_v<T>
Type describe(Tag<T>) {
    if constexpr (std::is_same_v<T, bool>) return {.kind = Kind::kBool, .last = 1};
    return {.is_signed = std::is_signed_v<T>};
}

template <class T>
    requires std::is_enum_v<T>
Type describe(Tag<T>) {
    Type type = describe(Tag<std::underlying_type_t<T>>{});
    if constexpr (sim::BoundedEnum<T>) type.last = static_cast<std::uint64_t>(last_value(T{}));
    return type;
}

template <sim::Quantity T>
Type describe(Tag<T>) {
    Type type{.kind = Kind::kWide, .is_signed = true};
    type.dimension = {T::Dim::kKilograms, T::Dim::kMetres, T::Dim::kSeconds};
    if constexpr (sim::FixedPoint<T>) {
        type.kind = Kind::kInteger;
        type.is_signed = std::is_signed_v<typename T::Rep>;
        type.fraction_bits = T::kFractionBits;
    }
    return type;
}

template <class T>
Type describe(Tag<sim::Vec3<T>>) {
    static_assert(sizeof(sim::Vec3<T>) == 3 * sizeof(T));
    return {.kind = Kind::kTuple, .element = type_of<T>, .fixed_count = 3};
}

inline Type describe(Tag<sim::Quat>) {
    static_assert(sizeof(sim::Quat) == 4 * sizeof(sim::Ratio));
    return {.kind = Kind::kTuple, .element = type_of<sim::Ratio>, .fixed_count = 4};
}

inline Type describe(Tag<std::string>) { return {.kind = Kind::kText}; }

template <class List>
Contents elements_of(const void* value) {
    const auto& list = *static_cast<const List*>(value);
    return {list.data(), list.size()};
}

template <class T>
Type describe(Tag<std::vector<T>>) {
    static_assert(!std::is_same_v<T, bool>, "a vector<bool> has no elements to point at: use std::uint8_t");
    const auto prepare = [](void* value, std::size_t count) -> void* {
        return (*static_cast<std::vector<T>*>(value) = std::vector<T>(count)).data();
    };
    return {.kind = Kind::kList, .element = type_of<T>, .contents = elements_of<std::vector<T>>, .prepare = prepare};
}

template <class T, std::size_t kCount>
Type describe(Tag<std::array<T, kCount>>) {
    using Array = std::array<T, kCount>;
    return {.kind = Kind::kList,
            .element = type_of<T>,
            .fixed_count = kCount,
            .contents = elements_of<Array>,
            .prepare = [](void* value, std::size_t) -> void* { return static_cast<Array*>(value)->data(); }};
}

template <sim::Optional T>
Type describe(Tag<T>) {
    const auto contents = [](const void* value) {
        const auto& optional = *static_cast<const T*>(value);
        return optional ? Contents{&*optional, 0} : Contents{nullptr, 1};
    };
    const auto prepare = [](void* value, std::size_t index) -> void* {
        auto& optional = *static_cast<T*>(value);
        optional.reset();
        return index == 0 ? &optional.emplace() : nullptr;
    };
    return {.kind = Kind::kChoice,
            .members = {{type_of<typename T::value_type>}},
            .may_be_empty = true,
            .contents = contents,
            .prepare = prepare};
}

template <class Variant, std::size_t... kIndex>
Type describe_variant(std::index_sequence<kIndex...>) {
    const auto contents = [](const void* value) {
        const auto* variant = static_cast<const Variant*>(value);
        return Contents{std::array<const void*, sizeof...(kIndex)>{std::get_if<kIndex>(variant)...}[variant->index()],
                        variant->index()};
    };
    const auto prepare = [](void* value, std::size_t index) {
        void* chosen = nullptr;
        ((chosen = index == kIndex ? &static_cast<Variant*>(value)->template emplace<kIndex>() : chosen), ...);
        return chosen;
    };
    return {.kind = Kind::kChoice,
            .members = {Member{type_of<std::variant_alternative_t<kIndex, Variant>>}...},
            .contents = contents,
            .prepare = prepare};
}

template <class... Alternatives>
Type describe(Tag<std::variant<Alternatives...>>) {
    return describe_variant<std::variant<Alternatives...>>(std::index_sequence_for<Alternatives...>{});
}

template <class... Alternatives>
Type describe(Tag<sim::HeapVariant<Alternatives...>>) {
    using Variant = sim::HeapVariant<Alternatives...>;
    const auto contents = [](const void* value) {
        const auto& variant = *static_cast<const Variant*>(value);
        return variant.visit([&](const auto& held) { return Contents{&held, variant.index()}; });
    };
    return {.kind = Kind::kChoice,
            .members = {Member{type_of<Alternatives>}...},
            .contents = contents,
            .prepare = [](void* value, std::size_t index) { return static_cast<Variant*>(value)->reset_to(index); }};
}

inline Type describe(Tag<std::monostate>) {
    return {.kind = Kind::kTable, .name = "Nothing", .prepare = [](void* value, std::size_t) { return value; }};
}

void add_field(Type& table, std::string_view name, TypeLink type, const void* default_field);

template <sim::HasFields T>
Type describe(Tag<T>) {
    static const T defaults{};
    Type type{.kind = Kind::kTable, .name = T::kTypeName, .defaults = &defaults};
    type.prepare = [](void* value, std::size_t) -> void* { return &(*static_cast<T*>(value) = T{}); };
    sim::for_each_field(defaults, [&type]<class Field>(std::string_view name, const Field& field) {
        add_field(type, name, type_of<Field>, &field);
    });
    return type;
}

Type with_size(Type type, std::size_t size);

}  // namespace describing

template <class T>
const Type& type_of() {
    static const Type type = describing::with_size(describing::describe(describing::Tag<T>{}), sizeof(T));
    return type;
}

}  // namespace crumple::protocol

// The simulation's large types are described once, in world_types.cpp, and not in each file that stores one.
namespace crumple::sim {
struct Asset;
struct BodyMotion;
struct Command;
struct Event;
struct Scene;
struct Snapshot;
struct StructureDelta;
struct WorldSettings;
}  // namespace crumple::sim

namespace crumple::protocol {
extern template const Type& type_of<sim::Asset>();
extern template const Type& type_of<sim::BodyMotion>();
extern template const Type& type_of<sim::Command>();
extern template const Type& type_of<sim::Event>();
extern template const Type& type_of<sim::Scene>();
extern template const Type& type_of<sim::Snapshot>();
extern template const Type& type_of<sim::StructureDelta>();
extern template const Type& type_of<sim::WorldSettings>();
}  // namespace crumple::protocol
