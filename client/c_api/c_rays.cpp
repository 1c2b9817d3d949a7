#include <optional>

#include "client/c_api/bridge.h"

namespace crumple::client::bridge {
namespace {

void fill_ray_hit(const RayHit& from, crumple_ray_hit& to) {
    to.entity = from.entity;
    to.body = from.body;
    put(to.point, from.point);
    to.distance = from.distance;
    put(to.normal, from.normal);
    from.limb.copy(to.limb, sizeof to.limb - 1);
}

}  // namespace

extern "C" int32_t crumple_view_cast_ray(const crumple_view* view, const crumple_ray* ray, size_t ray_size,
                                         crumple_ray_hit* out, size_t size) {
    if (view == nullptr) return 0;
    return guarded(0, [&] {
        const crumple_ray given = copy_in(ray, ray_size);
        const std::optional<RayHit> hit =
            view_of(view)->cast_ray({std::to_array(given.from),
                                     std::to_array(given.to),
                                     given.mask != 0 ? given.mask : Ray{}.mask,
                                     {given.ignore, given.ignore != nullptr ? given.ignore_count : 0}});
        return copy_one(hit ? &*hit : nullptr, fill_ray_hit, out, size);
    });
}

}  // namespace crumple::client::bridge
