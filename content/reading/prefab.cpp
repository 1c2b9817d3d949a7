#include "content/reading/prefab.h"

#include <algorithm>
#include <iterator>

#include "content/geometry/numbers.h"

namespace crumple::content {
namespace {

/// In doubles, which hold a Coordinate exactly and have no limit on an offset's length.
template <sim::Quantity T>
sim::Vec3<T> turned_by(const sim::Quat& turn, const sim::Vec3<T>& vector) {
    const std::array parts{to_double(turn.x), to_double(turn.y), to_double(turn.z), to_double(turn.w)};
    return from_double<T>(Affine3d::compose({}, parts, {1, 1, 1}).direction(to_double(vector)));
}

void move_into(const sim::Pose& frame, sim::Placement& placement) {
    placement.pose = pose_within(frame, placement.pose);
    placement.velocity = turned_by(frame.rotation, placement.velocity);
    placement.angular_velocity = turned_by(frame.rotation, placement.angular_velocity);
}

}  // namespace

void PrefabEntity::paint(const protocol::Rgb& paint) {
    colour = paint;
    if (def.kind.holds<sim::FlagDef>()) def.kind.get<sim::FlagDef>().colour = paint;
}

void PrefabEntity::add_tags(const std::vector<std::string>& tags) {
    for (const std::string& tag : tags) {
        if (std::ranges::count(def.tags, tag) == 0) def.tags.push_back(tag);
    }
}

sim::Pose pose_within(const sim::Pose& outer, const sim::Pose& inner) {
    if (outer.rotation == sim::Quat{}) return {outer.position + inner.position, inner.rotation};
    return {outer.position + turned_by(outer.rotation, inner.position),
            inner.rotation == sim::Quat{} ? outer.rotation : sim::normalised(outer.rotation * inner.rotation)};
}

std::vector<PrefabEntity> place_prefab(const Prefab& prefab, const std::string& name, const sim::Pose& pose) {
    const auto rename = [&](std::string& own) {
        // A joint's end that names nothing is fixed to the world.
        if (!own.empty()) own = prefab.entities.size() == 1 ? name : name + '.' + own;
    };
    const auto is_joint = [](const PrefabEntity& entity) { return entity.def.kind.holds<sim::JointDef>(); };
    std::vector<PrefabEntity> placed;
    std::ranges::remove_copy_if(prefab.entities, std::back_inserter(placed), is_joint);
    std::ranges::copy_if(prefab.entities, std::back_inserter(placed), is_joint);
    for (PrefabEntity& entity : placed) {
        rename(entity.def.name);
        move_into(pose, entity.def.placement);
        if (!is_joint(entity)) continue;
        auto& joint = entity.def.kind.get<sim::JointDef>();
        rename(joint.body.entity);
        rename(joint.to.entity);
        if (joint.coupling) rename(joint.coupling->joint);
    }
    return placed;
}

}  // namespace crumple::content
