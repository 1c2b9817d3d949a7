#include "content/scene/flag_table.h"

#include "content/scene/common_keys.h"

namespace crumple::content {
namespace {

constexpr Range kSide{0.05, 50, "m"};
constexpr Range kWind{0, 100, "m/s"};
constexpr int kMinParticles = 2;
constexpr int kMaxParticles = 64;

}  // namespace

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
