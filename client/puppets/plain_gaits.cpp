#include "client/puppets/plain_gaits.h"

#include <numbers>

#include "client/view/floats.h"

namespace crumple::client::drawing {
namespace {

using Gait = protocol::RigGait;

/// In radians: a mean, and how far it swings either way.
struct Swing {
    float mean = 0;
    float size = 0;
};

struct GaitForm {
    float seconds = 1;
    Swing thigh;
    Swing knee;
    Swing arm;
    float elbow = 0;
    float lean = 0;
};

/// In the order of Gait.
constexpr std::array<GaitForm, kGaits> kGaitForms{{
    {4, {}, {0.03F, 0}, {0, 0.02F}},
    {1, {0.1F, 0.42F}, {0.4F, 0.4F}, {0, 0.35F}, 0.15F, 0.04F},
    {0.7F, {0.3F, 0.75F}, {0.95F, 0.75F}, {-0.1F, 0.7F}, 1.3F, 0.2F},
    {1, {0.45F, 0.1F}, {0.8F, 0}, {0.5F, 0.1F}, 0.6F, 0.1F},
    {1, {0, 0.25F}, {0, 0.2F}, {0.5F, 0.2F}},
    {1.4F, {0.05F, 0.1F}, {0.4F, 0.35F}, {2.5F, 0.35F}, 0.5F, std::numbers::pi_v<float> / 2},
    {1, {1.55F, 0}, {0.6F, 0}, {1.F, 0}, 0.5F, -0.3F},
}};

Rotation turn_of_limb(const sim::Limb& limb, Gait gait, float cycle) {
    const GaitForm& form = kGaitForms[static_cast<std::size_t>(gait)];
    const Rotation base = floats(gait == Gait::kCrouch ? limb.crouching : limb.standing);
    const float angle = cycle + (limb.name.starts_with("right_") ? std::numbers::pi_v<float> : 0);
    const auto forward = [&](float by) { return composed(turn_about(kLeft, -by), base); };
    const auto bent = [&](float by) { return composed(turn_about(rotated(floats(limb.frame), kLeft), by), base); };
    if (limb.name.ends_with("thigh")) return forward(form.thigh.mean + form.thigh.size * std::sin(angle));
    // A knee bends most while its leg comes forward.
    if (limb.name.ends_with("shin")) return bent(form.knee.mean + form.knee.size * std::cos(angle));
    if (limb.name.ends_with("upper_arm")) return forward(form.arm.mean - form.arm.size * std::sin(angle));
    if (limb.name.ends_with("forearm")) return bent(form.elbow);
    return base;
}

// Lowers the root until the lowest limb is as near the ground as it is at rest.
void ground_stance(const Skeleton& skeleton, Gait gait, std::size_t root, Stance& stance) {
    std::vector<Move> moves;
    skeleton.unfold(stance, moves);
    float lowest = HUGE_VALF;
    float lowest_at_rest = HUGE_VALF;
    for (std::size_t index = 0; index < moves.size(); ++index) {
        if (!skeleton.bones[index].limb) continue;
        lowest = std::min(lowest, moves[index].apply(skeleton.bones[index].origin)[1]);
        lowest_at_rest = std::min(lowest_at_rest, skeleton.bones[index].origin[1]);
    }
    const bool rests_on_trunk = gait == Gait::kCrawl || gait == Gait::kSit;
    if (gait != Gait::kAirborne)
        stance[root].shift[1] =
            rests_on_trunk ? skeleton.height * 0.09F - skeleton.bones[root].origin[1] : lowest_at_rest - lowest;
}

}  // namespace

Clip plain_gait(const Skeleton& skeleton, Gait gait) {
    constexpr int kSteps = 24;
    const GaitForm& form = kGaitForms[static_cast<std::size_t>(gait)];
    Clip clip{form.seconds};
    for (int step = 0; step <= kSteps; ++step) {
        Stance& stance = clip.frames.emplace_back(skeleton.bones.size());
        std::optional<std::size_t> root;
        for (std::size_t index = 0; index < stance.size(); ++index) {
            const std::optional<std::size_t> limb = skeleton.bones[index].limb;
            if (!limb) continue;
            if (*limb == 0) root = index;
            stance[index].turn = *limb == 0
                                     ? turn_about(kLeft, form.lean)
                                     : turn_of_limb(skeleton.ragdoll.limbs[*limb], gait,
                                                    2 * std::numbers::pi_v<float> * static_cast<float>(step) / kSteps);
        }
        if (root) ground_stance(skeleton, gait, *root, stance);
    }
    return clip;
}

}  // namespace crumple::client::drawing
