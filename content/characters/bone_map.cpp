#include "content/characters/bone_map.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "content/characters/bone_form.h"
#include "content/characters/bone_names.h"

namespace crumple::content {
namespace {

using BonePart = BoneName::Part;
using BoneSide = BoneName::Side;
using Bones = std::vector<std::uint32_t>;

/// An arm or a leg. Its two long bones come first.
struct Extremity {
    std::array<std::pair<std::string_view, BonePart>, 4> limbs;
    BonePart whole;
};

constexpr Extremity kAnArm{{{{"upper_arm", BonePart::kUpperArm},
                             {"forearm", BonePart::kForearm},
                             {"hand", BonePart::kHand},
                             {"collar", BonePart::kCollar}}},
                           BonePart::kArm};
constexpr Extremity kALeg{
    {{{"thigh", BonePart::kThigh}, {"shin", BonePart::kShin}, {"foot", BonePart::kFoot}, {"toes", BonePart::kToes}}},
    BonePart::kLeg};

std::string limb_on(BoneSide side, const Extremity& extremity, std::size_t slot) {
    return (side == BoneSide::kLeft ? "left_" : "right_") + std::string(extremity.limbs[slot].first);
}

std::optional<std::uint32_t> bone_for(const BoneMap& bones, std::string_view limb) {
    const auto found = bones.find(limb);
    return found == bones.end() ? std::nullopt : std::optional(found->second);
}

/// Parents first. If any of them deforms, those that do not are controls of the same name.
Bones bones_called(const SkeletonSurvey& skeleton, BoneSide side, BonePart part) {
    Bones found;
    for (const std::uint32_t bone : skeleton.bones) {
        const BoneName name = parse_bone_name(skeleton.model.nodes[bone].name);
        if (name.side == side && name.part == part) found.push_back(bone);
    }
    const auto deforms = [&](std::uint32_t bone) { return skeleton.deforms(bone); };
    if (std::ranges::any_of(found, deforms)) std::erase_if(found, std::not_fn(deforms));
    return found;
}

void add_named_extremity(const SkeletonSurvey& skeleton, BoneSide side, const Extremity& extremity, BoneMap& map) {
    std::array<std::optional<std::uint32_t>, 4> slots;
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Bones found = bones_called(skeleton, side, extremity.limbs[slot].second);
        if (!found.empty()) slots[slot] = found.front();
    }
    const Bones vague = bones_called(skeleton, side, extremity.whole);
    // Bones that are only numbered are told apart by their form.
    if (vague.size() > 2 && !slots[0] && !slots[1]) return;
    for (const std::uint32_t bone : vague) {
        if (!slots[0] || !slots[1]) slots[slots[0] ? 1 : 0] = bone;
    }
    // Where bones are named after their joints, the shoulder is the upper arm.
    if (!slots[0] && extremity.whole == BonePart::kArm && slots[1]) slots[0] = std::exchange(slots[3], std::nullopt);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (slots[slot]) map[limb_on(side, extremity, slot)] = *slots[slot];
    }
}

class HumanoidMapper {
public:
    HumanoidMapper(const SkeletonSurvey& skeleton, BoneMap given)
        : skeleton_(skeleton), by_form_(map_by_form(skeleton)), map_(std::move(given)) {}

    BoneMap find() {
        for (const auto& [limb, bone] : map_by_names(skeleton_)) offer(limb, bone);
        for (const Extremity& extremity : {kAnArm, kALeg}) {
            for (const BoneSide side : {BoneSide::kLeft, BoneSide::kRight}) complete(extremity, side);
        }
        add_pelvis();
        add_spine_and_head();
        return map_;
    }

private:
    bool is_taken(std::uint32_t bone) const {
        return std::ranges::any_of(map_, [bone](const auto& entry) { return entry.second == bone; });
    }
    void offer(const std::string& limb, std::optional<std::uint32_t> bone) {
        if (bone && !is_taken(*bone)) map_.try_emplace(limb, *bone);
    }
    double height_of(std::uint32_t bone) const { return skeleton_.place(bone).y; }
    Bones in_the_middle(BonePart part) const { return bones_called(skeleton_, BoneSide::kMiddle, part); }

    /// Which of the form's sides has the bones that are known for this one, or lacks those known for the other.
    BoneSide side_in_form(const Extremity& extremity, BoneSide side) const {
        for (const BoneSide known : {BoneSide::kLeft, BoneSide::kRight}) {
            for (std::size_t slot = 0; slot < 3; ++slot) {
                if (const auto bone = bone_for(map_, limb_on(known, extremity, slot)))
                    return (skeleton_.place(*bone).x > 0) == (known == side) ? BoneSide::kLeft : BoneSide::kRight;
            }
        }
        return side;
    }

