#include "client/effects/soft_bodies/particle_contacts.h"

#include <algorithm>
#include <utility>

namespace crumple::client {

ParticleContacts::ParticleContacts(const Slots& slots)
    : slots_(slots), latest_contact_(slots.particles), ghost_seconds_(slots.particles) {
    constexpr std::size_t kContactsEach = 3;
    contacts_.reserve(kContactsEach * slots.particles);
    for (std::uint32_t particle = 0; particle < slots.particles; ++particle) slot_of_.push_back(slots.of(particle));
}

void ParticleContacts::find(const Colliders& colliders, const Slice& slice) {
    free_the_snagged(slice);
    contacts_.clear();
    for (const Colliders::Shape& shape : colliders.shapes()) {
        if (slice.is_rope && buries_an_end(shape, slice)) continue;
        const std::size_t first = contacts_.size();
        find_on(shape, slice);
        if (shape.kind == Colliders::Shape::Kind::kHull) unthread(first, slice);
    }
    // A particle that is too deep comes out slowly, so that it is not thrown.
    constexpr float kFastestEscape = 1.5F;
    for (Contact& contact : contacts_) {
        const float gap = contact.distance - slice.clearance;
        contact.level = dot(contact.normal, slice.points[contact.particle]) - std::max(gap, 0.0F);
        contact.rate =
            dot(contact.normal, contact.velocity) + std::clamp(-0.5F * gap / slice.seconds, 0.0F, kFastestEscape);
    }
}

// What is caught behind something is pulled taut. It then passes through everything for a context, back to the rest.
void ParticleContacts::free_the_snagged(const Slice& slice) {
    constexpr float kGhostSeconds = 0.2F;
    constexpr float kTaut = 1.25F;
    constexpr float kTautIfElastic = 2.5F;
    for (float& seconds : ghost_seconds_) seconds = std::max(0.0F, seconds - slice.seconds);
    if (!std::exchange(has_pushed_, false)) return;
    for (const Edge& edge : slice.edges) {
        const glm::vec3 apart = slice.points[edge.b] - slice.points[edge.a];
        const float most = edge.length * (edge.compliance > 0 ? kTautIfElastic : kTaut);
        if (dot(apart, apart) > most * most) ghost_seconds_[edge.a] = ghost_seconds_[edge.b] = kGhostSeconds;
    }
}

bool ParticleContacts::buries_an_end(const Colliders::Shape& shape, const Slice& slice) const {
    constexpr float kBuried = 0.05F;
    return std::ranges::any_of(std::array{0U, slots_.particles - 1}, [&](std::uint32_t end) {
        const glm::vec3 velocity = shape.body.velocity_at(slice.points[end]) - slice.frame_velocity;
        return slice.inverse_masses[slot_of_[end]] == 0 &&
               nearest_surface(shape, slice.points[end] + velocity * slice.seconds_left).distance < -kBuried;
    });
}

void ParticleContacts::find_on(const Colliders::Shape& shape, const Slice& slice) {
    const float reach = slice.clearance + slice.spacing;
    const float fastest = slice.top_speed + length(shape.body.spin) * slice.bounds.radius() +
                          length(shape.body.velocity_at(slice.bounds.centre()) - slice.frame_velocity);
    const Box vicinity = shape.bounds.inflated(reach + fastest * slice.seconds_left);
    // Most colliders do not spin, and so have one velocity all over.
    const bool spins = shape.body.spin != glm::vec3{};
    const glm::vec3 drift = shape.body.velocity - slice.frame_velocity;
    const std::span<const glm::vec3> points = slice.points;
    for (std::uint32_t particle = 0; particle < points.size(); ++particle) {
        const glm::vec3 point = points[particle];
        if (!vicinity.contains(point)) continue;
        const std::uint32_t slot = slot_of_[particle];
        const glm::vec3 velocity = spins ? shape.body.velocity_at(point) - slice.frame_velocity : drift;
        // Moving the particle on with the collider is as good as moving the collider back.
        const glm::vec3 from = point + velocity * slice.seconds_left;
        const glm::vec3 travel = (slice.velocities.get(slot) - velocity) * slice.seconds;
        const Box path{min(from, from + travel), max(from, from + travel)};
        if (!shape.bounds.overlaps(path.inflated(reach))) continue;
        if (slice.inverse_masses[slot] == 0 || ghost_seconds_[particle] > 0) continue;
        const Nearest nearest = nearest_surface(shape, from);
        if (nearest.distance + std::min(0.0F, dot(travel, nearest.normal)) > reach) continue;
        if (contacts_.size() == contacts_.capacity()) return;
        latest_contact_[particle] = static_cast<std::uint32_t>(contacts_.size());
        contacts_.push_back({nearest.normal, velocity, particle, slot, nearest.distance});
    }
}

// An edge through something thin is not stretched, but its ends face opposite ways. The end that is further from the
// pins goes back to the other's side, and so in turn do those beyond it.
void ParticleContacts::unthread(std::size_t first_contact, const Slice& slice) {
    constexpr float kOpposite = -0.9F;
    Box normals;
    for (const Contact& contact : std::span(contacts_).subspan(first_contact)) normals.include(contact.normal);
    if (normals.empty() || normals.radius() < -kOpposite) return;
    const auto contact_of = [&](std::uint32_t particle) {
        const std::uint32_t index = latest_contact_[particle];
        const bool has_one =
            index >= first_contact && index < contacts_.size() && contacts_[index].particle == particle;
        return has_one ? &contacts_[index] : nullptr;
    };
    for (const Edge& edge : slice.edges) {
        Contact* inner = contact_of(edge.a);
        Contact* outer = contact_of(edge.b);
        if (inner == nullptr || outer == nullptr || dot(inner->normal, outer->normal) > kOpposite) continue;
        const float further = slice.distances_from_pins[outer->slot] - slice.distances_from_pins[inner->slot];
        if (std::abs(further) < edge.length / 4) continue;
        if (further < 0) std::swap(inner, outer);
        outer->normal = inner->normal;
        outer->distance =
            inner->distance + dot(inner->normal, slice.points[outer->particle] - slice.points[inner->particle]);
    }
}

void ParticleContacts::solve(VectorView positions, VectorView previous, float substep, float friction) {
    for (Contact& contact : contacts_) {
        contact.level += contact.rate * substep;
        const glm::vec3 position = positions.get(contact.slot);
        const float depth = contact.level - dot(contact.normal, position);
        if (depth <= 0) continue;
        has_pushed_ = true;
        const glm::vec3 moved_by = position - previous.get(contact.slot) - contact.velocity * substep;
        const glm::vec3 slip = moved_by - contact.normal * dot(contact.normal, moved_by);
        positions.set(contact.slot, position + contact.normal * depth - limited(slip, friction * depth));
    }
}

// The middle of a square cell is 0.71 of a side from its corners.
SelfContacts::SelfContacts(std::span<const glm::vec3> rest, float spacing)
    : rest_(rest.begin(), rest.end()), distance_(0.9F * spacing), order_(rest.size()) {
    constexpr std::size_t kPairsEach = 24;
    pairs_.reserve(kPairsEach * rest.size());
}

void SelfContacts::find(std::span<const glm::vec3> points, const Box& bounds, const Slots& slots) {
    const glm::vec3 size = bounds.high - bounds.low;
    const int axis = size[0] > std::max(size[1], size[2]) ? 0 : size[1] > size[2] ? 1 : 2;
    for (std::uint32_t i = 0; i < order_.size(); ++i) order_[i] = {points[i][axis], i};
    std::ranges::sort(order_);

    const float reach = 2 * distance_;
    const auto are_within = [reach](glm::vec3 a, glm::vec3 b) { return dot(a - b, a - b) < reach * reach; };
    pairs_.clear();
    for (std::size_t i = 0; i < order_.size(); ++i) {
        const auto [place, a] = order_[i];
        for (std::size_t k = i + 1; k < order_.size() && order_[k].first - place < reach; ++k) {
            const std::uint32_t b = order_[k].second;
            // Neighbours are left to their edges.
            if (!are_within(points[a], points[b]) || are_within(rest_[a], rest_[b])) continue;
            if (pairs_.size() == pairs_.capacity()) return;
            pairs_.emplace_back(slots.of(a), slots.of(b));
        }
    }
}

void SelfContacts::solve(VectorView positions, std::span<const float> inverse_masses) const {
    for (const auto& [a, b] : pairs_) {
        const glm::vec3 apart = positions.get(b) - positions.get(a);
        const float squared = dot(apart, apart);
        const float both = inverse_masses[a] + inverse_masses[b];
        if (squared >= distance_ * distance_ || both == 0) continue;
        // Half of the overlap, since a particle often has several partners on one side.
        const glm::vec3 push = direction_of(apart) * (0.5F * (distance_ - std::sqrt(squared)) / both);
        positions.set(a, positions.get(a) - push * inverse_masses[a]);
        positions.set(b, positions.get(b) + push * inverse_masses[b]);
    }
}

}  // namespace crumple::client
