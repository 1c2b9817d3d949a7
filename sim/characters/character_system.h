#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/characters/character_roster.h"
#include "sim/characters/walker.h"

namespace crumple::sim {

/// People on foot, in vehicles and fallen as ragdolls.
class CharacterSystem final : public System, public EntityMaker {
public:
    CharacterSystem(WorldCore& core, JointSet& joints);
    void add_asset(AssetId id, const Asset& asset) override;
    void check_spawn(const EntityDef& def) const override;
    void spawn(EntityId entity, const EntityDef& def) override;
    void forget_body(BodyId body) override;
    void apply(const Command& command) override;

    void adjust(const ContactInfo& contact, ContactRules& rules) override;
    bool after_solve(std::span<const SolvedContact> contacts, int round) override;
    void after_step(std::span<const SolvedContact> contacts) override;
    std::uint64_t hash() const override;
    void check_invariants() const override;
    std::vector<CharacterState> save() const;
    void restore(std::span<const CharacterState> states, std::span<const Joint> joints);
    SharedShape shape_of(BodyId body) const override;

    /// A walker's part of an ActorState, or nothing for another body. The import throws InputError for what cannot be.
    std::optional<CharacterState> export_actor(BodyId body) const;
    void import_actor(BodyId id, const CharacterState& imported);

private:
    struct Blow {
        Character* character;
        BodyId by;
        Direction direction;
        /// The change of velocity that would leave the two moving together.
        Speed speed;
    };

    std::optional<Blow> blow_in(const ContactInfo& contact);
    void move(Character& character, const Neighbourhood::Locate& locate);
    void weigh_on_ground(const Character& character);

    WorldCore& core_;
    CharacterRoster roster_;
    Walker walker_;
};

}  // namespace crumple::sim
