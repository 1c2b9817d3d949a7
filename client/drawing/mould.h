#pragma once

#include <optional>

#include "client/drawing/look_library.h"
#include "sim/breakables/blueprint.h"
#include "sim/core/assets.h"
#include "sim/core/structure.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client::drawing {

/// What all the entities of one asset and dent profile share, checked and built as the simulation would.
struct Mould {
    /// Throws InputError for an asset that the simulation would refuse, or that is not of the entity's kind.
    Mould(const sim::Asset& asset, const sim::EntityKind& kind);

    /// A breakable has the first, a level the second, and any other the third.
    std::optional<sim::Blueprint> blueprint;
    std::optional<sim::MeshDef> level;
    sim::SharedShape shape;

    std::optional<sim::VehicleType> vehicle;
    sim::HeapOptional<sim::DentProfile> dents;
    sim::LatticeGrid grid;
    /// As their loose bodies are called.
    std::vector<std::string> wheel_names;

    std::span<const sim::BodyPart> parts() const { return dents ? dents->parts : std::span<const sim::BodyPart>{}; }
    /// For a body that is not a breakable's, what it is by its name.
    std::optional<LookPart> part_named(const std::string& name) const;
    std::string_view name_of(const LookPart& part) const;
};

/// The asset of a body's shapes, unless it has none.
std::optional<sim::AssetId> asset_of(const sim::EntityKind& kind, const sim::BodyRecord& body);

}  // namespace crumple::client::drawing
