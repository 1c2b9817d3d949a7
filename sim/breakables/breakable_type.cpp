#include "sim/breakables/breakable_type.h"

namespace crumple::sim {

std::vector<Offset> unpack(const PackedHull& hull, const Aabb& bounds) {
    std::vector<Offset> points(hull.coordinates.size() / 3);
    const Offset size = bounds.size();
    for (std::size_t i = 0; i < 3 * points.size(); ++i) {
        const int axis = static_cast<int>(i % 3);
        points[i / 3][axis] = bounds.low[axis] + size[axis] * int{hull.coordinates[i]} / PackedHull::kSteps;
    }
    return points;
}

Area area_of(const Bond& bond, const Aabb& bounds) {
    const Wide<Metres> width = wide(largest_component(bounds.size())) * int{bond.width} / PackedHull::kSteps;
    return width * width;
}

CompoundDef compound_of(const Solid& solid, const Aabb& bounds) {
    CompoundDef compound{solid.primitives};
    for (const PackedHull& hull : solid.hulls) compound.children.push_back({HullDef{unpack(hull, bounds)}});
    return compound;
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_BOXED(crumple::sim::BreakableType);
