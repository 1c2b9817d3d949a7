#pragma once

#include <map>

#include "sim/characters/character_state.h"
#include "sim/characters/ragdoll_build.h"
#include "sim/core/world_core.h"
#include "sim/joints/joint_set.h"

namespace crumple::sim {

/// Turns characters into jointed bodies and back. Each body is a part of the character's entity, named after its limb.
class Ragdolls {
public:
    Ragdolls(WorldCore& core, JointSet& joints) : core_(core), joints_(joints) {}

    void add_type(AssetId id, const Asset& asset);
    /// Null if it has no ragdoll, or its asset is not one.
    const RagdollBuild* build_for(const CharacterDef& def) const;
    bool can_fall(const CharacterDef& def, const CharacterState& state) const;

    /// Makes the bodies if there are none, in the command's pose, and sets the motors. Throws InputError, with nothing
    /// changed, for a limb that is not there or a value out of range.
    void let_fall(const CharacterDef& def, CharacterState& state, const Ragdoll& command);
    /// Joints are soft, and a hard blow stretches them. This puts each limb back, from the root outward.
    void hold_together(const CharacterDef& def, const CharacterState& state);
    /// Takes the character's place, heading and velocity from its first limb.
    void follow(CharacterState& state) const;
    /// Removes the bodies, if there are any.
    void get_up(CharacterState& state);
    void remove_joints(CharacterState& state);

    /// Throws InputError for limbs or joints that are not this character's.
    void check_restored(const CharacterDef& def, const CharacterState& state, std::span<const Joint> joints) const;
    SharedShape shape_of(BodyId body) const;

private:
    void make_bodies(const CharacterDef& def, CharacterState& state, std::span<const Quat> turns);

    WorldCore& core_;
    JointSet& joints_;
    std::map<std::pair<AssetId, Detail>, RagdollBuild> builds_;
};

}  // namespace crumple::sim
