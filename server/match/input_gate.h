// What stands between a player's input and their seat: the locks on it, and what the rules change.
#pragma once

#include <optional>

#include "protocol/replication/control_locks.h"
#include "server/match/private_store.h"
#include "sim/world/world.h"

namespace crumple::server {

/// It replaces the entity's earlier locks on the same controls, and clears away those that have run out.
void add_lock(PrivateStore& store, std::string_view entity, const protocol::ControlLock& lock, sim::Tick now);
void remove_locks(PrivateStore& store, std::string_view entity);
/// Those in force on the seat, and on the driving controls of a vehicle that it drives.
protocol::ControlLocks locks_on(const PrivateStore& store, const sim::World& world, sim::EntityId seat);

/// Works out, from what the rules do to one player's input, what that player's prediction should hold.
class InputGate {
public:
    struct Passage {
        protocol::PlayerInput before;
        protocol::PlayerInput after;
        /// Those that the rules are known to have set without looking at them.
        protocol::ControlSet forced = 0;
    };

    /// In each tick. Returns what the client must now be told, if that has changed.
    std::optional<protocol::ControlLocks> follow(protocol::ControlLocks locks, const Passage& passage, sim::Tick now,
                                                 int tick_rate);

private:
    /// Changed once, and not seen to pass since. A control that is at its held value says nothing either way.
    protocol::ControlSet suspected_ = 0;
    protocol::PlayerInput last_counted_;
    protocol::ControlLocks told_;
    protocol::ControlLocks told_locks_;
    protocol::ControlSet told_changed_ = 0;
    sim::Tick last_told_ = 0;
};

}  // namespace crumple::server
