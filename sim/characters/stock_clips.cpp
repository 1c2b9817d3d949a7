#include "sim/characters/stock_clips.h"

#include <algorithm>

#include "sim/characters/limb_clips.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

/// A mean, and how far it swings either way. The right side swings against the left.
struct StockSwing {
    Angle mean;
    Angle size;
};

/// Thighs and arms are raised forward, and arms spread to the sides. The whole leans forward, and the head nods.
struct StockForm {
    StockSwing thigh;
    StockSwing knee;
    StockSwing arm;
    Angle elbow;
    Angle lean;
    Angle spread;
    Angle nod;
};

struct StockClip {
    int frames = kClipRate;
    StockForm form;
    /// One that has an end goes there from its form, and does not swing.
    std::optional<StockForm> end;
};

// clang-format off
constexpr std::array<StockClip, kGaits> kStockClips{{
    // idle
    {120, {.knee = {0.03_rad}, .arm = {{}, 0.02_rad}}},
    // walk
    {30, {.thigh = {0.1_rad, 0.42_rad}, .knee = {0.4_rad, 0.4_rad}, .arm = {{}, 0.35_rad}, .elbow = 0.15_rad, .lean = 0.04_rad}},
    // run
    {21, {.thigh = {0.3_rad, 0.75_rad}, .knee = {0.95_rad, 0.75_rad}, .arm = {-0.1_rad, 0.7_rad}, .elbow = 1.3_rad, .lean = 0.2_rad, .nod = -0.15_rad}},
    // airborne
    {30, {.thigh = {0.45_rad, 0.1_rad}, .knee = {0.8_rad}, .arm = {0.5_rad, 0.1_rad}, .elbow = 0.6_rad, .lean = 0.1_rad, .spread = 0.35_rad}},
    // crouch
    {30, {.thigh = {{}, 0.25_rad}, .knee = {{}, 0.2_rad}, .arm = {0.5_rad, 0.2_rad}}},
    // crawl
    {42, {.thigh = {0.05_rad, 0.1_rad}, .knee = {0.4_rad, 0.35_rad}, .arm = {2.5_rad, 0.35_rad}, .elbow = 0.5_rad, .lean = 1.5708_rad, .spread = 0.3_rad, .nod = -0.8_rad}},
    // sit
    {30, {.thigh = {1.55_rad}, .knee = {0.6_rad}, .arm = {1_rad}, .elbow = 0.5_rad, .lean = -0.3_rad, .nod = 0.2_rad}},
    // jump
    {12, {.thigh = {0.05_rad}, .knee = {0.15_rad}, .arm = {0.3_rad}, .elbow = 0.3_rad, .lean = 0.1_rad}, StockForm{.thigh = {0.6_rad, 0.45_rad}, .knee = {1_rad}, .arm = {0.9_rad, 0.4_rad}, .elbow = 0.9_rad, .lean = 0.05_rad, .spread = 0.2_rad}},
    // land
    {15, {.thigh = {1.35_rad}, .knee = {1.7_rad}, .arm = {1_rad}, .elbow = 0.6_rad, .lean = 0.45_rad, .spread = 0.25_rad, .nod = -0.3_rad}, StockForm{.knee = {0.03_rad}}},
    // climb
    {15, {.thigh = {0.5_rad, 0.3_rad}, .knee = {0.7_rad}, .arm = {2.5_rad}, .elbow = 0.4_rad, .lean = 0.1_rad, .nod = -0.3_rad}, StockForm{.thigh = {1.4_rad, 0.4_rad}, .knee = {1.6_rad}, .arm = {0.6_rad}, .elbow = 0.3_rad, .lean = 0.45_rad, .spread = 0.15_rad, .nod = -0.3_rad}},
    // slide
    {30, {.thigh = {0.55_rad, 0.06_rad}, .knee = {0.9_rad}, .arm = {0.3_rad, 0.15_rad}, .elbow = 0.4_rad, .lean = 0.1_rad, .spread = 1_rad}},
    // carry
    {30, {.arm = {0.55_rad}, .elbow = 1_rad}},
    // ride
    {30, {.thigh = {1.55_rad}, .knee = {0.6_rad}, .arm = {0.05_rad}, .elbow = 0.85_rad, .lean = -0.3_rad, .nod = 0.2_rad}},
}};
// clang-format on

