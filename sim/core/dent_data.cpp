#include "sim/core/dent_data.h"

#include <algorithm>
#include <set>

#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

void validate_box(const Aabb& box) {
    require_within("min", box.low, "-512", "512");
    require_within("max", box.high, "-512", "512");
    require(std::min({box.size().x, box.size().y, box.size().z}) > Length{}, "max", "must be above min on each axis");
}

void validate(const DamageZone& zone) {
    validate_box(zone.box);
    require_count("levels", zone.levels.size(), 0, 16);
    for (const Length level : zone.levels) require_within("levels", level, "0.001", "64");
    require(std::ranges::is_sorted(zone.levels), "levels", "must rise");
    require_within("hardness", zone.hardness, "0.01", "100");
}

void validate(const BodyPart& part) {
    validate_box(part.box);
    require_within("mass", part.mass, "0.01", "100000");
    require_within("unlatch_depth", part.unlatch_depth, "0.001", "64");
    require_within("tear_depth", part.tear_depth, "0.001", "64");
    require_within("hinge.position", part.hinge.position, "-512", "512");
    require_within("hinge.axis", length(wide(part.hinge.axis)), "1", "1");
    require_within("hinge.limit", to_degrees(part.hinge.limit), "1", "170");
    require_within("hinge.strength", part.hinge.strength, "1", "1000000000");
    require_within("hinge.latch_speed", part.hinge.latch_speed, "0", "1000");
    require_within("health", part.health, "0", "30000");
}

template <class Item>
void validate_named(const std::vector<Item>& items, const std::string& key) {
    require_count(key, items.size(), 0, 32);
    std::set<std::string_view> names;
    for (const Item& item : items) {
        const auto is_plain = [](unsigned char letter) { return letter >= ' ' && letter != '.' && letter != 0x7f; };
        require(!item.name.empty() && item.name.size() <= 64 && std::ranges::all_of(item.name, is_plain), key,
                "must have names of 1 to 64 bytes, without dots or control characters");
        require(names.insert(item.name).second, key, "must not repeat a name");
        check_under(key + "." + item.name, [&] { validate(item); });
    }
}

}  // namespace

DentSwitches DentSwitches::within(const DentSwitches& world) const {
    DentSwitches both;
    both.dents = dents && world.dents;
    both.collision = both.dents && collision && world.collision;
    both.hinges = hinges && world.hinges;
    both.part_collision = both.collision && both.hinges && part_collision && world.part_collision;
    return both;
}

void validate(const DentProfile& profile, const Aabb& bounds) {
    const Offset size = bounds.size();
    require(std::min({size.x, size.y, size.z}) >= 0.005_m && largest_component(size) <= limits::kMaxMovingSize &&
                largest_component(bounds.centre()) <= 256_m,
            "a dentable shape must be from 5 mm to 64 m on each axis, and within 256 m of its origin");
    for (const int count : profile.cells) require_within("cells", Number::of(count), "1", "16");
    require_within("threshold", profile.threshold, "0", "500");
    require_within("strength", profile.strength, "0.01", "1000000000000");
    require_within("stiffness", profile.stiffness, "0.01", "10000000000000");
    require_within("radius", profile.radius, "0.001", "64");
    require_within("max_depth", profile.max_depth, "0.001", "64");
    require_within("tolerance", profile.tolerance, "0.001", "1");
    require_within("max_blocks", Number::of(profile.max_blocks), "1", "1024");
    require_within("rebuild_change", profile.rebuild_change, "0.001", "64");
    require_within("rebuild_interval", profile.rebuild_interval, "0", "3600");
    require_within("buckling", profile.buckling, "0", "1");
    require_within("bending", profile.bending, "0", "1");
    require_within("rebound", profile.rebound, "0", "0.5");
    require_count("rigid", profile.rigid.size(), 0, 1'024);
    validate_named(profile.zones, "zones");
    validate_named(profile.parts, "parts");
}

LatticeGrid LatticeGrid::covering(const Aabb& bounds, const std::array<std::uint8_t, 3>& cells) {
    LatticeGrid grid{bounds.low, {}, cells};
    for (int axis = 0; axis < 3; ++axis) {
        CRUMPLE_ASSERT(cells[axis] >= 1 && cells[axis] <= DentProfile::kMaxCells);
        grid.cell_size[axis] = Length{(bounds.size()[axis].raw + cells[axis] - 1) / cells[axis]};
    }
    return grid;
}

int LatticeGrid::cell_at(int axis, Length coordinate) const {
    CRUMPLE_ASSERT(cell_size[axis] > Length{} && cells[axis] >= 1);
    const std::int64_t cell = (coordinate - origin[axis]).raw / cell_size[axis].raw;
    return static_cast<int>(std::clamp<std::int64_t>(cell, 0, cells[axis] - 1));
}

}  // namespace crumple::sim
