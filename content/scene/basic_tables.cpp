#include "content/scene/basic_tables.h"

#include <fmt/core.h>

#include "content/reading/common_keys.h"
#include "content/reading/shapes.h"
#include "content/scene/level.h"
#include "content/scene/terrain.h"
#include "content/vehicles/dent_table.h"
#include "sim/dynamics/validation.h"

namespace crumple::content {
namespace {

constexpr double kDefaultDensity = 1000;

sim::AxisSet read_axes(const Field& list) {
    sim::AxisSet axes;
    for (const Field& axis : list.items()) axes.bits |= static_cast<std::uint8_t>(1U << axis.choice({"x", "y", "z"}));
    return axes;
}

sim::BodyTraits read_traits(const Field& table, SceneBuilder& builder) {
    sim::BodyTraits traits{.material = read_material(table, builder), .filter = read_filter(table)};
    table["motion"].read(traits.motion, {"static", "kinematic", "dynamic"});
    table["linear_damping"].read(traits.linear_damping, ranges::kDamping);
    table["angular_damping"].read(traits.angular_damping, ranges::kDamping);
    traits.locked_position = read_axes(table["lock_position"]);
    traits.locked_rotation = read_axes(table["lock_rotation"]);
    table["gravity_scale"].read(traits.gravity_scale, ranges::either_way(sim::limits::kGravityScale, ""));
    table["rolling_resistance"].read(traits.rolling_resistance, ranges::kFraction);
    if (const Field belt = table["surface_velocity"])
        traits.surface_velocity = from_double<sim::Speed>(belt.vec3_of_length(ranges::kSpeed));
    table["sensor"].read(traits.sensor);
    table["source"].read(traits.source, {"object", "vehicle", "character", "ragdoll", "weapon", "explosion"});
    return traits;
}

sim::AssetId read_shape(const Field& table, sim::Motion motion, SceneBuilder& builder) {
    const Field shape = table["shape"];
    const Field picks = table["picks"];
    const auto level_key = [&] {
        std::string key = "level" + shape.fingerprint() + picks.fingerprint();
        for (const std::string_view inherited : {"friction", "restitution", "surface"})
            key += table[inherited].fingerprint();
        return key;
    };
    if (const Field field = shape["heightfield"]) {
        if (motion == sim::Motion::kDynamic) field.fail(R"(needs a body with motion = "static" or "kinematic")");
        if (const Field dents = table["dents"]; dents && (!dents.is<bool>() || dents.boolean()))
            dents.fail("a height field cannot dent");
        return builder.asset_for(level_key(), [&] { return sim::Asset{sim::ShapeDef{read_terrain(table, builder)}}; });
    }
    if (is_mesh(shape) && motion != sim::Motion::kDynamic && !shape["hulls"]) {
        return builder.asset_for(level_key(),
                                 [&] { return sim::Asset{sim::ShapeDef{read_level_mesh(table, builder)}}; });
    }
    if (picks) picks.fail("are only for a level: a mesh without hulls, with motion = \"static\" or \"kinematic\"");
    return builder.asset_for("solid" + shape.fingerprint(), [&] {
        give_look_of(shape, builder);
        return sim::Asset{read_solid(shape, builder)};
    });
}

void check_moving_size(const Field& shape, const sim::Aabb& bounds) {
    try {
        sim::validate_moving_size(bounds);
    } catch (const InputError& error) {
        shape.fail(fmt::format("is {:.4g} m long, and {}; does it need motion = \"static\"{}?",
                               to_double(sim::largest_component(bounds.size())), error.what(),
                               shape["mesh"] ? ", or a scale" : ""));
    }
}

/// A body that is not dynamic has no mass, but may keep the keys while its motion is being tried out.
sim::Mass read_mass(const Field& table, sim::Motion motion, double volume) {
    const Field mass = table["mass"];
    const Field density = table["density"];
    if (mass && density) mass.fail("cannot go with density; give only one of them");
    const double kilograms_per_cubic_metre = density ? density.number(ranges::kDensity) : kDefaultDensity;
    const double kilograms = mass ? mass.number(ranges::kMass) : kilograms_per_cubic_metre * volume;
    if (motion != sim::Motion::kDynamic) return {};
    // A volume is rounded, which must not put a body that is exactly at a limit outside it.
    constexpr double kVolumeError = 1e-3;
    const double held = std::clamp(kilograms, ranges::kMass.min, ranges::kMass.max);
    if (std::abs(held - kilograms) > held * kVolumeError) {
        density.fail(fmt::format("{} kg/m^3 gives this shape a mass of {:g} kg, but a mass must be from {} to {} kg",
                                 kilograms_per_cubic_metre, kilograms, ranges::kMass.min, ranges::kMass.max));
    }
    return from_double<sim::Mass>(held);
}

void check_at_rest(const Field& table) {
    for (const std::string_view key : {"velocity", "angular_velocity"}) {
        if (table[key] && table[key].vec3(ranges::kCoordinate) != Vec3d{}) {
            table[key].fail("a static body cannot move; does it need motion = \"kinematic\"?");
        }
    }
}

constexpr Range kSide{0.05, 50, "m"};
constexpr Range kWind{0, 100, "m/s"};
constexpr int kMinParticles = 2;
constexpr int kMaxParticles = 64;

}  // namespace

Keys body_keys() {
    return {"shape",
            "motion",
            "density",
            "mass",
            "friction",
            "restitution",
            "surface",
            "velocity",
            "angular_velocity",
            "linear_damping",
            "angular_damping",
            "layers",
            "collides_with",
            "group",
            "sensor",
            "source",
            "picks",
            "dents",
            "lock_position",
            "lock_rotation",
            "gravity_scale",
            "rolling_resistance",
            "surface_velocity"};
}

sim::EntityKind read_body(const Field& table, SceneBuilder& builder) {
    sim::BodyDef body{.traits = read_traits(table, builder)};
    const sim::Motion motion = body.traits.motion;
    body.shape = read_shape(table, motion, builder);
    const ShapeMeasures& measures = builder.measure(body.shape, table["shape"]);
    if (motion == sim::Motion::kStatic) {
        check_at_rest(table);
    } else {
        check_moving_size(table["shape"], measures.bounds);
    }
    double volume = to_double(measures.volume);
    if (motion == sim::Motion::kDynamic && !table["mass"] && table["shape"]["mesh"])
        volume = volume_of_mesh(table["shape"], volume, builder);
    body.mass = read_mass(table, motion, volume);
    read_body_dents(table, body, builder);
    return body;
}

sim::EntityKind read_flag(const Field& table, SceneBuilder& /*builder*/) {
    sim::FlagDef flag;
    if (const Field size = table["size"]) {
        const std::vector<Field> sides = size.items(2, "[width, height]");
        sides[0].read(flag.width, kSide);
        sides[1].read(flag.height, kSide);
    }
    if (const Field resolution = table["resolution"]) {
        const std::vector<Field> counts = resolution.items(2, "[columns, rows]");
        counts[0].read(flag.columns, kMinParticles, kMaxParticles);
        counts[1].read(flag.rows, kMinParticles, kMaxParticles);
    }
    if (const Field wind = table["wind"]) flag.wind = from_double<sim::Speed>(wind.vec3_of_length(kWind));
    if (const Field colour = table["colour"]) flag.colour = read_colour(colour);
    return flag;
}

}  // namespace crumple::content
