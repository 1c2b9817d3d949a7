#pragma once

#include "sim/characters/character_roster.h"

namespace crumple::sim {

/// A game's clips on characters, flinches, and bodies on bones. All of its state is in their AnimationRecords.
class AnimationSystem final : public System {
public:
    explicit AnimationSystem(CharacterRoster& roster) : core_(roster.core), roster_(roster) {}

    void forget_body(BodyId body) override;
    void apply(const Command& command) override;
    void before_step() override;
    void after_step(std::span<const SolvedContact> contacts) override;
    void check_invariants() const override;

private:
    void run(const Animate& command);
    void run(const AttachToBone& command);
    void run(const DetachFromBone& command);
    void take_off_bone(EntityId entity);
    const Character& target_of(EntityId target);
    const RagdollType& type_of(const Character& character) const;
    AnimationRecord record_of(const Character& character) const;
    void publish(const Character& character, AnimationRecord record);

    void flinch(BodyId body, const WorldPoint& point, const Vec3<Impulse>& impulse);
    void forget_what_is_over(const Character& character);
    void place_attachments(const Character& character);
    void set_attached(EntityId entity, bool is_attached);

    WorldCore& core_;
    CharacterRoster& roster_;
};

}  // namespace crumple::sim
