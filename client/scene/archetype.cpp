#include "client/scene/archetype.h"

#include <algorithm>
#include <utility>

#include "client/math/from_fixed.h"
#include "crumple/error.h"

namespace crumple::client {
namespace {

using protocol::LookPart;

template <class Content>
const Content& content_as(const sim::Asset& asset) {
    const auto* content = asset.content.get_if<Content>();
    if (content == nullptr) throw InputError("an entity's asset is of another kind");
    return *content;
}

}  // namespace

Archetype::Archetype(sim::AssetId id, const sim::Asset& source, const sim::EntityKind& kind, sim::SharedShape terrain)
    : asset(id) {
    if (terrain && kind.holds<sim::BodyDef>()) {
        shape = std::move(terrain);
    } else if (const auto* plain = kind.get_if<sim::BodyDef>()) {
        const auto& def = content_as<sim::ShapeDef>(source);
        if (const auto* mesh = std::get_if<sim::MeshDef>(&def)) level = *mesh;
        if (!level || plain->dents) shape = std::make_shared<const sim::Shape>(def);
        dents = plain->dents;
    } else if (kind.holds<sim::VehicleDef>()) {
        vehicle = content_as<sim::VehicleType>(source);
        validate(*vehicle);
        shape = std::make_shared<const sim::Shape>(vehicle->shape);
        dents = vehicle->dents;
        for (std::size_t wheel = 0; wheel < vehicle->wheel_count(); ++wheel) {
            wheel_names.push_back("wheel_" + std::to_string(wheel / 2 + 1) + (wheel % 2 == 0 ? "_left" : "_right"));
        }
    } else {
        blueprint.emplace(content_as<sim::BreakableType>(source));
    }
    if (shape) {
        bounds = box_of(shape->bounds());
    } else if (level) {
        for (const sim::Offset& vertex : level->vertices) bounds.include(vec3_of(vertex));
    }
    if (dents) {
        validate(*dents, shape->bounds());
        grid = sim::LatticeGrid::covering(shape->bounds(), dents->cells);
    }
}

Archetype::~Archetype() = default;

std::optional<LookPart> Archetype::part_named(const std::string& name) const {
    if (name.empty()) return LookPart{};
    if (const auto part = std::ranges::find(parts(), name, &sim::BodyPart::name); part != parts().end()) {
        return LookPart{LookPart::Kind::kPart, static_cast<std::uint32_t>(part - parts().begin())};
    }
    if (const auto wheel = std::ranges::find(wheel_names, name); wheel != wheel_names.end()) {
        return LookPart{LookPart::Kind::kWheel, static_cast<std::uint32_t>(wheel - wheel_names.begin())};
    }
    return std::nullopt;
}

std::string_view Archetype::name_of(const LookPart& part) const {
    switch (part.kind) {
        case LookPart::Kind::kGroup:
        case LookPart::Kind::kDamagedGroup:
            return blueprint ? blueprint->type().groups[part.index].name : std::string_view{};
        case LookPart::Kind::kPart:
            return parts()[part.index].name;
        case LookPart::Kind::kWheel:
            return wheel_names[part.index];
        default:
            return {};
    }
}

DentField Archetype::undented() const {
    return {floats(grid.origin), floats(grid.cell_size), {grid.cells[0], grid.cells[1], grid.cells[2]}};
}

const sim::Shape* Archetype::collision_shape() const {
    if (shape || !level) return shape.get();
    try {
        if (!level_shape_) level_shape_ = std::make_shared<const sim::Shape>(sim::ShapeDef(*level));
    } catch (const InputError&) {
        level_shape_ = nullptr;
    }
    return level_shape_->get();
}

Box solid_bounds(const sim::Blueprint& blueprint, sim::GroupIndex group) {
    const sim::Node& node = blueprint.node(group);
    return node.is_solid() ? box_of(node.bounds) : Box{};
}

}  // namespace crumple::client
