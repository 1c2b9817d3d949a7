#include "client/effects/scene_debris.h"

#include <algorithm>
#include <functional>
#include <string>

#include "client/math/from_fixed.h"
#include "client/scene/archetype.h"

namespace crumple::client {
namespace {

glm::vec3 scaled_steps(const std::array<std::int32_t, 3>& steps, double step) {
    return offset_between({}, {steps[0] * step, steps[1] * step, steps[2] * step});
}

/// By the name of its substance.
Colour colour_of_group(const sim::Blueprint& blueprint, sim::GroupIndex group) {
    const std::string& substance = blueprint.type().substances[blueprint.group(group).substance].name;
    if (substance == "brick") return {160, 88, 66, 255};
    if (substance == "wood") return {166, 124, 80, 255};
    return substance == "glass" ? Colour{190, 215, 220, 160} : Colour{160, 158, 152, 255};
}

void add_faces(Fragment& fragment, const sim::ConvexView& hull) {
    for (const sim::HullFace& face : hull.faces) {
        const glm::vec3 normal = vec3_of(face.normal);
        const glm::vec3 u_axis = perpendicular(normal);
        const std::size_t first = fragment.corners.size();
        for (const sim::HullCorner& corner : hull.corners_of(face)) {
            const glm::vec3 point = vec3_of(hull.vertices[corner.vertex]);
            fragment.corners.push_back({point, normal, {dot(point, u_axis), dot(point, cross(normal, u_axis))}});
        }
        fragment.close_face(first);
    }
}

/// A sphere or a capsule that is this small passes for the octahedron in its box.
void add_octahedron(Fragment& fragment, const Box& bounds) {
    const glm::vec3 half = bounds.size() * 0.5F;
    for (int face = 0; face < 8; ++face) {
        const auto sign = [face](int axis) { return (face >> axis & 1) != 0 ? -1.0F : 1.0F; };
        const bool is_mirrored = sign(0) * sign(1) * sign(2) < 0;
        const std::size_t first = fragment.corners.size();
        for (const int axis : {0, is_mirrored ? 2 : 1, is_mirrored ? 1 : 2}) {
            glm::vec3 normal = {};
            normal[axis] = sign(axis);
            fragment.corners.push_back({bounds.centre() + normal * half, normal});
        }
        fragment.close_face(first);
    }
}

}  // namespace

void SceneDebris::add_debris(const protocol::Debris& debris, const sim::Blueprint& blueprint, const ShownScene& scene) {
    using protocol::Debris;
    constexpr std::size_t kMostCorners = 2'048;
    if (debris.groups.empty() || debris.groups.back() >= blueprint.size()) return;
    Fragment fragment{.entity = static_cast<std::uint32_t>(debris.entity),
                      .colour = colour_of_group(blueprint, debris.groups.back()),
                      .velocity = scaled_steps(debris.velocity, Debris::kSpeedStep),
                      .spin = scaled_steps(debris.spin, Debris::kSpeedStep),
                      .group = debris.groups.back(),
                      .surface = surface_of_group(scene, blueprint, debris.groups.back())};
    if (fragment.colour[3] < 255) fragment.material = EffectMaterial::kShard;
    for (std::size_t axis = 0; axis < 3; ++axis)
        fragment.frame.position[axis] = debris.position[axis] * Debris::kPositionStep;
    std::array<float, 4> turn{};
    std::ranges::transform(debris.rotation, turn.begin(), [](std::int32_t steps) { return static_cast<float>(steps); });
    fragment.frame.rotation = unit_rotation(to_rotation(turn));

    Box bounds;
    for (const sim::GroupIndex group : debris.groups) {
        if (fragment.corners.size() > kMostCorners) break;
        if (group >= blueprint.size()) continue;
        bounds.include(solid_bounds(blueprint, group));
        fragment.mass += float_of(blueprint.node(group).mass_alone.mass);
        for (const sim::SharedConvex& convex : blueprint.node(group).shapes) {
            add_faces(fragment, convex->view());
            if (!convex->view().is_hull()) add_octahedron(fragment, box_of(convex->bounds()));
        }
    }
    if (bounds.empty()) return;
    const Place middle = fragment.frame.to_world(bounds.centre());
    if (visibility_.resolves(bounds.radius(), visibility_.distance_to(middle))) fragments_.add(fragment);
    raise_dust(middle, 2 * bounds.radius(), fragment.velocity, fragment.colour);
}

void SceneDebris::raise_dust(const BodyProxy& body) {
    const SceneBody& row = *body.row;
    if (row.groups.empty() || body.radius < 0 || row.is_static()) return;
    raise_dust(body.centre, body.radius, glm::vec3{}, colour_of_group(*row.archetype->blueprint, row.groups.back()));
}

void SceneDebris::raise_dust(const Place& place, float radius, glm::vec3 velocity, Colour colour) {
    constexpr int kMostPuffsInAFrame = 64;
    const bool is_glass = colour[3] < 255;
    if (!is_glass && puffs_this_frame_++ < kMostPuffsInAFrame) dust_.raise(place, radius, velocity, colour);
}

void SceneDebris::update(const FrameContext& context, std::span<const Hit> hits) {
    constexpr float kDustySpeed = 5;
    for (const Hit& hit : hits) {
        if (hit.kind != Hit::Kind::kContact || hit.speed < kDustySpeed) continue;
        raise_dust(hit.position, hit.speed / 30, glm::vec3{}, {170, 160, 145, 255});
    }
    puffs_this_frame_ = 0;
    visibility_ = context.visibility;
    fragments_.update(context.seconds, context.gravity, &context.colliders);
    fragments_.draw(context.builder);
    dust_.update(context.seconds);
    dust_.draw(context.builder);
}

void SceneDebris::report_contacts(const SceneColliders& colliders, ShownScene& scene) {
    const auto loudness = [this](const Fragments::Contacts& contacts) {
        return contacts.impulse / (1 + visibility_.distance_to(contacts.hardest.place));
    };
    std::array<Fragments::Contacts, kMostContactsInAFrame> loudest{};
    const auto end =
        std::ranges::partial_sort_copy(fragments_.contacts(), loudest, std::greater{}, loudness, loudness).out;
    for (const auto& [contact, count, impulse] : std::span(loudest.begin(), end)) {
        const sim::BodyId other{contact.other_body};
        scene.add_cosmetic_hit(
            {.position = contact.place,
             .entity = contact.entity,
             .other_entity = static_cast<std::uint32_t>(colliders.last_entity_of(other)),
             .speed = contact.speed,
             .surfaces = {std::string(contact.surface),
                          std::string(colliders.surface_of(other, contact.other_part, contact.place))},
             .impulse = impulse,
             .normal = to_array(-contact.normal),
             .group = contact.group,
             .count = count});
    }
}

}  // namespace crumple::client
