#pragma once

#include <map>

#include "sim/characters/character_state.h"
#include "sim/characters/limb_animation.h"
#include "sim/characters/ragdoll_build.h"
#include "sim/core/world_core.h"
#include "sim/joints/joint_set.h"

namespace crumple::sim {

/// Turns characters into jointed bodies and back. Each body is a part of the character's entity, named after its limb.
class Ragdolls {
public:
    /// Detail follows the distance to `players`.
    Ragdolls(WorldCore& core, JointSet& joints, const std::vector<EntityId>& players)
        : core_(core), joints_(joints), players_(players) {}

    void add_type(AssetId id, const Asset& asset);
    /// At the character's own detail. Null if it has no ragdoll, or its asset is not one.
    const RagdollBuild* build_for(const CharacterDef& def) const;
    bool can_fall(const CharacterDef& def, const CharacterState& state) const;

    /// Makes the bodies if there are none, in the animated pose but for the limbs named, and sets the motors. Throws
    /// InputError, with nothing changed, for a limb that is not there or a value out of range.
    void let_fall(const CharacterDef& def, CharacterState& state, const Ragdoll& command);
    /// For one that is down: makes its bodies anew if the players have come nearer or gone further.
    void follow_players(const CharacterDef& def, CharacterState& state);
    /// For one that is down: sets the motors of the limbs that a game's clip has power over.
    void follow_clips(const CharacterDef& def, const CharacterState& state);
    void go_limp(const CharacterDef& def, const CharacterState& state);
    Locomotion locomotion_of(const CharacterState& state) const;
    /// Where each limb is in the world: as it is animated, or as it has fallen. It must have a ragdoll.
    std::vector<Pose> limb_poses(const CharacterDef& def, const CharacterState& state) const;
    /// Takes the character's place, heading and velocity from its first limb.
    void follow(CharacterState& state) const;
    /// Removes the bodies, if there are any.
    void get_up(CharacterState& state);
    void remove_joints(CharacterState& state);

    /// Throws InputError for limbs or joints that are not this character's.
    void check_restored(const CharacterDef& def, const CharacterState& state, std::span<const Joint> joints);
    SharedShape shape_of(BodyId body) const;

private:
    /// That of the bodies which it has now, or null.
    const RagdollBuild* present_build(const CharacterDef& def, const CharacterState& state) const;
    /// With each distance scaled by `leeway`.
    const RagdollBuild& build_for_distance(const CharacterDef& def, const WorldPoint& place, Tuning leeway) const;
    const AnimationRecord& animation_of(const CharacterState& state) const;
    /// By limb, in the world, a share of a tick from now.
    std::vector<Pose> animated_in_world(const CharacterDef& def, const CharacterState& state, Tuning fraction,
                                        std::span<const LimbPose> named) const;
    std::vector<Placement> starting_placements(const CharacterDef& def, const CharacterState& state,
                                               const RagdollBuild& build, std::span<const LimbPose> named) const;
    void make_bodies(const CharacterDef& def, CharacterState& state, const RagdollBuild& build,
                     std::span<const Placement> placements);
    void set_motor(const CharacterState& state, const RagdollBuild& build, std::size_t part, const Quat& turn,
                   Tuning power);

    WorldCore& core_;
    JointSet& joints_;
    const std::vector<EntityId>& players_;
    std::map<std::pair<AssetId, Detail>, RagdollBuild> builds_;
    /// What those that were down in a snapshot were made from, for shape_of().
    std::map<EntityId, const RagdollBuild*> restored_;
};

}  // namespace crumple::sim
