#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/replication/player_input.h"
#include "protocol/transport/datagram.h"
#include "sim/world/world.h"

namespace crumple::server {

/// Who controls which entity. All that it does to the world, it does by appending to a tick's commands.
class Seats {
public:
    /// The scene's seats, or its vehicles if it declares none.
    static std::vector<sim::EntityId> of(const sim::Scene& scene);

    /// Those that the world's data gives a holder are kept for them, as they must be in a world that has been restored.
    Seats(const std::vector<sim::EntityId>& entities, const sim::Structure& structure, protocol::Duration hold);

    /// The seat that this player has or left within the hold, else `preferred` if it is free, else the first free one.
    /// Its entity must still exist. A guest has no name.
    std::optional<sim::EntityId> take(const std::string& player, sim::EntityId preferred,
                                      const sim::Structure& structure, protocol::Time now);
    /// Makes the entity a seat, if it is not one. Returns false if a player is in it.
    bool give(const std::string& player, sim::EntityId entity);
    /// Without a hold.
    void release(sim::EntityId seat);
    /// A named player's seat is held. A guest cannot come back, so that one is free at once.
    void leave(sim::EntityId seat, protocol::Time now);
    void set_input(sim::EntityId seat, const protocol::PlayerInput& input, sim::Tick seen_tick);

    /// Appends what has changed since the last call: controls, who is present, and each seat's holder as the data key
    /// "seat/ENTITY_ID". A held seat that is about to leave the world's bounds goes back to its spawn point.
    void issue_commands(const sim::World& world, protocol::Time now, std::vector<sim::Command>& commands);

    std::size_t count() const { return seats_.size(); }
    std::vector<sim::EntityId> entities() const;

private:
    struct Seat {
        /// "guest", or "player:" and a name. Empty while it is free.
        std::string holder_at(protocol::Time now) const;
        void issue_input(const sim::EntityKind& kind, std::vector<sim::Command>& commands);

        sim::EntityId entity = sim::EntityId::kNone;
        std::string player;
        bool occupied = false;
        /// Its holder had it before a restart, and has yet to come back.
        bool awaited = false;
        protocol::Time held_until = protocol::Time::min();
        protocol::PlayerInput input;
        sim::Tick seen_tick = 0;
        protocol::PlayerInput issued_input;
        /// The world's controls may be anything, as they are after a scene's own commands.
        bool controls_unknown = false;
        std::string issued_holder;
    };

    /// Adds it if need be.
    Seat& seat_of(sim::EntityId entity);
    static void occupy(Seat& seat, const std::string& player);

    std::vector<Seat> seats_;
    protocol::Duration hold_;
    std::vector<sim::EntityId> issued_players_;
};

}  // namespace crumple::server
