#pragma once

#include <type_traits>
#include <utility>
#include <variant>

#include "sim/core/event.h"

namespace crumple::sim {

/// What an event holds, such as a BreakEvent, or null if it is of another type.
template <class Wanted, class Happening>
const Wanted* event_as(const Happening& happening) {
    if constexpr (std::is_same_v<Happening, Wanted>) {
        return &happening;
    } else if constexpr (std::is_same_v<Happening, Event>) {
        return event_as<Wanted>(happening.what);
    } else if constexpr (requires { happening.valueless_by_exception(); }) {
        return std::visit([](const auto& inner) { return event_as<Wanted>(inner); }, happening);
    } else {
        return nullptr;
    }
}

/// A listener for World::listen() that passes on only the events of one type.
template <class Wanted, class Callback>
auto only(Callback callback) {
    return [call = std::move(callback)](const Event& event) mutable {
        if (const auto* wanted = event_as<Wanted>(event)) call(*wanted);
    };
}

}  // namespace crumple::sim
