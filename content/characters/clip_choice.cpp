#include "content/characters/clip_choice.h"

#include <set>

#include <fmt/core.h>

#include "content/characters/rig_hierarchy.h"
#include "content/geometry/numbers.h"
#include "content/text/text.h"
#include "sim/characters/stock_clips.h"

namespace crumple::content {
namespace {

/// For each gait, the patterns of its clip's name, best first.
const std::array<Keys, sim::kGaits>& clip_patterns() {
    static const std::array<Keys, sim::kGaits> patterns{
        {{"idle", "*|idle", "idle*", "unarmed_idle", "stand*", "*_idle"},
         {"walk", "walking", "*|walk", "walk*", "*_walking", "*walk*"},
         {"run", "running", "*|run", "run*", "sprint*", "*|run*", "*_run*"},
         {"jump_idle", "jump_loop", "fall*", "*|fall*", "jump", "*|jump"},
         {"crouch*walk*", "*crouch*", "*sneak*"},
         {"*crawl*", "*prone*"},
         {"driv*", "sit*chair*idle", "sit*idle*", "sit", "sitting"},
         {"jump*start*", "jump*up*", "jump", "jumping", "*|jump", "*_jump"},
         {"land", "landing", "*|land*", "land*", "*_land*", "ground_impact"},
         {"*mantl*", "*climb*up*", "*vault*", "climb*"},
         {"slide", "sliding", "*|slid*", "slid*"},
         {"carry*", "*|carry*", "holding-both"},
         {"passenger*", "sit*chair*idle", "sit*idle*", "sit", "sitting"}}};
    return patterns;
}

std::optional<std::size_t> clip_for_gait(std::size_t gait, const Field& name, const Keys& names) {
    if (name && names.empty()) name.fail("names a clip, but the model has none");
    if (name) return name.choice(names);
    for (const std::string_view pattern : clip_patterns()[gait]) {
        for (std::size_t clip = 0; clip < names.size(); ++clip) {
            if (matches_pattern(pattern, lower_case(names[clip]))) return clip;
        }
    }
    return std::nullopt;
}

Vec3d root_in_frame(const Model& model, std::uint32_t root, const ModelClip& clip, std::size_t frame) {
    return pose_in_frame(model, clip, frame)[root].point(model.nodes[root].frame.origin);
}

/// Moves the whole figure: by `first` in the first frame, going evenly to `last` in the last.
void shift_clip(const Model& model, std::uint32_t root, Vec3d first, Vec3d last, ModelClip& clip) {
    if (std::max(length(first), length(last)) < 0.001) return;
    const std::size_t frames = clip.tracks.front().frames.size();
    while (model.nodes[root].parent) root = *model.nodes[root].parent;
    auto track = std::ranges::find(clip.tracks, root, &ModelTrack::node);
    if (track == clip.tracks.end()) track = clip.tracks.insert(track, {root, std::vector<Affine3d>(frames)});
    for (std::size_t frame = 0; frame < frames; ++frame) {
        const double progress = static_cast<double>(frame) / std::max(static_cast<double>(frames) - 1, 1.);
        track->frames[frame].origin = track->frames[frame].origin + first + (last - first) * progress;
    }
}

// The character's body does the travelling, so a clip must stay in place.
void keep_in_place(const Model& model, std::uint32_t root, ModelClip& clip) {
    const std::size_t last = clip.tracks.front().frames.size() - 1;
    const Vec3d travel = root_in_frame(model, root, clip, last) - root_in_frame(model, root, clip, 0);
    shift_clip(model, root, {}, {-travel.x, 0, -travel.z}, clip);
}

// A clip is made for a chair of its own.
void put_on_seat(const Model& model, std::uint32_t root, ModelClip& clip) {
    const Vec3d seat{0, SkeletonSurvey(model).flesh.size().y * to_double(sim::kSeatHeight), 0};
    const Vec3d shift = seat - root_in_frame(model, root, clip, 0);
    shift_clip(model, root, shift, shift, clip);
}

// A character is off the ground as soon as it is told to jump, so only the spring from the deepest crouch is of use.
void cut_to_take_off(const Model& model, std::uint32_t root, ModelClip& clip) {
    std::vector<double> heights(clip.tracks.front().frames.size());
    for (std::size_t frame = 0; frame < heights.size(); ++frame)
        heights[frame] = root_in_frame(model, root, clip, frame).y;
    const auto early = heights.begin() + std::ssize(heights) * 2 / 3;
    const auto lowest = std::min_element(heights.begin(), early);
    const auto highest = std::max_element(lowest, heights.end());
    if (highest - lowest < 2) return;
    for (ModelTrack& track : clip.tracks) {
        track.frames.resize(highest - heights.begin() + 1);
        track.frames.erase(track.frames.begin(), track.frames.begin() + (lowest - heights.begin()));
    }
}

}  // namespace

std::vector<std::pair<sim::Gait, ModelClip>> choose_clips(const Field& table, const Model& model, std::uint32_t root) {
    const Field named = table["clips"].allow_keys(Keys(sim::kGaitNames.begin(), sim::kGaitNames.end()));
    const Keys names = names_of(model.clips);
    std::vector<std::pair<sim::Gait, ModelClip>> chosen;
    std::set<std::size_t> extras;
    for (const Field& pattern : table["extra_clips"].items()) {
        const auto fits = [&](std::string_view name) {
            return !name.empty() && (name == pattern.text() || matches_pattern(pattern.text(), name));
        };
        if (std::ranges::none_of(names, fits))
            pattern.fail(
                fmt::format("matches no clip; the nearest is {}", in_quotes(nearest_word(pattern.text(), names))));
        for (std::size_t clip = 0; clip < names.size(); ++clip) {
            if (fits(names[clip]) && extras.insert(clip).second)
                chosen.emplace_back(sim::Gait::kExtra, model.clips[clip]);
        }
    }
    for (std::size_t gait = 0; gait < sim::kGaits; ++gait) {
        const std::optional<std::size_t> clip = clip_for_gait(gait, named[sim::kGaitNames[gait]], names);
        if (!clip) continue;
        ModelClip& kept = chosen.emplace_back(static_cast<sim::Gait>(gait), model.clips[*clip]).second;
        keep_in_place(model, root, kept);
        const sim::Gait use = chosen.back().first;
        if (use == sim::Gait::kJump) cut_to_take_off(model, root, kept);
        if (use == sim::Gait::kSit || use == sim::Gait::kRide) put_on_seat(model, root, kept);
    }
    return chosen;
}

}  // namespace crumple::content
