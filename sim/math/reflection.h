// Describes C++ types at run time. Only these small tables are templates: hashing, comparing, encoding, decoding and
// printing are ordinary functions that walk them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "sim/math/fields.h"
#include "sim/math/heap_optional.h"
#include "sim/math/rotation.h"

/// A large type's table takes seconds to compile. So its header ends with the first of these, and one source file has
/// the second, both outside any namespace.
#define CRUMPLE_DECLARE_TYPE(T) extern CRUMPLE_DEFINE_TYPE(T)
#define CRUMPLE_DEFINE_TYPE(T) template const crumple::sim::reflection::Type& crumple::sim::reflection::type_of<T>()

/// Copying, moving and destroying a variant of many structs takes a second to compile, in each file that does so. A
/// struct that derives from one has the first of these in its body, and one source file has the second.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CRUMPLE_DECLARE_VARIANT(Name)       \
    using Variant = variant;                \
    using variant::variant;                 \
    Name();                                 \
    Name(const Name& other);                \
    Name(Name&& other) noexcept;            \
    Name& operator=(const Name& other);     \
    Name& operator=(Name&& other) noexcept; \
    ~Name()
#define CRUMPLE_DEFINE_VARIANT(Name)                        \
    Name::Name() = default;                                 \
    Name::Name(const Name& other) = default;                \
    Name::Name(Name&& other) noexcept = default;            \
    Name& Name::operator=(const Name& other) = default;     \
    Name& Name::operator=(Name&& other) noexcept = default; \
    Name::~Name() = default
// NOLINTEND(bugprone-macro-parentheses)

namespace crumple::sim {

template <class First, class... Others>
class HeapVariant;
template <class T>
class Boxed;

/// Holds the place, among a stored variant's alternatives, of one that has moved to another variant. It is stored as a
/// T. The struct that holds both variants has a migrate(), so that only a decoder ever sees one of these.
template <class T>
struct Relocated {
    T value;

    bool operator==(const Relocated&) const = default;
};

namespace reflection {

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
    /// The table holds a pointer to the value: see Boxed.
    bool is_boxed = false;
    /// See CRUMPLE_UNHASHED.
    bool is_hashed = true;
    /// That of its value in the table's defaults.
    std::uint64_t default_hash = 0;

    const void* in(const void* table) const {
        const void* field = static_cast<const std::byte*>(table) + offset;
        return is_boxed ? *static_cast<void* const*>(field) : field;
    }
    void* in(void* table) const { return const_cast<void*>(in(static_cast<const void*>(table))); }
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
    std::span<const Member> members;
    bool may_be_empty = false;
    /// A default-constructed table.
    const void* defaults = nullptr;

    Contents (*contents)(const void* value) = nullptr;
    /// Makes a table its default, a list `number` long, or a choice the default of alternative `number`, and returns
    /// where that is. A list keeps the elements that it has. An optional's number 1 empties it.
    void* (*prepare)(void* value, std::size_t number) = nullptr;
    /// A table's migrate(), if it has one. Whatever has read stored data calls it.
    void (*migrate)(void* value) = nullptr;