Quat stock_turn(const Limb& limb, Gait gait, const StockForm& form, const SineCosine& cycle) {
    const Quat& stance = gait == Gait::kCrouch ? limb.crouching : limb.standing;
    const int side = limb.name.starts_with("right_") ? -1 : 1;
    const auto forward = [&](Angle by) { return rotation_about(kAxisX, -by) * stance; };
    const auto bent = [&](Angle by) { return rotation_about(rotate(limb.frame, kAxisX), by) * stance; };
    const Angle thigh = form.thigh.mean + form.thigh.size * cycle.sine * side;
    // A knee bends most while its leg comes forward.
    const Angle knee = form.knee.mean + form.knee.size * cycle.cosine * side;
    if (limb.name.ends_with("thigh")) return forward(thigh);
    if (limb.name.ends_with("shin")) return bent(knee);
    if (limb.name.ends_with("foot") && (gait == Gait::kLand || gait == Gait::kSlide))
        return forward(form.lean - thigh + knee);
    if (limb.name.ends_with("upper_arm")) {
        return rotation_about(kAxisX, form.arm.size * cycle.sine * side - form.arm.mean) *
               rotation_about(kAxisZ, form.spread * side) * stance;
    }
    if (limb.name.ends_with("forearm")) return bent(form.elbow);
    return limb.name == "head" ? forward(-form.nod) : stance;
}

Length limb_radius(const ConvexDef& shape) {
    if (const auto* capsule = std::get_if<CapsuleDef>(&shape)) return capsule->radius;
    const auto* sphere = std::get_if<SphereDef>(&shape);
    return sphere != nullptr ? sphere->radius : Length{};
}

// Puts the lowest end of a limb as near the ground as it is at rest, or else the trunk on the ground.
Length stock_drop(const RagdollType& type, Gait gait, std::span<const Quat> turns) {
    if (gait == Gait::kAirborne || gait == Gait::kJump || gait == Gait::kClimb) return {};
    const std::vector<Pose> poses = poses_of(type, rotations_of(type, turns), {});
    Length lowest = kMaxOffset;
    Length lowest_at_rest = kMaxOffset;
    Length top;
    for (std::size_t index = 0; index < poses.size(); ++index) {
        const Limb& limb = type.limbs[index];
        const Offset end = limb.shape.position * 2 - limb.joint;
        lowest =
            std::min(lowest, to<Length>(std::min(poses[index].to_world(end).y, poses[index].to_world(limb.joint).y)));
        lowest_at_rest = std::min({lowest_at_rest, end.y, limb.joint.y});
        top = std::max(top, end.y);
    }
    if (gait != Gait::kCrawl && gait != Gait::kSit && gait != Gait::kRide) return lowest_at_rest - lowest;
    Length drop = top * kSeatHeight - type.limbs.front().joint.y;
    for (std::size_t index = 0; gait == Gait::kCrawl && index < poses.size(); ++index) {
        // A stout figure, or one with a large head, lies higher.
        const Limb& limb = type.limbs[index];
        if (index == 0 || limb.name == "head")
            drop = std::max(drop,
                            limb_radius(limb.shape.convex) - to<Length>(poses[index].to_world(limb.shape.position).y));
    }
    return drop;
}

}  // namespace

int stock_frames(Gait gait) { return kStockClips[clip_of(gait)].frames; }

LimbTurns stock_pose(const RagdollType& type, Gait gait, Tuning phase) {
    const StockClip& clip = kStockClips[clip_of(gait)];
    const SineCosine cycle = sine_cosine(clip.end ? kPi / 2 : kPi * 2 * phase);
    const auto turn_of = [&](const Limb& limb, const StockForm& form) {
        return &limb == type.limbs.data() ? rotation_about(kAxisX, form.lean) : stock_turn(limb, gait, form, cycle);
    };
    LimbTurns pose;
    for (const Limb& limb : type.limbs) {
        const Quat turn = turn_of(limb, clip.form);
        pose.turns.push_back(clip.end ? blended(turn, turn_of(limb, *clip.end), phase) : turn);
    }
    pose.shift.y = stock_drop(type, gait, pose.turns);
    return pose;
}

}  // namespace crumple::sim
