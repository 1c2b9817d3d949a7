#include "protocol/assets/rig.h"

#include <algorithm>

#include "crumple/error.h"

namespace crumple::protocol {

void validate(const Rig& rig) {
    if (rig.bones.size() > Rig::kMaxBones) throw InputError("a skeleton may have at most 1,024 bones");
    for (std::size_t index = 0; index < rig.bones.size(); ++index) {
        const std::optional<std::uint16_t> parent = rig.bones[index].parent;
        if (parent && *parent >= index) throw InputError("a bone's parent must be an earlier bone");
    }
    for (const RigClip& clip : rig.clips) {
        const auto fits = [&](std::size_t size, std::size_t width) {
            return size == width || size == width * clip.frames;
        };
        const auto is_sound = [&](const RigTrack& track) {
            return track.bone < rig.bones.size() && fits(track.turns.size(), 4) && fits(track.shifts.size(), 3);
        };
        if (clip.frames == 0 || !std::ranges::all_of(clip.tracks, is_sound))
            throw InputError("a clip's tracks do not fit its frames or its skeleton");
    }
}

void validate(const RigSkin& skin, std::size_t vertices, const Rig& rig) {
    if (skin.bones.size() != 4 * vertices || skin.weights.size() != 4 * vertices ||
        (!skin.slack.empty() && skin.slack.size() != vertices) ||
        std::ranges::any_of(skin.bones, [&](std::uint16_t bone) { return bone >= rig.bones.size(); })) {
        throw InputError("a mesh's skin does not fit its vertices or its skeleton");
    }
}

}  // namespace crumple::protocol
