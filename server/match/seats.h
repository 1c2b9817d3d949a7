#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "protocol/replication/player_input.h"
#include "protocol/transport/datagram.h"
#include "server/world/game_world.h"

namespace crumple::server {

/// Who controls which entity. All that it does to the world, it does by submitting commands.
class Seats {
public:
    /// Whether a key of the world's data is one that says who holds a seat.
    static bool owns_key(std::string_view key);

    /// Who has a seat, or is waited for in it.
    struct Holder {
        /// The scene id that their credential has.
        sim::EntityId claim = sim::EntityId::kNone;
        /// Of the seat's entity.
        std::string seat;
        /// Empty for a guest.
        std::string player;
        /// For one who is absent. A change of scene does not make the wait any longer.
        protocol::Time held_until = protocol::Time::max();
        protocol::Time promised_until = protocol::Time::max();
    };

    /// `scene_ids` are as plan_of() gave them. Those that the world's data gives a holder are kept for them, as they
    /// must be in a world that has been restored.
    Seats(const std::vector<sim::EntityId>& scene_ids, const SceneEntities& scene, const sim::World& world,
          protocol::Duration hold);

    /// Keeps seats for those who are on their way from the scene before: one of the same name, or else of the
    /// same id, or else any.
    void await(std::vector<Holder> holders);
    std::vector<Holder> holders(protocol::Time now) const;

    /// The seat that this player has or left within the hold, else the one that is kept for the scene id `claimed` or
    /// has it, else the first free one. Its entity must still exist. A guest has no name, and a newcomer claims kNone.
    std::optional<sim::EntityId> take(const std::string& player, sim::EntityId claimed, protocol::Time now);
    /// Makes the entity a seat, if it is not one. Returns false if a player is in it.
    bool give(const std::string& player, sim::EntityId entity, const std::string& name);
    /// Without a hold.
    void release(sim::EntityId seat);
    /// A named player's seat is held. A guest cannot come back, so that one is free at once.
    void leave(sim::EntityId seat, protocol::Time now);
    void set_input(sim::EntityId seat, const std::string& player_id, const protocol::PlayerInput& input,
                   sim::Tick seen_tick);

    /// Submits what has changed since the last call: controls, who is present, and each seat's holder as the data key
    /// "seat/ENTITY_ID". A held seat that is about to leave the world's bounds goes back to a clear start.
    /// Returns whether a holder has changed.
    bool issue_commands(GameWorld& game, protocol::Time now);
    /// After each step. A seat follows its name to an entity that is spawned again.
    /// Returns the old and the new id of each that has.
    std::vector<std::pair<sim::EntityId, sim::EntityId>> follow(const sim::World& world);

    std::size_t count() const { return entities().size(); }
    std::size_t count_free(protocol::Time now) const;
    std::vector<sim::EntityId> entities() const;
    std::string name_of(sim::EntityId seat) const { return std::ranges::find(seats_, seat, &Seat::entity)->name; }
    /// The id that it had at first, which is the same in every run of the session.
    sim::EntityId scene_id_of(sim::EntityId seat) const;

private:
    struct Seat {
        /// "guest", or "player:" and a name. Empty while it is free.
        std::string holder_at(protocol::Time now) const;
        bool issue_holder(protocol::Time now, GameWorld& game);
        void issue_input(const sim::EntityKind& kind, GameWorld& game);

        sim::EntityId entity = sim::EntityId::kNone;
        sim::EntityId scene_id = entity;
        /// Of its entity.
        std::string name;
        bool is_of_scene = false;
        bool exists = true;
        std::string player;
        bool occupied = false;
        /// Its holder had it before a restart, and has yet to come back.
        bool awaited = false;
        /// What that holder will claim.
        sim::EntityId claim = scene_id;
        /// Until then a guest who is awaited is known to be coming, and no newcomer may have the seat.
        protocol::Time promised_until = protocol::Time::min();
        protocol::Time held_until = protocol::Time::min();
        /// Of its input, as in a GameRecord.
        std::string sender = "server";
        protocol::PlayerInput input;
        sim::Tick seen_tick = 0;
        protocol::PlayerInput issued_input;
        /// The world's controls may be anything, as they are after a scene's own commands.
        bool controls_unknown = false;
        std::string issued_holder;
        /// Whose key has it.
        sim::EntityId issued_entity = entity;
    };

    /// Adds it if need be.
    Seat& seat_of(sim::EntityId entity);
    static void occupy(Seat& seat, const std::string& player);

    std::vector<Seat> seats_;
    protocol::Duration hold_;
    std::vector<sim::EntityId> issued_players_;
};

}  // namespace crumple::server
