#include "sim/dents/glass.h"

namespace crumple::sim {

PartSet glass_at(const Dentable& dents, const Offset& point) {
    const DentProfile& profile = dents.profile();
    const Offset rest = dents.rest_of(point);
    PartSet found = 0;
    for (std::size_t index = 0; index < profile.parts.size(); ++index) {
        const BodyPart& part = profile.parts[index];
        if (shatters(part.kind) && part.box.inflated(profile.tolerance).contains({rest, rest}))
            found |= PartSet{1} << index;
    }
    return found;
}

PartSet openings_of(const Dentable& dents) {
    return dents.state.torn == 0 ? 0 : dents.state.torn & dents.parts_of_kind(PartKind::kWindow);
}

std::optional<ShapeHit> cast_ray_through_openings(const Dentable& dents, const Segment& ray) {
    const Shape& shape = *dents.shape();
    const PartSet openings = openings_of(dents);
    if (openings == 0) return cast_ray(shape, ray);
    return cast_ray_through_openings(shape, ray,
                                     [&](const Offset& point) { return (glass_at(dents, point) & openings) != 0; });
}

std::optional<ShapeHit> cast_ray_through_openings(const Shape& shape, const Segment& ray,
                                                  const std::function<bool(const Offset&)>& is_open) {
    // It goes by the ray's whole line, so that any stretch of a ray meets what the whole of it would.
    const Length reach = component_sum(shape.bounds().size());
    const Length middle = dot(shape.bounds().centre() - ray.from, ray.direction);
    const std::optional<ShapeHit> entry = cast_ray(shape, {ray.at(middle - reach), ray.direction, reach * 2});
    if (!entry || !is_open(entry->point)) return cast_ray(shape, ray);
    const std::optional<ShapeHit> exit = cast_ray(shape, {ray.at(middle + reach), -ray.direction, reach * 2});
    if (!exit || is_open(exit->point)) return std::nullopt;
    const Length distance = middle + reach - exit->distance;
    if (distance < Length{} || distance > ray.length) return std::nullopt;
    return ShapeHit{distance, exit->point, -exit->normal, exit->part};
}

}  // namespace crumple::sim
