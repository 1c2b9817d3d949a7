#pragma once

#include <string_view>

/// Lists a struct's fields, once, for everything that walks them: equality, hashing, storage, the network and traces.
///
/// A field's place in the list is its id in stored data, and a field that is absent there reads as its default.
/// So only append to a list, and never change a default. The same holds for a variant's alternatives and an enum's
/// values.
///
/// The functions are templates so that a file pays to compile them only for the structs that it walks.
#define CRUMPLE_FIELDS(Type, ...)                                   \
    static constexpr std::string_view kTypeName = #Type;            \
    static constexpr std::string_view kFieldNames = #__VA_ARGS__;   \
    template <class Callable>                                       \
    decltype(auto) with_fields(const Callable& callable) {          \
        return callable(__VA_ARGS__);                               \
    }                                                               \
    template <class Callable>                                       \
    decltype(auto) with_fields(const Callable& callable) const {    \
        return callable(__VA_ARGS__);                               \
    }                                                               \
    template <class Self = Type>                                    \
    bool operator==(const Type& compared) const {                   \
        return ::crumple::sim::equal_fields<Self>(*this, compared); \
    }

/// Names those of a struct's fields that the simulation only passes on to clients. They stay out of its hash, so a
/// change of colour changes no hash.
#define CRUMPLE_UNHASHED(...)                                   \
    template <class Callable>                                   \
    void with_unhashed_fields(const Callable& callable) const { \
        callable(__VA_ARGS__);                                  \
    }

namespace crumple::sim {

template <class T>
concept HasFields = requires { T::kFieldNames; };

/// An enum with named values declares `constexpr E last_value(E)` beside it, so that readers can refuse other numbers.
template <class E>
concept BoundedEnum = requires(E value) { last_value(value); };

template <class T>
bool equal_fields(const T& a, const T& b) {
    return a.with_fields([&](const auto&... of_a) {
        return b.with_fields([&](const auto&... of_b) { return ((of_a == of_b) && ...); });
    });
}

/// Leaves the members that are not in the list as they are.
template <class T>
void copy_fields(const T& from, T& onto) {
    from.with_fields(
        [&](const auto&... source) { onto.with_fields([&](auto&... field) { ((field = source), ...); }); });
}

/// Takes the first name off a list such as "a, b, c".
std::string_view take_field_name(std::string_view& names);

/// Calls visit(name, field) for each field in order.
template <class T, class Visitor>
void for_each_field(T& value, Visitor&& visit) {
    std::string_view names = T::kFieldNames;
    value.with_fields([&](auto&... field) { (visit(take_field_name(names), field), ...); });
}

/// Makes one visitor of several lambdas.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace crumple::sim
