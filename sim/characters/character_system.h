#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/characters/character_roster.h"
#include "sim/characters/limb_shapes.h"
#include "sim/characters/walker.h"

namespace crumple::sim {

struct RayHit : BodyHit {
    /// Of a character. It lasts until the next step.
    std::string_view limb;
};

/// People on foot, in vehicles and fallen as ragdolls.
class CharacterSystem final : public System, public EntityMaker {
public:
    /// `players` is the list of the last SetPlayers.
    CharacterSystem(WorldCore& core, JointSet& joints, const std::vector<EntityId>& players);
    void add_asset(AssetId id, const Asset& asset) override;
    void check_spawn(const EntityDef& def) const override;
    void spawn(EntityId entity, const EntityDef& def) override;
    void forget_body(BodyId body) override;
    void apply(const Command& command) override;

    void begin_step() override { is_before_move_ = true; }
    void before_step() override;
    void adjust(const ContactInfo& contact, ContactRules& rules) override;
    bool after_solve(std::span<const SolvedContact> contacts, int round) override;
    void after_step(std::span<const SolvedContact> contacts) override;
    void describe(BodyId body, BodyMotion& motion) const override;
    std::uint64_t hash() const override;
    void check_invariants() const override;
    std::vector<CharacterState> save() const;
    void restore(std::span<const CharacterState> states, std::span<const Joint> joints);
    SharedShape shape_of(BodyId body) const override;
    CharacterRoster& roster() { return roster_; }

    /// Whether this is the capsule of a character that has limbs, which rays meet in its place.
    bool has_limbs(BodyId body) const;
    /// At the limbs of all those that are not down.
    std::optional<RayHit> cast_ray(const WorldPoint& from, const Polar<Length>& path, const QueryFilter& filter,
                                   const std::function<bool(BodyId)>& is_passed) const;
    /// At one's limbs, as they would be at this pose, posing and moment. The hit is on the character where it does
    /// stand.
    std::optional<RayHit> cast_ray_at(BodyId id, const Pose& pose, const Posing& posing, const Moment& moment,
                                      const WorldPoint& from, const Polar<Length>& path,
                                      const QueryFilter& filter) const;
    /// Of a character's capsule.
    Posing posing_of(BodyId body) const;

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
    bool is_own_ground(const ContactInfo& contact) const;
    /// How fast the other body comes on, if it is pressing into a character that has nowhere to go.
    std::optional<Speed> crushing_speed(const SolvedContact& contact, const Blow& blow) const;
    const LimbShapes* limbs_of(const Character& character) const;
    void walk(Character& character, const Neighbourhood::Locate& locate);
    void land(Character& character, const Landing& landing);
    void move(Character& character, const Neighbourhood::Locate& locate);
    void weigh_on_ground(const Character& character);

    WorldCore& core_;
    CharacterRoster roster_;
    Walker walker_;
    std::map<AssetId, LimbShapes> limb_shapes_;
    /// A step has begun, and characters are still as the last one left them.
    bool is_before_move_ = false;
};

}  // namespace crumple::sim
