#include "sim/dynamics/islands.h"

#include <algorithm>

#include "sim/dynamics/stillness.h"
#include "sim/math/assert.h"

namespace crumple::sim {

std::uint32_t Islands::root_of(std::uint32_t index) {
    while (members_[index].parent != index) index = members_[index].parent = members_[members_[index].parent].parent;
    return index;
}

void Islands::join(const SolverBodies& bodies, std::uint32_t a, std::uint32_t b) {
    if (a > b) std::swap(a, b);
    CRUMPLE_ASSERT(b >= bodies.first_dynamic && b < bodies.size());
    Member& root = members_[root_of(b)];
    if (a < bodies.first_dynamic) {
        root.is_held = true;
        // A kinematic body is in the solver only while it moves.
        root.is_restless = root.is_restless || a != 0;
        return;
    }
    Member& other = members_[root_of(a)];
    other = {other.parent,
             other.is_restless || root.is_restless,
             other.is_drifting || root.is_drifting,
             other.is_held || root.is_held,
             other.is_grounded || root.is_grounded,
             other.is_hung || root.is_hung};
    root.parent = other.parent;
}

void Islands::join_ties(const SolverBodies& bodies, std::uint32_t index) {
    const Body& body = *bodies.bodies[index];
    if (body.world_ties > 0) {
        join(bodies, index, 0);
        members_[root_of(index)].is_hung = true;
    }
    for (const Link& link : body.links) {
        join(bodies, index, manager_.bodies.sweep_of(slot_of(link.other)).solver_index);
        const Body& other = manager_.bodies[link.other];
        Member& root = members_[root_of(index)];
        if (link.kind == LinkKind::kSupport) {
            root.is_restless = root.is_restless || other.is_conveyor();
        } else {
            root.is_hung = root.is_hung || !other.is_dynamic();
        }
    }
}

void Islands::weigh_hanging_groups(const SolverBodies& bodies) {
    for (std::uint32_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        Member& island = members_[root_of(index)];
        const Body& body = *bodies.bodies[index];
        if (island.is_restless || !island.is_hung || island.is_grounded || !body.is_tied()) continue;
        island.mass += body.mass.mass;
        island.impulse += wide(bodies.velocity_changes[index]) * body.mass.mass;
    }
}

// A long pendulum is slow for a good while at each end of its swing. Only near the plumb is it not gathering speed.
bool Islands::is_at_the_top_of_a_swing(const Member& island) const {
    // That of a pendulum of 10 m, when it is 5 mm from the plumb.
    constexpr Acceleration kSteady = 0.005_mps2;
    return largest_component(island.impulse) > island.mass * kSteady * manager_.timing.tick();
}

void Islands::find_settled_rubble(const SolverBodies& bodies, std::span<const ContactEntry> contacts) {
    holds_rubble_.assign(bodies.size(), 0);
    may_sleep_alone_.assign(bodies.size(), 0);
    bool is_any_ready = false;
    for (std::uint32_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        const Body& body = *bodies.bodies[index];
        if (!body.traits.rubble || !is_ready_to_sleep(body, manager_.timing)) continue;
        may_sleep_alone_[index] = 1;
        is_any_ready = true;
    }
    if (!is_any_ready) return;
    for (std::uint32_t index = 1; index < bodies.size(); ++index) {
        const Body& body = *bodies.bodies[index];
        if (body.traits.rubble) continue;
        holds_rubble_[index] = 1;
        for (const Link& link : body.links)
            may_sleep_alone_[manager_.bodies.sweep_of(slot_of(link.other)).solver_index] = 0;
    }
    for (const ContactEntry& contact : contacts) {
        if (contact.is_conveyed || holds_rubble_[contact.a] != 0) may_sleep_alone_[contact.b] = 0;
        if (contact.is_conveyed || holds_rubble_[contact.b] != 0) may_sleep_alone_[contact.a] = 0;
    }
}

void Islands::put_to_sleep(const SolverBodies& bodies, std::span<const ContactEntry> contacts) {
    const auto is_ready = [this](const Body* body) { return is_ready_to_sleep(*body, manager_.timing); };
    if (!manager_.settings.sleep ||
        std::ranges::none_of(std::span(bodies.bodies).subspan(bodies.first_dynamic), is_ready))
        return;

    members_.resize(bodies.size());
    for (std::uint32_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        const Screw<Speed>& velocity = bodies.velocities[index];
        const bool is_drifting = largest_component(velocity.linear) + largest_component(velocity.angular) > 0.00002_mps;
        members_[index] = {index, !is_ready(bodies.bodies[index]), is_drifting,
                           bodies.supports[index] == Support::kAfloat || !bodies.locks[index].empty()};
    }
    for (const ContactEntry& contact : contacts) {
        join(bodies, contact.a, contact.b);
        Member& root = members_[root_of(std::max(contact.a, contact.b))];
        root.is_grounded = root.is_grounded || std::min(contact.a, contact.b) < bodies.first_dynamic;
        root.is_restless = root.is_restless || contact.is_conveyed;
    }
    for (std::uint32_t index = bodies.first_dynamic; index < bodies.size(); ++index) join_ties(bodies, index);
    weigh_hanging_groups(bodies);
    find_settled_rubble(bodies, contacts);

    for (std::uint32_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        // What drifts free keeps even the slowest motion, since nothing would ever stop it.
        const Member& island = members_[root_of(index)];
        const bool must_wait = island.is_restless && !(may_sleep_alone_[index] != 0 && island.is_held);
        if (must_wait || (island.is_drifting && !island.is_held) || is_at_the_top_of_a_swing(island)) continue;
        Body& body = *bodies.bodies[index];
        CRUMPLE_ASSERT(body.is_dynamic() && !body.asleep && is_ready(&body));
        body.velocity = {};
        body.angular_velocity = {};
        manager_.bodies.set_asleep(body, true);
        manager_.narrowphases.front().predict(body, manager_.bodies.sweep_of(slot_of(body.id)));
        manager_.bodies.touch(body);
    }
}

}  // namespace crumple::sim
