#include "client/meshes/wheel_meshes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <utility>

#include "client/math/from_fixed.h"
#include "sim/core/vehicle_data.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client {
namespace {

/// Around one side's wheels, with room for a track.
Box lane_of(const sim::VehicleType& type, std::size_t side) {
    Box lane;
    for (std::size_t wheel = side; wheel < type.wheel_count(); wheel += 2) {
        const glm::vec3 hub = vec3_of(type.hub_of(wheel));
        const auto [radius, width] = float_array(type.axle_of(wheel).radius, type.axle_of(wheel).width);
        const glm::vec3 reach{width, 2 * radius, 2 * radius};
        lane.include({hub - reach, hub + reach});
    }
    return lane;
}

/// For each polygon, the box around all that are joined to it by their corners.
std::vector<Box> boxes_of_pieces(const Polygons& polygons) {
    std::vector<std::size_t> parents(polygons.size());
    std::iota(parents.begin(), parents.end(), std::size_t{0});
    const auto root_of = [&parents](std::size_t item) {
        while (parents[item] != item) item = parents[item] = parents[parents[item]];
        return item;
    };
    std::map<std::array<float, 3>, std::size_t> first_at;
    for (std::size_t i = 0; i < polygons.size(); ++i) {
        for (const Vertex& corner : polygons[i].corners) {
            const std::size_t other = root_of(first_at.try_emplace(to_array(corner.position), i).first->second);
            parents[root_of(i)] = other;
        }
    }
    std::vector<Box> boxes(polygons.size());
    for (std::size_t i = 0; i < polygons.size(); ++i) boxes[root_of(i)].include(polygons[i].bounds());
    for (std::size_t i = 0; i < polygons.size(); ++i) boxes[i] = boxes[root_of(i)];
    return boxes;
}

}  // namespace

void flatten_tyre(std::span<RenderVertex> vertices, const sim::VehicleType& type, std::uint32_t wheel, float roll) {
    const glm::vec3 hub = vec3_of(type.hub_of(wheel));
    const float radius = float_of(type.axle_of(wheel).radius);
    const float sink = radius * float_of(sim::kFlatTyreSink);
    const glm::vec3 down = glm::angleAxis(-roll, kLeft) * -kUp;
    for (RenderVertex& vertex : vertices) {
        glm::vec3 arm = to_glm(vertex.position) - hub;
        const float under_ground = dot(arm, down) - (radius - sink);
        // The side walls spread as they near the ground.
        arm.x *= 1 + 0.5F * std::clamp(under_ground / sink + 0.6F, 0.0F, 1.0F);
        vertex.position = to_array(hub + arm - down * std::max(under_ground, 0.0F));
    }
}

MeshSections take_tracks(MeshSections& sections, const sim::VehicleType& type) {
    if (!type.tracks || type.axles.empty()) return {};
    const std::array lanes{lane_of(type, 0), lane_of(type, 1)};
    // A skirt or a mudguard is in the lane too, but does not reach down to the hubs.
    const float highest_bottom = float_of(std::ranges::min(type.axles, {}, &sim::Axle::radius).radius) / 2;
    const auto is_track = [&](const Box& piece) {
        return piece.low.y < highest_bottom &&
               std::ranges::any_of(
                   lanes, [&](const Box& lane) { return lane.contains(piece.low) && lane.contains(piece.high); });
    };
    MeshSections tracks;
    for (MeshSection& section : sections) {
        if (section.part.kind != LookPart::Kind::kBody) continue;
        Polygons all = section.geometry.faces(section.material, section.part);
        const std::vector<Box> pieces = boxes_of_pieces(all);
        if (std::ranges::none_of(pieces, is_track)) continue;
        Polygons track;
        section.geometry = {};
        for (std::size_t i = 0; i < all.size(); ++i) {
            is_track(pieces[i]) ? track.push_back(std::move(all[i])) : section.geometry.add(all[i]);
        }
        for (const sim::Axle& axle : type.axles)
            append(track, take_inside(track, {{kForward, float_of(axle.position)}}));
        std::ranges::move(sections_of(track, section.node), std::back_inserter(tracks));
    }
    std::erase_if(sections, [](const MeshSection& section) { return section.geometry.indices.empty(); });
    return tracks;
}

// The lower run goes from wheel to wheel. An upper run that is clear of them is taut between the two at the ends.
void bend_tracks(std::span<RenderVertex> vertices, const sim::VehicleType& type, std::span<const glm::vec3> shifts) {
    std::vector<float> places;
    places.reserve(type.axles.size());
    for (const sim::Axle& axle : type.axles) places.push_back(float_of(axle.position));
    const std::size_t last = places.size() - 1;
    for (RenderVertex& vertex : vertices) {
        const glm::vec3 rest = to_glm(vertex.position);
        const std::size_t side = rest.x > 0 ? 0 : 1;
        const auto share_between = [&](std::size_t front, std::size_t back) {
            const float gap = places[front] - places[back];
            return gap > 0 ? std::clamp((places[front] - rest.z) / gap, 0.0F, 1.0F) : 0;
        };
        std::size_t back = 0;
        while (back < last && places[back] > rest.z) ++back;
        const std::size_t front = back == 0 ? 0 : back - 1;
        const float share = share_between(front, back);
        const auto top_of = [&](std::size_t axle) {
            return float_of(type.axles[axle].raised + type.axles[axle].radius * 2);
        };
        const float clear =
            (rest.y - std::lerp(top_of(front), top_of(back), share)) / float_of(type.axles[back].radius);
        const glm::vec3 on_wheels = mix(shifts[2 * front + side], shifts[2 * back + side], share);
        const glm::vec3 taut = mix(shifts[side], shifts[2 * last + side], share_between(0, last));
        vertex.position = to_array(rest + mix(on_wheels, taut, std::clamp(2 * clear - 0.5F, 0.0F, 1.0F)));
    }
}

}  // namespace crumple::client