    /// Numbers have no padding and one form for each value, so their bytes can be compared.
    bool is_numeric() const { return kind <= Kind::kTuple; }
};

/// The same object for the same T.
template <class T>
const Type& type_of();

/// The raw bits of a bool or an integer, extended by their sign.
std::uint64_t load_bits(const Type& type, const void* value);
void store_bits(const Type& type, void* value, std::uint64_t bits);

bool equal(const Type& type, const void* a, const void* b);

namespace describing {

template <class T>
using Tag = std::type_identity<T>;

template <class T>
    requires std::is_integral_v<T>
constexpr Type describe(Tag<T>) {
    if constexpr (std::is_same_v<T, bool>) return {.kind = Kind::kBool, .last = 1};
    return {.is_signed = std::is_signed_v<T>};
}

template <class T>
    requires std::is_enum_v<T>
constexpr Type describe(Tag<T>) {
    Type type = describe(Tag<std::underlying_type_t<T>>{});
    if constexpr (BoundedEnum<T>) type.last = static_cast<std::uint64_t>(last_value(T{}));
    return type;
}

template <Quantity T>
constexpr Type describe(Tag<T>) {
    Type type{.kind = Kind::kWide, .is_signed = true};
    type.dimension = {T::Dim::kKilograms, T::Dim::kMetres, T::Dim::kSeconds};
    if constexpr (FixedPoint<T>) {
        type.kind = Kind::kInteger;
        type.is_signed = std::is_signed_v<typename T::Rep>;
        type.fraction_bits = T::kFractionBits;
    }
    return type;
}

template <class T>
constexpr Type describe(Tag<Vec3<T>>) {
    static_assert(sizeof(Vec3<T>) == 3 * sizeof(T));
    return {.kind = Kind::kTuple, .element = type_of<T>, .fixed_count = 3};
}

template <std::same_as<Quat> T>
constexpr Type describe(Tag<T>) {
    static_assert(sizeof(T) == 4 * sizeof(T::x));
    return {.kind = Kind::kTuple, .element = type_of<decltype(T::x)>, .fixed_count = 4};
}

constexpr Type describe(Tag<std::string>) { return {.kind = Kind::kText}; }

// What is marked cold below is built for size, and so without inlining a large struct's constructors again and again.

template <class List>
Contents elements_of(const void* value) {
    const auto& list = *static_cast<const List*>(value);
    return {list.data(), list.size()};
}

template <class List>
[[gnu::cold]] void* prepare_list(void* value, std::size_t count) {
    auto& list = *static_cast<List*>(value);
    if constexpr (requires { list.resize(count); }) list.resize(count);
    return list.data();
}

template <class T>
constexpr Type describe(Tag<std::vector<T>>) {
    static_assert(!std::is_same_v<T, bool>, "a vector<bool> has no elements to point at: use std::uint8_t");
    using List = std::vector<T>;
    return {.kind = Kind::kList, .element = type_of<T>, .contents = elements_of<List>, .prepare = prepare_list<List>};
}

template <class T, std::size_t kCount>
constexpr Type describe(Tag<std::array<T, kCount>>) {
    using List = std::array<T, kCount>;
    return {.kind = Kind::kList,
            .element = type_of<T>,
            .fixed_count = kCount,
            .contents = elements_of<List>,
            .prepare = prepare_list<List>};
}

template <class T>
inline constexpr TypeLink kAlternativeType = type_of<T>;
template <class T>
inline constexpr TypeLink kAlternativeType<Relocated<T>> = type_of<T>;

template <class... Alternatives>
inline constexpr Member kAlternatives[] = {{kAlternativeType<Alternatives>}...};

template <class T>
[[gnu::cold]] void* prepare_optional(void* value, std::size_t index) {
    auto& optional = *static_cast<T*>(value);
    optional.reset();
    return index == 0 ? &optional.emplace() : nullptr;
}

template <Optional T>
constexpr Type describe(Tag<T>) {
    const auto contents = [](const void* value) {
        const auto& optional = *static_cast<const T*>(value);
        return optional ? Contents{&*optional, 0} : Contents{nullptr, 1};
    };
    return {.kind = Kind::kChoice,
            .members = kAlternatives<typename T::value_type>,
            .may_be_empty = true,
            .contents = contents,
            .prepare = prepare_optional<T>};
}

template <class Variant, std::size_t... kIndex>
[[gnu::cold]] void* prepare_variant(void* value, std::size_t index) {
    void* chosen = nullptr;
    ((chosen = index == kIndex ? &static_cast<Variant*>(value)->template emplace<kIndex>() : chosen), ...);
    return chosen;
}

template <class Variant, std::size_t... kIndex>
constexpr Type describe_variant(std::index_sequence<kIndex...>) {
    const auto contents = [](const void* value) {
        const auto* variant = static_cast<const Variant*>(value);
        const void* const places[] = {std::get_if<kIndex>(variant)...};
        return Contents{places[variant->index()], variant->index()};
    };
    return {.kind = Kind::kChoice,
            .members = kAlternatives<std::variant_alternative_t<kIndex, Variant>...>,
            .contents = contents,
            .prepare = prepare_variant<Variant, kIndex...>};
}

template <class... Alternatives>
constexpr Type describe(Tag<std::variant<Alternatives...>>) {
    return describe_variant<std::variant<Alternatives...>>(std::index_sequence_for<Alternatives...>{});
}

template <class T>
    requires std::is_base_of_v<typename T::Variant, T>
constexpr Type describe(Tag<T>) {
    return describe(Tag<typename T::Variant>{});
}

template <class... Alternatives>
constexpr Type describe(Tag<HeapVariant<Alternatives...>>) {
    using Variant = HeapVariant<Alternatives...>;
    return {.kind = Kind::kChoice,
            .members = kAlternatives<Alternatives...>,
            .contents = [](const void* value) { return static_cast<const Variant*>(value)->contents(); },
            .prepare = [](void* value, std::size_t index) { return static_cast<Variant*>(value)->reset_to(index); }};
}

template <std::same_as<std::monostate> T>
constexpr Type describe(Tag<T>) {
    return {.kind = Kind::kTable, .name = "Nothing", .prepare = [](void* value, std::size_t) { return value; }};
}

/// One field of a default-constructed struct.
struct DefaultField {
    template <class T>
    DefaultField(const T& field) : type(type_of<T>), address(&field) {}
    template <class T>
    DefaultField(const Boxed<T>& field) : type(type_of<T>), address(&field), is_boxed(true) {}

    TypeLink type;
    const void* address;
    bool is_boxed = false;
};

/// A struct's Type, with the list that it points to. Offsets are not constants, so it is made on first use.
class Table {
public:
    Table(const Type& outline, std::string_view names, std::initializer_list<DefaultField> fields,
          std::span<const void* const> unhashed);
    Table(const Table&) = delete;
    ~Table();

    const Type& type() const { return type_; }

private:
    std::vector<Member> members_;
    Type type_;
};

template <class T>
[[gnu::cold]] void* prepare_table(void* value, std::size_t /*number*/) {
    return &(*static_cast<T*>(value) = T{});
}

template <class T>
[[gnu::cold]] Table make_table() {
    static const T defaults{};
    Type type{.kind = Kind::kTable, .size = sizeof(T), .name = T::kTypeName, .defaults = &defaults};
    type.prepare = prepare_table<T>;
    if constexpr (requires(T& value) { value.migrate(); }) {
        type.migrate = [](void* value) { static_cast<T*>(value)->migrate(); };
    }
    std::span<const void* const> unhashed;
    if constexpr (requires { defaults.with_unhashed_fields(0); }) {
        defaults.with_unhashed_fields([&](const auto&... field) {
            static const void* const addresses[] = {&field...};
            unhashed = addresses;
        });
    }
    return defaults.with_fields(
        [&](const auto&... field) { return Table(type, T::kFieldNames, {field...}, unhashed); });
}

constexpr Type with_size(Type type, std::size_t size) {
    type.size = size;
    return type;
}

}  // namespace describing

template <class T>
const Type& type_of() {
    if constexpr (HasFields<T>) {
        static const describing::Table table = describing::make_table<T>();
        return table.type();
    } else {
        static constexpr Type kType = describing::with_size(describing::describe(describing::Tag<T>{}), sizeof(T));
        return kType;
    }
}

}  // namespace reflection
}  // namespace crumple::sim
