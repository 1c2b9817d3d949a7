#include "client/effects/soft_bodies/tube.h"

#include <algorithm>
#include <numbers>

namespace crumple::client {

void draw_tube(FrameBuilder& builder, std::span<const glm::vec3> points, const Tube& tube, std::size_t level) {
    constexpr std::array<std::uint32_t, 3> kSides = {8, 5, 3};
    constexpr float kTurn = 2 * std::numbers::pi_v<float>;
    const std::uint32_t sides = kSides[std::min(level, kSides.size() - 1)];
    const std::size_t stride = level < 2 ? 1 : 2;
    const std::size_t last = points.size() - 1;
    const auto bands = static_cast<std::uint32_t>((last + stride - 1) / stride);
    // The seam has a vertex for each of its sides.
    const std::uint32_t ring_size = sides + 1;
    std::array<std::array<float, 3>, kSides[0] + 1> around{};
    for (std::uint32_t k = 0; k < ring_size; ++k) {
        const float share = static_cast<float>(k) / static_cast<float>(sides);
        around[k] = {std::cos(share * kTurn), std::sin(share * kTurn), share};
    }

    const FrameBuilder::Room room = builder.add((bands + 1) * ring_size, 6 * (bands * sides + sides - 2));
    const float v_step = tube.length / (kTurn * tube.radius * static_cast<float>(last));
    glm::vec3 side = tube.side;
    for (std::uint32_t ring = 0; ring <= bands; ++ring) {
        const std::size_t i = std::min(ring * stride, last);
        const glm::vec3 tangent = direction_of(points[std::min(i + 1, last)] - points[i == 0 ? 0 : i - 1]);
        side = across(tangent, side);
        const glm::vec3 other_side = cross(tangent, side);
        // Counted from the last end, so that a texture runs out of the first as the rope is paid out.
        const float v = v_step * static_cast<float>(last - i);
        for (std::uint32_t k = 0; k < ring_size; ++k) {
            const auto [cosine, sine, u] = around[k];
            const glm::vec3 normal = side * cosine + other_side * sine;
            write_vertex(room.vertices[ring * ring_size + k], points[i] + normal * tube.radius, normal, {u, v},
                         tube.colour);
        }
    }

    std::uint32_t* index = room.indices.data();
    const auto add_triangle = [&index](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        *index++ = a;
        *index++ = b;
        *index++ = c;
    };
    const std::uint32_t first_ring = room.first;
    const std::uint32_t last_ring = first_ring + bands * ring_size;
    for (std::uint32_t ring = first_ring; ring < last_ring; ring += ring_size) {
        for (std::uint32_t at = ring; at < ring + sides; ++at) {
            add_triangle(at, at + 1, at + ring_size + 1);
            add_triangle(at, at + ring_size + 1, at + ring_size);
        }
    }
    for (std::uint32_t k = 1; k + 1 < sides; ++k) {
        add_triangle(first_ring, first_ring + k + 1, first_ring + k);
        add_triangle(last_ring, last_ring + k, last_ring + k + 1);
    }
}

}  // namespace crumple::client
