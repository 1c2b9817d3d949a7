#include "content/breakables/clip_animation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "content/geometry/numbers.h"
#include "content/reading/shapes.h"

namespace crumple::content {
namespace {

// The simulation's, since the C library's differs between platforms.
double angle_to(double y, double x) {
    return to_double(sim::arc_tangent(from_double<sim::Number>(y), from_double<sim::Number>(x)));
}

// The angles about X, then Y, then Z that give this rotation and are nearest to the last ones, so that a keyframe can
// pass a whole turn. The matrix Rz Ry Rx has the first column (cos y cos z, cos y sin z, -sin y), and the last row
// (-sin y, cos y sin x, cos y cos x). (x + pi, pi - y, z + pi) is the same rotation.
Vec3d euler_angles_near(const Affine3d& turn, Vec3d last) {
    constexpr double kHalfTurn = std::numbers::pi;
    const auto unwound = [&](Vec3d angles) {
        const auto on = [&](int axis) {
            return angles[axis] + 2 * kHalfTurn * std::round((last[axis] - angles[axis]) / (2 * kHalfTurn));
        };
        return Vec3d{on(0), on(1), on(2)};
    };
    const double cosine_y = std::sqrt(turn.x.x * turn.x.x + turn.x.y * turn.x.y);
    const double y = angle_to(-turn.x.z, cosine_y);
    if (cosine_y < 1e-3) {
        // X and Z are then one axis, and the second column gives only z - x sin y. X stays as it was.
        return unwound({last.x, y, angle_to(-turn.y.x, turn.y.y) + (y > 0 ? last.x : -last.x)});
    }
    const Vec3d first{angle_to(turn.y.z, turn.z.z), y, angle_to(turn.x.y, turn.x.x)};
    const Vec3d second{first.x + kHalfTurn, kHalfTurn - y, first.z + kHalfTurn};
    return std::ranges::min({unwound(first), unwound(second)}, {}, [&](Vec3d angles) { return length(angles - last); });
}

bool is_rigid(const Affine3d& motion) {
    const auto is_unit = [](Vec3d axis) { return std::abs(length(axis) - 1) < 0.01; };
    return is_unit(motion.x) && is_unit(motion.y) && length(cross(motion.x, motion.y) - motion.z) < 0.02;
}

const ModelTrack& track_of(const ModelClip& clip, const Model& model, const Field& animation,
                           const std::optional<std::string>& own_node) {
    Keys names;
    for (const ModelTrack& track : clip.tracks) names.emplace_back(model.nodes[track.node].name);
    if (const Field node = animation["node"]) return clip.tracks[node.choice(names)];
    if (!own_node) {
        if (clip.tracks.size() > 1) animation["clip"].fail("moves several nodes, so `node` must name one");
        return clip.tracks[0];
    }
    const auto found = std::ranges::find(names, *own_node);
    if (found == names.end()) animation["clip"].fail("does not move this group's node");
    return clip.tracks[static_cast<std::size_t>(found - names.begin())];
}

}  // namespace

sim::GroupAnimation read_clip_animation(const Field& animation, const Field& shape,
                                        const std::optional<std::string>& own_node, const Affine3d& frame,
                                        SceneBuilder& builder) {
    animation.allow_keys({"clip", "node"});
    const Field name = animation["clip"];
    if (!shape || !is_mesh(shape)) name.fail("needs a group whose shape is a mesh, or that has `nodes`");
    if (shape["node"]) name.fail("is not for a shape that has `node`; pick the part with the group's `nodes`");
    ModelOptions options = read_model_options(shape);
    options.with_clips = true;
    const Model& model = builder.model(shape["mesh"], options);
    if (model.clips.empty()) name.fail("is not in the model, which has no clips");
    Keys names;
    for (const ModelClip& clip : model.clips) names.emplace_back(clip.name);
    const ModelTrack& track = track_of(model.clips[name.choice(names)], model, animation, own_node);
    if (track.frames.size() < 2 || track.frames.size() > sim::limits::kKeyframes)
        name.fail("must last from a 30th of a second to 136 seconds");

    const double reach = to_double(sim::limits::kBreakableReach);
    const Vec3d pivot = frame.point(model.nodes[track.node].frame.origin);
    if (!(largest_component(pivot) <= reach)) name.fail("moves a node that is over 128 m from the origin");
    sim::GroupAnimation baked{from_double<sim::Length>(pivot)};
    Vec3d angles;
    for (const Affine3d& in_model : track.frames) {
        const Affine3d motion = frame * in_model * inverted(frame);
        const Vec3d shift = motion.point(pivot) - pivot;
        if (!is_rigid(motion)) name.fail("scales its node, and a group can only move and turn");
        if (!is_finite(shift) || largest_component(shift) > reach) name.fail("moves its node by over 128 m");
        angles = euler_angles_near(motion, angles);
        if (largest_component(angles) > 200 * std::numbers::pi) name.fail("turns its node over 100 times");
        const double time = static_cast<double>(baked.keyframes.size()) / ModelClip::kFrameRate;
        baked.keyframes.push_back(
            {from_double<sim::Duration>(time), from_double<sim::Length>(shift), from_double<sim::Angle>(angles)});
    }
    return baked;
}

}  // namespace crumple::content
