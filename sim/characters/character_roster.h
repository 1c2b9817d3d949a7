#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sim/characters/character.h"
#include "sim/characters/character_ragdolls.h"
#include "sim/math/id_map.h"

namespace crumple::sim {

/// As in a RagdollEvent.
struct Felling {
    std::string_view cause;
    Speed speed;
    EntityId by = EntityId::kNone;
};

/// A world's characters, and their changes between walking, sitting in a vehicle and being down.
class CharacterRoster {
public:
    /// `played` is the list of the last SetPlayers.
    CharacterRoster(WorldCore& world, JointSet& joint_set, const std::vector<EntityId>& played)
        : core(world), joints(joint_set), players(played), ragdolls(world, joint_set, played) {}

    void add(EntityId entity, const CharacterDef& def, const Placement& start);
    /// Throws InputError for an impossible state.
    void restore(const CharacterState& state);
    Character* find(BodyId body) { return all.find(body); }
    const Character* find(BodyId body) const { return all.find(body); }

    /// Turns it into a ragdoll, if it can be one, and returns whether it did.
    bool fell(Character& character, const Felling& felling);
    /// The same, but only for a speed over its `knockdown_speed`.
    bool knock_down(Character& character, const Felling& felling);
    /// The same at any speed, unless its `knockdown_speed` is so high that it is meant never to fall.
    bool crush(Character& character, Speed speed, EntityId by);
    /// Puts a seated or fallen character on its feet, where it is.
    void stand(Character& character);

    bool is_free(BodyId chassis, PlaceIndex place) const;
    /// The first from `start` on, going round.
    std::optional<PlaceIndex> free_place(BodyId chassis, std::size_t start = 0) const;
    /// Puts it in a free place, from its feet or from another place of that vehicle.
    void seat(Character& character, BodyId chassis, PlaceIndex place);
    /// Keeps a seated character with its vehicle.
    void ride(Character& character);
    /// Stands it beside its vehicle, and returns whether there was room.
    bool leave(Character& character);
    /// Breaks the joints on one that sits, since they would fight its vehicle.
    void cut_loose(Character& character);

    /// Does nothing unless it is the driver.
    void drive(const Character& character, const Controls& controls);
    /// Has it do what its player's held controls ask, in whatever way it now can.
    void follow_player(Character& character);
    /// Brings the body and its record in line with the state, and reports what has changed.
    void publish(const Character& character, const Felling& felling = {"command"});

    WorldCore& core;
    JointSet& joints;
    const std::vector<EntityId>& players;
    Ragdolls ragdolls;
    IdMap<BodyId, Character> all;

private:
    bool is_played(BodyId chassis) const;
    CharacterRecord record_for(const CharacterState& state) const;
    void report(EntityId entity, const CharacterRecord& before, const CharacterRecord& now, const Felling& felling);
};

/// About Y, of where this rotation takes +Z.
Angle heading_of(const Quat& rotation);

}  // namespace crumple::sim
