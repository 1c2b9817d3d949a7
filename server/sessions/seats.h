#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/replication/input_stream.h"
#include "protocol/transport/datagram.h"
#include "sim/world/scene.h"
#include "sim/world/structure.h"

namespace crumple::server {

/// Who controls which entity. All that it does to the world, it does by appending to a tick's commands.
class Seats {
public:
    /// The scene's seats, or its vehicles if it declares none.
    Seats(const sim::Scene& scene, protocol::Duration hold);

    /// The seat that this player has or left within the hold, else the first free one whose entity still exists.
    /// A guest has no name.
    std::optional<sim::EntityId> take(const std::string& player, const sim::Structure& structure, protocol::Time now);
    /// A named player's seat is held. A guest cannot come back, so that one is free at once.
    void leave(sim::EntityId seat, protocol::Time now);
    void set_input(sim::EntityId seat, const protocol::PlayerInput& input);

    /// Appends what has changed since the last call: controls, who is present, and each seat's holder as the data key
    /// "seat/ENTITY_ID".
    void issue_commands(const sim::Structure& structure, protocol::Time now, std::vector<sim::Command>& commands);

    std::size_t count() const { return seats_.size(); }

private:
    struct Seat {
        /// "guest", or "player:" and a name. Empty while it is free.
        std::string holder_at(protocol::Time now) const;

        sim::EntityId entity = sim::EntityId::kNone;
        std::string player;
        bool occupied = false;
        protocol::Time held_until = protocol::Time::min();
        protocol::PlayerInput input;
        /// Empty if the world's controls may be anything, as they are after a scene's own commands.
        std::optional<protocol::PlayerInput> issued_input = protocol::PlayerInput{};
        std::string issued_holder;
    };

    Seat& seat_of(sim::EntityId entity);

    std::vector<Seat> seats_;
    protocol::Duration hold_;
    std::vector<sim::EntityId> issued_players_;
};

}  // namespace crumple::server
