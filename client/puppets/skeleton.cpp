#include "client/puppets/skeleton.h"

#include "client/puppets/plain_gaits.h"
#include "client/view/floats.h"
#include "protocol/assets/look.h"

namespace crumple::client::drawing {
namespace {

// Bounds the memory of a clip that came from a server.
constexpr std::size_t kMostClipMoves = 500'000;

Rotation unit_turn(Rotation turn) {
    const float size = std::sqrt(turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2] + turn[3] * turn[3]);
    if (!(size > 1e-6F)) return {0, 0, 0, 1};
    for (float& component : turn) component /= size;
    return turn;
}

template <std::size_t Size, class List>
std::array<float, Size> frame_of(const List& list, std::size_t frame, double scale) {
    const std::size_t first = list.size() == Size ? 0 : Size * frame;
    std::array<float, Size> values{};
    for (std::size_t i = 0; i < Size; ++i) values[i] = static_cast<float>(list[first + i] / scale);
    return values;
}

Clip unpacked(const protocol::RigClip& stored, std::size_t bones) {
    Clip clip{static_cast<float>(std::max(stored.frames - 1, 1U)) / protocol::RigClip::kFrameRate,
              std::vector(stored.frames, Stance(bones))};
    for (const protocol::RigTrack& track : stored.tracks) {
        for (std::size_t frame = 0; frame < stored.frames; ++frame) {
            clip.frames[frame][track.bone] = {
                unit_turn(frame_of<4>(track.turns, frame, protocol::LookMesh::kNormalScale)),
                frame_of<3>(track.shifts, frame, protocol::LookMesh::kPositionScale)};
        }
    }
    return clip;
}

}  // namespace

Move composed(const Move& outer, const Move& inner) {
    return {composed(outer.turn, inner.turn), outer.apply(inner.shift)};
}

Move inverted(const Move& move) {
    const Rotation back{-move.turn[0], -move.turn[1], -move.turn[2], move.turn[3]};
    return {back, rotated(back, move.shift * -1)};
}

Move blended(const Move& from, const Move& until, float share) {
    Rotation goal = until.turn;
    float alike = 0;
    for (std::size_t i = 0; i < goal.size(); ++i) alike += from.turn[i] * goal[i];
    for (float& component : goal) component *= alike < 0 ? -1.F : 1.F;
    return {unit_turn(mixed(from.turn, goal, share)), mixed(from.shift, until.shift, share)};
}

void Clip::blend_into(Stance& stance, float phase, float share) const {
    const float place = std::clamp(phase, 0.F, 1.F) * static_cast<float>(frames.size() - 1);
    const auto first = static_cast<std::size_t>(place);
    const Stance& next = frames[std::min(first + 1, frames.size() - 1)];
    for (std::size_t bone = 0; bone < stance.size(); ++bone)
        stance[bone] =
            blended(stance[bone], blended(frames[first][bone], next[bone], place - std::floor(place)), share);
}

Skeleton::Skeleton(const protocol::Rig& rig, sim::RagdollType type, float tallness)
    : ragdoll(std::move(type)), height(tallness) {
    for (const protocol::RigBone& bone : rig.bones) {
        bones.push_back({bone.name, bone.parent, frame_of<3>(bone.origin, 0, protocol::LookMesh::kPositionScale),
                         ragdoll.find(bone.limb), bone.dangles});
    }
    for (std::size_t index = 0; rig.bones.empty() && index < ragdoll.limbs.size(); ++index) {
        const sim::Limb& limb = ragdoll.limbs[index];
        bones.push_back(
            {limb.name, index > 0 ? std::optional<std::size_t>(limb.parent) : std::nullopt, floats(limb.joint), index});
    }
    for (const protocol::RigClip& clip : rig.clips) {
        Clip& slot = clips[static_cast<std::size_t>(clip.gait)];
        const std::size_t width = std::max({bones.size(), clip.tracks.size(), std::size_t{1}});
        if (slot.frames.empty() && clip.frames <= kMostClipMoves / width) slot = unpacked(clip, bones.size());
    }
    for (std::size_t gait = 0; gait < kGaits; ++gait) {
        if (clips[gait].frames.empty()) clips[gait] = plain_gait(*this, static_cast<protocol::RigGait>(gait));
    }
}

void Skeleton::unfold(const Stance& stance, std::vector<Move>& moves) const {
    moves.resize(bones.size());
    for (std::size_t index = 0; index < bones.size(); ++index) {
        const Bone& bone = bones[index];
        const Move own{stance[index].turn,
                       bone.origin + stance[index].shift - rotated(stance[index].turn, bone.origin)};
        moves[index] = bone.parent ? composed(moves[*bone.parent], own) : own;
    }
}

void Skeleton::fold(std::span<const Move> moves, Stance& stance) const {
    stance.resize(bones.size());
    for (std::size_t index = 0; index < bones.size(); ++index) {
        const Bone& bone = bones[index];
        const Move own = bone.parent ? composed(inverted(moves[*bone.parent]), moves[index]) : moves[index];
        stance[index] = {own.turn, own.apply(bone.origin) - bone.origin};
    }
}

}  // namespace crumple::client::drawing
