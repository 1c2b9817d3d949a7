#include "sim/characters/limb_clips.h"

#include <algorithm>

#include "sim/characters/stock_clips.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

// Null for a gait that the model has no clip of.
const LimbClip* baked_clip(const RagdollType& type, ClipIndex clip) {
    if (clip >= kGaits) return &type.clips[clip - kGaits];
    const auto found = std::ranges::find(type.clips, static_cast<Gait>(clip), &LimbClip::gait);
    return found == type.clips.end() ? nullptr : &*found;
}

}  // namespace

std::optional<ClipIndex> find_clip(const RagdollType& type, std::string_view name) {
    if (const auto found = std::ranges::find(type.clips, name, &LimbClip::name); found != type.clips.end())
        return kGaits + static_cast<ClipIndex>(found - type.clips.begin());
    const auto gait = std::ranges::find(kGaitNames, name) - kGaitNames.begin();
    return gait == std::ssize(kGaitNames) ? std::nullopt : std::optional(static_cast<ClipIndex>(gait));
}

int frames_of(const RagdollType& type, ClipIndex clip) {
    const LimbClip* baked = baked_clip(type, clip);
    return baked != nullptr ? std::max(static_cast<int>(baked->shifts.size()) - 1, 1)
                            : stock_frames(static_cast<Gait>(clip));
}

LimbTurns sample_clip(const RagdollType& type, ClipIndex clip, Tuning phase) {
    CRUMPLE_ASSERT(phase >= Tuning{} && phase <= Tuning::one());
    const LimbClip* baked = baked_clip(type, clip);
    if (baked == nullptr) return stock_pose(type, static_cast<Gait>(clip), phase);
    const std::size_t last = baked->shifts.size() - 1;
    const Tuning place = phase * static_cast<int>(last);
    const auto frame = static_cast<std::size_t>(place.raw >> Tuning::kFractionBits);
    const std::size_t next = std::min(frame + 1, last);
    const Tuning share = place - Tuning::of(static_cast<std::int64_t>(frame));
    const auto turn_in = [&](std::size_t at, std::size_t limb) {
        const auto part = [&](std::size_t index) {
            return Ratio{baked->turns[4 * (at * type.limbs.size() + limb) + index] * (1 << 14)};
        };
        return normalised({part(0), part(1), part(2), part(3)});
    };
    LimbTurns pose{.shift = baked->shifts[frame] + (baked->shifts[next] - baked->shifts[frame]) * share};
    for (std::size_t limb = 0; limb < type.limbs.size(); ++limb)
        pose.turns.push_back(blended(turn_in(frame, limb), turn_in(next, limb), share));
    return pose;
}

Quat blended(const Quat& from, const Quat& until, Tuning share) {
    if (share == Tuning{} || share == Tuning::one()) return share == Tuning{} ? from : until;
    const Tuning kept = Tuning::one() - share;
    const Tuning taken = (inverse(from) * until).w < Ratio{} ? -share : share;
    return normalised({from.x * kept + until.x * taken, from.y * kept + until.y * taken,
                       from.z * kept + until.z * taken, from.w * kept + until.w * taken});
}

std::vector<Quat> rotations_of(const RagdollType& type, std::span<const Quat> turns) {
    std::vector<Quat> rotations(turns.begin(), turns.end());
    for (std::size_t limb = 1; limb < rotations.size(); ++limb)
        rotations[limb] = rotations[type.limbs[limb].parent] * turns[limb];
    return rotations;
}

std::vector<Pose> poses_of(const RagdollType& type, std::span<const Quat> rotations, const Offset& shift) {
    std::vector<Pose> poses;
    poses.reserve(rotations.size());
    for (const Limb& limb : type.limbs) {
        const Quat rotation = normalised(rotations[poses.size()]);
        const WorldPoint joint =
            poses.empty() ? WorldPoint{} + limb.joint + shift : poses[limb.parent].to_world(limb.joint);
        poses.push_back({joint - rotate(rotation, limb.joint), rotation});
    }
    return poses;
}

bool is_above_waist(const RagdollType& type, std::size_t limb) {
    for (std::size_t above = limb; above != 0; above = type.limbs[above].parent) {
        if (type.limbs[above].name.ends_with("thigh")) return false;
    }
    return limb != 0;
}

void validate_clips(const RagdollType& type) {
    require_count("clips", type.clips.size(), 0, RagdollType::kMaxClips);
    std::size_t frames = 0;
    for (const LimbClip& clip : type.clips) {
        require(!clip.shifts.empty() && clip.turns.size() == 4 * clip.shifts.size() * type.limbs.size(),
                "a clip does not fit its ragdoll");
        for (const Offset& shift : clip.shifts) require_within("clips", shift, "-100", "100");
        frames += clip.shifts.size();
    }
    require(frames <= RagdollType::kMaxFrames, "a character's clips may last at most 10 minutes in all");
    require_count("sockets", type.sockets.size(), 0, RagdollType::kMaxSockets);
    for (const LimbSocket& socket : type.sockets) {
        require(socket.limb < type.limbs.size(), "a bone is on no limb");
        require_within("sockets", socket.origin, "-100", "100");
    }
}

}  // namespace crumple::sim
