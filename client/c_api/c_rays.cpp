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

void fill_overlap(const Overlap& from, crumple_overlap& to) { to = {from.entity, from.body}; }

std::uint32_t layers_in(std::uint32_t mask) { return mask != 0 ? mask : Ray{}.mask; }

template <class Query>
std::span<const std::uint32_t> ignored_by(const Query& query) {
    return {query.ignore, query.ignore != nullptr ? query.ignore_count : 0};
}

Ray ray_from(const crumple_ray* ray, std::size_t size) {
    const crumple_ray given = copy_in(ray, size);
    return {std::to_array(given.from), std::to_array(given.to), layers_in(given.mask), ignored_by(given)};
}

template <class Cast>
std::int32_t write_hit(const crumple_view* view, const Cast& cast, crumple_ray_hit* out, std::size_t size) {
    if (view == nullptr) return 0;
    return guarded(0, [&] {
        const std::optional<RayHit> hit = cast(*view_of(view));
        return copy_one(hit ? &*hit : nullptr, fill_ray_hit, out, size);
    });
}

}  // namespace

extern "C" {

int32_t crumple_view_cast_ray(const crumple_view* view, const crumple_ray* ray, size_t ray_size, crumple_ray_hit* out,
                              size_t size) {
    return write_hit(view, [&](const View& own) { return own.cast_ray(ray_from(ray, ray_size)); }, out, size);
}

int32_t crumple_view_sweep_sphere(const crumple_view* view, const crumple_ray* path, size_t path_size, double radius,
                                  crumple_ray_hit* out, size_t size) {
    return write_hit(
        view, [&](const View& own) { return own.sweep_sphere(ray_from(path, path_size), radius); }, out, size);
}

size_t crumple_view_overlap_sphere(const crumple_view* view, const crumple_sphere* sphere, size_t sphere_size,
                                   crumple_overlap* out, size_t capacity, size_t item_size) {
    if (view == nullptr) return 0;
    return guarded(std::size_t{0}, [&] {
        const crumple_sphere given = copy_in(sphere, sphere_size);
        const Sphere wanted{std::to_array(given.centre), given.radius, layers_in(given.mask), ignored_by(given)};
        return copy_out(view_of(view)->overlap_sphere(wanted), fill_overlap, out, capacity, item_size);
    });
}

}  // extern "C"

}  // namespace crumple::client::bridge
