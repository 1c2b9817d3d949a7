#include "sim/dynamics/bracing.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

class Bracer {
public:
    Bracer(const BodyManager& manager, SolverBodies& bodies) : manager_(manager), bodies_(bodies) {}

    void press(const Body& heavy, const Body& light, const Direction& direction) {
        CRUMPLE_ASSERT(heavy.is_dynamic() && light.is_dynamic());
        wanted_ = heavy.build.inverse_mass;
        visits_left_ = kMostVisits;
        is_backed(light, direction);
    }

private:
    static constexpr int kMostVisits = 32;

    // Whether a chain of contacts leads on in this direction to something immovable. Braces the chain if so.
    bool is_backed(const Body& body, const Direction& direction) {
        if (!body.is_dynamic() || body.asleep) return true;
        if (--visits_left_ < 0) return false;
        const AxisSet locks = body.traits.locked_position;
        bool backed = !locks.empty() && length(locks.taken_from(direction)) < 0.5_ratio;
        for (const Neighbour& neighbour : body.neighbours) {
            const Pair& pair = manager_.broadphase.pair(neighbour.pair);
            // Past about 30 degrees, a body is squeezed out rather than pinched.
            const auto blocks = [&](const Manifold& manifold) {
                const Ratio alignment = dot(manifold.normal, direction);
                return (pair.a == body.id ? alignment : -alignment) > 0.85_ratio &&
                       manifold.points[0].separation < to<Displacement>(0.02_m);
            };
            if (std::ranges::any_of(pair.manifolds, blocks) && is_backed(manager_.bodies.at(neighbour.slot), direction))
                backed = true;
        }
        if (backed) brace(manager_.bodies.sweep_of(slot_of(body.id)).solver_index);
        return backed;
    }

    void brace(std::uint32_t index) {
        CRUMPLE_ASSERT(index < bodies_.size() && wanted_ > InverseMass{});
        InverseMass& inverse_mass = bodies_.inverse_masses[index];
        if (inverse_mass <= wanted_) return;
        bodies_.kicks[index].linear = bodies_.kicks[index].linear * to<Ratio>(wanted_ / inverse_mass);
        inverse_mass = wanted_;
    }

    const BodyManager& manager_;
    SolverBodies& bodies_;
    InverseMass wanted_;
    int visits_left_ = 0;
};

// At least 4 to 8 times, by the exponents alone: this is asked of every pair.
constexpr int kFarHeavier = 2;

bool is_far_heavier(const BodySweep& heavy, const BodySweep& light) {
    return light.lightness - heavy.lightness > kFarHeavier && heavy.is_free() && light.is_free();
}

}  // namespace

void brace_light_bodies(const BodyManager& manager, std::span<const TouchingPair> pairs, SolverBodies& bodies) {
    const auto outweighs = [&](std::uint32_t heavy, std::uint32_t light) {
        return is_far_heavier(manager.bodies.sweep_of(heavy), manager.bodies.sweep_of(light));
    };
    const auto dynamic =
        std::span(bodies.inverse_masses).subspan(bodies.first_dynamic, bodies.size() - bodies.first_dynamic);
    if (dynamic.empty()) return;
    const auto [heaviest, lightest] = std::ranges::minmax(dynamic, {}, &InverseMass::exponent);
    if (lightest.exponent() - heaviest.exponent() <= kFarHeavier) return;

    Bracer bracer(manager, bodies);
    for (const TouchingPair& pair : pairs) {
        const Body& a = manager.bodies.at(pair.slot_a);
        const Body& b = manager.bodies.at(pair.slot_b);
        // Limbs differ too little to need it, and their joints would be planned afresh at each touch.
        if (a.traits.source == Source::kRagdoll && b.traits.source == Source::kRagdoll) continue;
        if (outweighs(pair.slot_a, pair.slot_b)) bracer.press(a, b, pair.manifolds.front().normal);
        if (outweighs(pair.slot_b, pair.slot_a)) bracer.press(b, a, -pair.manifolds.front().normal);
    }

    const Direction down = direction_of(manager.settings.gravity);
    for (const Body* body : std::span(bodies.bodies).subspan(bodies.first_dynamic)) {
        for (const Link& link : body->links) {
            const Body& other = manager.bodies[link.other];
            if (link.kind == LinkKind::kSupport && outweighs(slot_of(body->id), slot_of(link.other))) {
                bracer.press(*body, other, down);
            }
        }
    }
}

}  // namespace crumple::sim
