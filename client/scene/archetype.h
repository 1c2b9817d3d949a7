#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/math/dent_field.h"
#include "protocol/assets/look.h"
#include "sim/breakables/blueprint.h"
#include "sim/collision/shape.h"
#include "sim/core/assets.h"
#include "sim/core/structure.h"
#include "sim/dents/lattice.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client {

/// What all the entities of one asset and dent profile share, checked and built as the simulation would.
struct Archetype {
    /// Throws InputError for an asset that the simulation would refuse, or that is not of the entity's kind.
    /// `terrain` is the asset's shape if that is a height field.
    Archetype(sim::AssetId id, const sim::Asset& source, const sim::EntityKind& kind, sim::SharedShape terrain);
    Archetype(const Archetype&) = delete;
    Archetype& operator=(const Archetype&) = delete;
    ~Archetype();

    sim::AssetId asset;

    /// A breakable has the first, a level the second, and any other the third.
    std::optional<sim::Blueprint> blueprint;
    std::optional<sim::MeshDef> level;
    sim::SharedShape shape;
    /// Of the level or the shape.
    Box bounds;

    std::optional<sim::VehicleType> vehicle;
    sim::HeapOptional<sim::DentProfile> dents;
    sim::LatticeGrid grid;
    /// As their loose bodies are called.
    std::vector<std::string> wheel_names;

    /// Null unless it is terrain.
    const sim::HeightField* height_field() const { return shape ? shape->height_field() : nullptr; }
    std::span<const sim::BodyPart> parts() const { return dents ? dents->parts : std::span<const sim::BodyPart>{}; }
    /// For a body that is not a breakable's, what it is by its name.
    std::optional<protocol::LookPart> part_named(const std::string& name) const;
    std::string_view name_of(const protocol::LookPart& part) const;
    /// Its grid, with no offsets.
    DentField undented() const;
    /// `shape`, or for a level one that is built when it is first asked for. Null if that is refused.
    const sim::Shape* collision_shape() const;

private:
    mutable std::optional<sim::SharedShape> level_shape_;
};

/// Empty for a group that has no shape of its own.
Box solid_bounds(const sim::Blueprint& blueprint, sim::GroupIndex group);

}  // namespace crumple::client
