#include "protocol/replication/contact_points.h"

#include <algorithm>

#include "crumple/error.h"
#include "protocol/replication/real_numbers.h"
#include "protocol/transport/wire.h"
#include "sim/core/world_core.h"
#include "sim/world/world.h"

namespace crumple::protocol {
namespace {

constexpr double kContactStepsPerMetre = 1024;
constexpr double kNormalSteps = 127;
/// A force is sent as its logarithm, in this many steps to each doubling.
constexpr double kForceSteps = 8;

}  // namespace

std::vector<ContactPoint> contact_points_of(const sim::World& world) {
    const sim::Dynamics& dynamics = world.core().dynamics();
    std::vector<ContactPoint> points;
    for (const sim::Pair& pair : dynamics.save().pairs) {
        const sim::Body& a = dynamics.body(pair.a);
        const sim::Body& b = dynamics.body(pair.b);
        if (a.asleep && b.asleep) {
            continue;
        }
        // A static body has no arms.
        const sim::Body& moving = a.is_static() ? b : a;
        for (const sim::Manifold& manifold : pair.manifolds) {
            const double reduced_mass = 1 / real(manifold.inverse_mass_a + manifold.inverse_mass_b);
            for (const sim::ManifoldPoint& point : std::span(manifold.points).first(manifold.point_count)) {
                if (point.impulse <= sim::Speed{}) {
                    continue;
                }
                ContactPoint contact{real(moving.centre), real(manifold.normal),
                                     real(point.impulse) * reduced_mass * dynamics.timing().substep_rate()};
                const std::array arm = real(a.is_static() ? point.arm_b : point.arm_a);
                for (int axis = 0; axis < 3; ++axis) {
                    contact.position[axis] += std::ldexp(arm[axis], moving.build.scale);
                }
                points.push_back(contact);
            }
        }
    }
    return points;
}

Bytes encode_contacts(std::vector<ContactPoint> points, const std::optional<sim::WorldPoint>& viewpoint) {
    std::ranges::sort(points, {}, [&, eye = real(viewpoint.value_or(sim::WorldPoint{}))](const ContactPoint& point) {
        const auto& [x, y, z] = point.position;
        return viewpoint ? std::hypot(x - eye[0], y - eye[1], z - eye[2]) : -point.force;
    });
    points.resize(std::min(points.size(), ContactPoint::kMaxSent));
    Bytes bytes;
    for (const ContactPoint& point : points) {
        for (int axis = 0; axis < 3; ++axis) {
            put(bytes, static_cast<std::uint32_t>(std::llround(point.position[axis] * kContactStepsPerMetre)));
            put(bytes, static_cast<std::uint8_t>(std::lround(point.normal[axis] * kNormalSteps)));
        }
        put(bytes, static_cast<std::uint8_t>(std::lround(std::min(std::log2(1 + point.force) * kForceSteps, 255.0))));
    }
    return bytes;
}

std::vector<ContactPoint> decode_contacts(ByteView bytes) {
    std::vector<ContactPoint> points;
    WireReader in(bytes);
    while (!in.rest().empty() && points.size() < ContactPoint::kMaxSent) {
        ContactPoint& point = points.emplace_back();
        for (int axis = 0; axis < 3; ++axis) {
            point.position[axis] = static_cast<std::int32_t>(in.get<std::uint32_t>()) / kContactStepsPerMetre;
            point.normal[axis] = static_cast<std::int8_t>(in.get<std::uint8_t>()) / kNormalSteps;
        }
        point.force = std::exp2(in.get<std::uint8_t>() / kForceSteps) - 1;
    }
    if (!in.ok() || !in.rest().empty()) {
        throw InputError("a list of contacts has the wrong size");
    }
    return points;
}

}  // namespace crumple::protocol
