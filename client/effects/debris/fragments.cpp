#include "client/effects/debris/fragments.h"

#include <algorithm>

#include <glm/ext/matrix_float3x3.hpp>

namespace crumple::client {
namespace {

glm::vec3 normal_of_largest_triangle(const Fragment& fragment) {
    glm::vec3 largest = {};
    for (std::size_t i = 0; i < fragment.indices.size(); i += 3) {
        const auto corner = [&](std::size_t k) { return fragment.corners[fragment.indices[i + k]].position; };
        const glm::vec3 face = cross(corner(1) - corner(0), corner(2) - corner(0));
        if (dot(face, face) > dot(largest, largest)) largest = face;
    }
    return direction_of(largest);
}

}  // namespace

void Fragment::close_face(std::size_t first) {
    const auto start = static_cast<std::uint32_t>(first);
    for (std::uint32_t i = start + 1; i + 1 < corners.size(); ++i) indices.insert(indices.end(), {start, i, i + 1});
}

std::size_t Fragments::size() const {
    std::size_t count = 0;
    for (const Burst& burst : bursts_) count += burst.pieces.size();
    return count;
}

void Fragments::add(const Fragment& fragment) {
    constexpr float kFastest = 100;
    constexpr float kWidestBurst = 4;
    if (fragment.indices.empty()) return;
    while (size() >= kMaxFragments) bursts_.erase(bursts_.begin());
    glm::vec3 middle = {};
    for (const Fragment::Corner& corner : fragment.corners) middle += corner.position;
    middle /= static_cast<float>(fragment.corners.size());
    const Place place = fragment.frame.to_world(middle);

    auto burst = std::ranges::find_if(bursts_, [&](const Burst& other) {
        return other.age == 0 && other.material == fragment.material && other.entity == fragment.entity &&
               length(offset_between(other.origin, place)) < kWidestBurst;
    });
    if (burst == bursts_.end()) burst = bursts_.insert(burst, {fragment.material, fragment.entity, place});

    Piece piece{.position = offset_between(burst->origin, place),
                .rotation = fragment.frame.rotation,
                .velocity = limited(fragment.velocity, kFastest),
                .spin = limited(fragment.spin, kFastest),
                .flat_side = normal_of_largest_triangle(fragment),
                .radius = 0,
                .first_corner = static_cast<std::uint32_t>(burst->corners.size()),
                .corner_count = static_cast<std::uint32_t>(fragment.corners.size()),
                .colour = fragment.colour,
                .mass = fragment.mass,
                .group = fragment.group,
                .surface = fragment.surface};
    for (Fragment::Corner corner : fragment.corners) {
        corner.position -= middle;
        piece.radius = std::max(piece.radius, length(corner.position));
        burst->corners.push_back(corner);
    }
    for (const std::uint32_t index : fragment.indices) burst->indices.push_back(piece.first_corner + index);
    burst->pieces.push_back(piece);
    contacts_.reserve(bursts_.capacity());
}

void Fragments::update(float seconds, glm::vec3 gravity, Obstacles* obstacles) {
    constexpr float kLongestStep = 0.05F;
    constexpr float kWakeSeconds = 0.25F;
    contacts_.clear();
    if (!(seconds > 0)) return;
    for (Burst& burst : bursts_) {
        // What they lie on may have moved or gone.
        if (std::floor((burst.age + seconds) / kWakeSeconds) > std::floor(burst.age / kWakeSeconds)) {
            for (Piece& piece : burst.pieces) piece.is_resting = false;
        }
        burst.age += seconds;
        move(burst, std::min(seconds, kLongestStep), gravity, obstacles);
    }
    std::erase_if(bursts_, [](const Burst& burst) { return burst.age >= kSecondsToLive; });
}

void Fragments::move(Burst& burst, float seconds, glm::vec3 gravity, Obstacles* obstacles) {
    constexpr float kAirDamping = 0.4F;
    const auto reach_of = [seconds](const Piece& piece) {
        return Box{piece.position, piece.position}.inflated(piece.radius + length(piece.velocity) * seconds);
    };
    Box reach;
    for (Piece& piece : burst.pieces) {
        if (piece.is_resting) continue;
        piece.velocity = (piece.velocity + gravity * seconds) / (1 + kAirDamping * seconds);
        const Box around = reach_of(piece);
        reach.include(around.low);
        reach.include(around.high);
    }
    if (reach.empty()) return;
    std::span<const Colliders::Shape> shapes;
    if (obstacles != nullptr) shapes = obstacles->within(burst.origin, reach.inflated(0.01F)).shapes();
    // A burst spreads, so most of its shapes are far from any one piece.
    std::array<Box, Colliders::kMaxShapes> swept;
    std::ranges::transform(shapes, swept.begin(), [seconds](const Colliders::Shape& shape) {
        const float speed =
            length(shape.body.velocity_at(shape.bounds.centre())) + length(shape.body.spin) * shape.bounds.radius();
        return shape.bounds.inflated(speed * seconds + 0.01F);
    });
    Contacts contacts{};
    for (Piece& piece : burst.pieces) {
        if (piece.is_resting) continue;
        const Box around = reach_of(piece);
        for (std::size_t i = 0; i < shapes.size(); ++i) {
            if (swept[i].overlaps(around)) collide(piece, burst, shapes[i], seconds, contacts);
        }
        piece.position += piece.velocity * seconds;
        piece.rotation += glm::quat(0, piece.spin * (seconds / 2)) * piece.rotation;
        piece.rotation = unit_rotation(piece.rotation);
    }
    if (contacts.count > 0) contacts_.push_back(contacts);
}

void Fragments::collide(Piece& piece, const Burst& burst, const Colliders::Shape& shape, float seconds,
                        Contacts& contacts) {
    // So that a shard is drawn just above what it lies on.
    constexpr float kClearance = 0.004F;
    constexpr float kBounce = 0.25F;
    constexpr float kFriction = 0.6F;
    constexpr float kFastestEscape = 1;
    constexpr float kToppleRate = 9;

    // Moving the piece on with the collider is as good as moving the collider back.
    const glm::vec3 carried = shape.body.velocity_at(piece.position);
    const glm::vec3 from = piece.position + carried * seconds;
    const glm::vec3 relative = piece.velocity - carried;
    const glm::vec3 to = from + relative * seconds;
    if (!shape.bounds.overlaps(Box{min(from, to), max(from, to)}.inflated(piece.radius + kClearance))) return;

    const auto [normal, distance] = nearest_surface(shape, from);
    const float closing = -dot(relative, normal);
    if (distance - piece.radius - kClearance > closing * seconds) return;
    const glm::vec3 down = conjugate(piece.rotation) * -normal;
    float depth = 0;
    for (const Fragment::Corner& corner : std::span(burst.corners).subspan(piece.first_corner, piece.corner_count)) {
        depth = std::max(depth, dot(corner.position, down));
    }
    const float gap = distance - depth - kClearance;
    if (gap >= closing * seconds) return;
    // The plane goes on beyond the shape, and the piece may pass beside that.
    if (gap > 0 && nearest_surface(shape, from + relative * (gap / closing)).distance > piece.radius + 0.02F) return;

    const bool bounces = closing > 1;
    piece.position += normal * std::min(-gap, kFastestEscape * seconds);
    const float push = std::max(0.0F, closing) * (bounces ? 1 + kBounce : 1);
    const glm::vec3 slip = relative + normal * closing;
    piece.velocity += normal * push - limited(slip, kFriction * push);
    if (bounces) {
        const float impulse = piece.mass * push;
        contacts.impulse += impulse;
        if (contacts.count++ == 0 || impulse > contacts.hardest.impulse) {
            contacts.hardest = {moved(burst.origin, from - normal * distance),
                                normal,
                                closing,
                                impulse,
                                burst.entity,
                                piece.group,
                                piece.surface,
                                shape.body.id,
                                shape.body.part};
        }
    }

    const glm::vec3 flat = piece.rotation * piece.flat_side;
    const glm::vec3 tilt = cross(dot(flat, normal) < 0 ? -flat : flat, normal);
    piece.spin = bounces ? piece.spin * 0.5F + cross(normal, slip) * 2.0F : (piece.spin + tilt * kToppleRate) * 0.5F;
    const float unrest = length(piece.velocity) + length(carried) + length(tilt) + length(piece.spin) * 0.1F;
    piece.is_resting = unrest < 0.02F && gap > -kClearance;
}

void Fragments::draw(FrameBuilder& builder) const {
    constexpr float kFadeSeconds = 1.5F;
    for (const Burst& burst : bursts_) {
        builder.begin_mesh(burst.material, burst.entity, burst.origin);
        const FrameBuilder::Room room = builder.add(burst.corners.size(), burst.indices.size());
        room.copy_indices(burst.indices);
        for (const Piece& piece : burst.pieces) {
            const Colour colour = faded(piece.colour, (kSecondsToLive - burst.age) / kFadeSeconds);
            // A matrix is quicker than a quaternion for many points.
            const glm::mat3 axes(piece.rotation * kLeft, piece.rotation * kUp, piece.rotation * kForward);
            for (std::uint32_t i = piece.first_corner; i < piece.first_corner + piece.corner_count; ++i) {
                const Fragment::Corner& corner = burst.corners[i];
                write_vertex(room.vertices[i], piece.position + axes * corner.position, axes * corner.normal, corner.uv,
                             colour);
            }
        }
    }
}

}  // namespace crumple::client
