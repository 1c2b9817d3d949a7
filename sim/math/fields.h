#pragma once

#include <string_view>
#include <tuple>

/// Lists a struct's fields, once, for everything that walks them: equality, hashing, storage, the network and traces.
///
/// A field's place in the list is its id in stored data, and a field that is absent there reads as its default.
/// So only append to a list, and never change a default. The same holds for a variant's alternatives and an enum's
/// values.
///
/// The functions are templates only so that a file pays to compile the tuples of no struct but those that it walks.
#define CRUMPLE_FIELDS(Type, ...)                                 \
    static constexpr std::string_view kTypeName = #Type;          \
    static constexpr std::string_view kFieldNames = #__VA_ARGS__; \
    template <class Tie = ::crumple::sim::FieldTie>               \
    auto fields() {                                               \
        return Tie{}(__VA_ARGS__);                                \
    }                                                             \
    template <class Tie = ::crumple::sim::FieldTie>               \
    auto fields() const {                                         \
        return Tie{}(__VA_ARGS__);                                \
    }                                                             \
    template <class Tie = ::crumple::sim::FieldTie>               \
    bool operator==(const Type& compared) const {                 \
        return fields<Tie>() == compared.template fields<Tie>();  \
    }

namespace crumple::sim {

struct FieldTie {
    template <class... Fields>
    std::tuple<Fields&...> operator()(Fields&... field) const {
        return {field...};
    }
};

template <class T>
concept HasFields = requires(T value) {
    T::kFieldNames;
    value.fields();
};

/// An enum with named values declares `constexpr E last_value(E)` beside it, so that readers can refuse other numbers.
template <class E>
concept BoundedEnum = requires(E value) { last_value(value); };

/// Calls visit(name, field) for each field in order.
template <class T, class Visitor>
void for_each_field(T& value, Visitor&& visit) {
    std::string_view names = T::kFieldNames;
    const auto next_name = [&names] {
        const std::string_view name = names.substr(0, names.find(','));
        names.remove_prefix(name.size());
        while (names.starts_with(',') || names.starts_with(' ')) names.remove_prefix(1);
        return name;
    };
    std::apply([&](auto&... field) { (visit(next_name(), field), ...); }, value.fields());
}

/// Makes one visitor of several lambdas.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace crumple::sim
