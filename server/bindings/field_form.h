#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace crumple::server {

/// How a field of the model is given. C has only a pointer for a vector that may be left out, so its size is here.
enum class FieldForm : std::uint8_t {
    kRequired,
    kUnlessZero,
    kOptional,
    kOptionalVec2,
    kOptionalVec3,
    /// Text that holds any value.
    kJson,
    /// A list of structs, which a scene writes as a table by their names.
    kByName,
};

template <class T, class... Types>
concept OneOf = (std::same_as<std::remove_const_t<T>, Types> || ...);

}  // namespace crumple::server
