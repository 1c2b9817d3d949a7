#include "client/drawing/mould.h"

#include <fmt/core.h>

#include "crumple/error.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::client::drawing {
namespace {

template <class Content>
const Content& content_as(const sim::Asset& asset) {
    const auto* content = asset.content.get_if<Content>();
    if (content == nullptr) throw InputError("an entity's asset is of another kind");
    return *content;
}

}  // namespace

Mould::Mould(const sim::Asset& asset, const sim::EntityKind& kind) {
    if (const auto* plain = kind.get_if<sim::BodyDef>()) {
        const auto& def = content_as<sim::ShapeDef>(asset);
        if (const auto* mesh = std::get_if<sim::MeshDef>(&def)) level = *mesh;
        if (!level || plain->dents) shape = std::make_shared<const sim::Shape>(def);
        dents = plain->dents;
    } else if (kind.holds<sim::VehicleDef>()) {
        vehicle = content_as<sim::VehicleType>(asset);
        validate(*vehicle);
        shape = std::make_shared<const sim::Shape>(vehicle->shape);
        dents = vehicle->dents;
        for (std::size_t wheel = 0; wheel < vehicle->wheel_count(); ++wheel) {
            wheel_names.push_back(fmt::format("wheel_{}_{}", wheel / 2 + 1, wheel % 2 == 0 ? "left" : "right"));
        }
    } else {
        blueprint.emplace(content_as<sim::BreakableType>(asset));
    }
    if (dents) {
        validate(*dents, shape->bounds());
        grid = sim::LatticeGrid::covering(shape->bounds(), dents->cells);
    }
}

std::optional<LookPart> Mould::part_named(const std::string& name) const {
    if (name.empty()) return LookPart{};
    if (const auto part = std::ranges::find(parts(), name, &sim::BodyPart::name); part != parts().end()) {
        return LookPart{LookPart::Kind::kPart, static_cast<std::uint32_t>(part - parts().begin())};
    }
    if (const auto wheel = std::ranges::find(wheel_names, name); wheel != wheel_names.end()) {
        return LookPart{LookPart::Kind::kWheel, static_cast<std::uint32_t>(wheel - wheel_names.begin())};
    }
    return std::nullopt;
}

std::string_view Mould::name_of(const LookPart& part) const {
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

std::optional<sim::AssetId> asset_of(const sim::EntityKind& kind, const sim::BodyRecord& body) {
    if (const auto* plain = kind.get_if<sim::BodyDef>()) return plain->shape;
    if (const auto* vehicle = kind.get_if<sim::VehicleDef>()) return vehicle->type;
    const auto* breakable = kind.get_if<sim::BreakableDef>();
    if (breakable == nullptr) return std::nullopt;
    if (breakable->awaits.empty()) return breakable->type;
    return body.pieces ? body.pieces->type : std::nullopt;
}

}  // namespace crumple::client::drawing