    void complete(const Extremity& extremity, BoneSide side) {
        const auto limb = [&](std::size_t slot) { return limb_on(side, extremity, slot); };
        const BoneSide formed = side_in_form(extremity, side);
        const auto in_form = [&](std::size_t slot) { return bone_for(by_form_, limb_on(formed, extremity, slot)); };
        const std::optional<std::uint32_t> top = bone_for(map_, limb(0));
        if (!top || (!map_.contains(limb(1)) && top == in_form(0))) {
            for (std::size_t slot = 0; slot < extremity.limbs.size(); ++slot) offer(limb(slot), in_form(slot));
        }
        // A hand or a foot that floats by itself is all the arm or leg that there is.
        for (std::size_t slot = 1; slot < 3 && !map_.contains(limb(0)); ++slot) {
            if (const auto entry = map_.extract(limb(slot))) map_[limb(0)] = entry.mapped();
        }
    }

    void add_pelvis() {
        const std::optional<std::uint32_t> thigh = bone_for(map_, "left_thigh");
        // A root on the ground is no pelvis.
        const auto offer_if_high = [&](std::optional<std::uint32_t> bone) {
            if (bone && (!thigh || height_of(*bone) > height_of(*thigh) / 2)) offer("pelvis", bone);
        };
        for (const std::uint32_t bone : in_the_middle(BonePart::kPelvis)) offer_if_high(bone);
        const std::optional<std::uint32_t> hips = skeleton_.fork(thigh, bone_for(map_, "right_thigh"));
        if (hips && skeleton_.deforms(*hips) &&
            std::abs(skeleton_.place(*hips).z - skeleton_.place(*thigh).z) < 0.15 * skeleton_.flesh.size().y)
            offer_if_high(hips);
        for (const std::uint32_t bone : in_the_middle(BonePart::kSpine)) {
            if (!hips || !is_under(skeleton_.model, bone, *hips) || !thigh ||
                height_of(bone) < height_of(*thigh) + 0.03 * skeleton_.flesh.size().y)
                offer_if_high(bone);
        }
        offer_if_high(hips);
        for (const char* limb : {"belly", "chest", "pelvis"}) offer("pelvis", bone_for(by_form_, limb));
    }

    // Rigify's spine goes on through the neck to the head, so what is above the shoulders counts as those.
    void add_spine_and_head() {
        const std::optional<std::uint32_t> arm = bone_for(map_, "left_upper_arm");
        const std::optional<std::uint32_t> pelvis = bone_for(map_, "pelvis");
        if (!arm || !pelvis) return;
        Bones spine;
        Bones neck = in_the_middle(BonePart::kNeck);
        for (const std::uint32_t bone : in_the_middle(BonePart::kSpine)) {
            const bool is_neck = height_of(bone) > height_of(*arm) + 0.02 * skeleton_.flesh.size().y;
            if (!is_taken(bone)) (is_neck ? neck : spine).push_back(bone);
        }
        const auto carries_pelvis = [&](std::uint32_t bone) { return is_under(skeleton_.model, *pelvis, bone); };
        if (!std::ranges::all_of(spine, carries_pelvis)) std::erase_if(spine, carries_pelvis);
        for (Bones* list : {&spine, &neck})
            std::ranges::stable_sort(*list, {}, [this](std::uint32_t bone) { return height_of(bone); });

        if (!spine.empty()) offer("chest", spine[spine.size() / 2]);
        if (spine.size() > 1) offer("belly", spine.front());
        for (const std::uint32_t bone : in_the_middle(BonePart::kHead)) offer("head", bone);
        if (neck.size() > 1) offer("head", neck.back());
        offer("head", bone_for(by_form_, "head"));
        if (!neck.empty()) offer(map_.contains("head") ? "neck" : "head", neck.front());
        if (neck.empty()) offer("neck", bone_for(by_form_, "neck"));
        if (!spine.empty()) return;
        for (const char* limb : {"chest", "belly"}) offer(limb, bone_for(by_form_, limb));
    }

    const SkeletonSurvey& skeleton_;
    BoneMap by_form_;
    BoneMap map_;
};

}  // namespace

BoneMap map_humanoid(const SkeletonSurvey& skeleton, const BoneMap& given) {
    return HumanoidMapper(skeleton, given).find();
}

BoneMap map_by_names(const SkeletonSurvey& skeleton) {
    BoneMap map;
    for (const Extremity& extremity : {kAnArm, kALeg}) {
        for (const BoneSide side : {BoneSide::kLeft, BoneSide::kRight})
            add_named_extremity(skeleton, side, extremity, map);
    }
    return map;
}

void sort_sides(const SkeletonSurvey& skeleton, BoneMap& bones) {
    for (const Extremity& extremity : {kAnArm, kALeg}) {
        const auto left = bone_for(bones, limb_on(BoneSide::kLeft, extremity, 0));
        const auto right = bone_for(bones, limb_on(BoneSide::kRight, extremity, 0));
        if (!left || !right || skeleton.place(*left).x >= skeleton.place(*right).x) continue;
        for (std::size_t slot = 0; slot < extremity.limbs.size(); ++slot) {
            const auto was_left = bones.extract(limb_on(BoneSide::kLeft, extremity, slot));
            const auto was_right = bones.extract(limb_on(BoneSide::kRight, extremity, slot));
            if (was_left) bones[limb_on(BoneSide::kRight, extremity, slot)] = was_left.mapped();
            if (was_right) bones[limb_on(BoneSide::kLeft, extremity, slot)] = was_right.mapped();
        }
    }
}

}  // namespace crumple::content
