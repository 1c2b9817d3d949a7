#include "protocol/replication/control_locks.h"

namespace crumple::protocol {
namespace {

/// Calls visit(bit, field, other's field) for each field.
template <class First, class Visitor>
void for_each_control(First& first, const PlayerInput& second, const Visitor& visit) {
    first.with_fields([&](auto&... own) {
        static_assert(sizeof...(own) <= 32, "a ControlSet has no bit for the last");
        second.with_fields([&](const auto&... other) {
            int index = 0;
            (visit(ControlSet{1} << index++, own, other), ...);
        });
    });
}

}  // namespace

ControlSet controls_named(std::string_view name) {
    const PlayerInput input;
    ControlSet controls = 0;
    int index = 0;
    sim::for_each_field(input, [&](std::string_view field, const auto& /*value*/) {
        const std::string_view control = field.starts_with("aim") ? "aim" : field.starts_with("walk") ? "walk" : field;
        controls |= ControlSet{control == name} << index++;
    });
    return controls;
}

ControlSet differing_controls(const PlayerInput& first, const PlayerInput& second) {
    ControlSet controls = 0;
    for_each_control(first, second,
                     [&](ControlSet bit, const auto& own, const auto& other) { controls |= own == other ? 0 : bit; });
    return controls;
}

PlayerInput ControlLocks::applied_to(PlayerInput input, sim::Tick tick) const {
    for (const ControlLock& lock : locks) {
        if (tick >= lock.until) continue;
        for_each_control(input, lock.held, [&](ControlSet bit, auto& own, const auto& held) {
            if ((lock.controls & bit) != 0) own = held;
        });
    }
    return input;
}

}  // namespace crumple::protocol
