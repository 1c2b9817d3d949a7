#include "sim/dynamics/bracing.h"

#include <algorithm>

namespace crumple::sim {
namespace {

class Bracer {
public:
    Bracer(const Stage& stage, SolverBodies& bodies) : stage_(stage), bodies_(bodies) {}

    void press(const Body& heavy, const Body& light, const Direction& direction) {
        wanted_ = heavy.build.inverse_mass;
        visits_left_ = kMostVisits;
        is_backed(light, direction);
    }

private:
    static constexpr int kMostVisits = 32;

    // Whether a chain of contacts leads on in this direction to something immovable. Braces the chain if so.
    bool is_backed(const Body& body, const Direction& direction) {
        if (!body.is_dynamic()) return true;
        if (--visits_left_ < 0) return false;
        bool backed = false;
        for (const Neighbour& neighbour : body.neighbours) {
            const Pair& pair = stage_.broadphase.pair(neighbour.pair);
            // Past about 30 degrees, a body is squeezed out rather than pinched.
            const auto blocks = [&](const Manifold& manifold) {
                const Ratio alignment = dot(manifold.normal, direction);
                return (pair.a == body.id ? alignment : -alignment) > 0.85_ratio &&
                       manifold.points[0].separation < to<Displacement>(0.02_m);
            };
            if (std::ranges::any_of(pair.manifolds, blocks) && is_backed(stage_.bodies.at(neighbour.slot), direction))
                backed = true;
        }
        if (backed) brace(stage_.bodies.sweep_of(slot_of(body.id)).solver_index);
        return backed;
    }

    void brace(std::uint32_t index) {
        InverseMass& inverse_mass = bodies_.inverse_masses[index];
        if (inverse_mass <= wanted_) return;
        bodies_.kicks[index].linear = bodies_.kicks[index].linear * to<Ratio>(wanted_ / inverse_mass);
        inverse_mass = wanted_;
    }

    const Stage& stage_;
    SolverBodies& bodies_;
    InverseMass wanted_;
    int visits_left_ = 0;
};

// At least 4 to 8 times, by the exponents alone: this is asked of every pair.
bool is_far_heavier(InverseMass heavy, InverseMass light) {
    return heavy.mantissa() != 0 && light.mantissa() != 0 && light.exponent() - heavy.exponent() > 2;
}

}  // namespace

void brace_light_bodies(const Stage& stage, std::span<Pair* const> pairs, SolverBodies& bodies) {
    const auto dynamic =
        std::span(bodies.inverse_masses).subspan(bodies.first_dynamic, bodies.size() - bodies.first_dynamic);
    if (dynamic.empty()) return;
    const auto [heaviest, lightest] = std::ranges::minmax(dynamic, {}, &InverseMass::exponent);
    if (!is_far_heavier(heaviest, lightest)) return;

    Bracer bracer(stage, bodies);
    for (const Pair* pair : pairs) {
        const Body& a = stage.bodies[pair->a];
        const Body& b = stage.bodies[pair->b];
        const Direction& normal = pair->manifolds.front().normal;
        if (is_far_heavier(a.build.inverse_mass, b.build.inverse_mass)) bracer.press(a, b, normal);
        if (is_far_heavier(b.build.inverse_mass, a.build.inverse_mass)) bracer.press(b, a, -normal);
    }
    const Direction down = direction_of(stage.settings.gravity);
    for (const Body* body : std::span(bodies.bodies).subspan(bodies.first_dynamic)) {
        for (const Link& link : body->links) {
            const Body& other = stage.bodies[link.other];
            if (link.kind == LinkKind::kSupport && is_far_heavier(body->build.inverse_mass, other.build.inverse_mass)) {
                bracer.press(*body, other, down);
            }
        }
    }
}

}  // namespace crumple::sim
