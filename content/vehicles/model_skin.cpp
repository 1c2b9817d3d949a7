#include "content/vehicles/model_skin.h"

#include <map>
#include <utility>

namespace crumple::content {
namespace {

bool is_painted_alike(const ModelVertex& a, const ModelVertex& b) {
    constexpr float kSameTexel = 0.01F;
    return a.colour == b.colour && std::abs(a.uv[0] - b.uv[0]) < kSameTexel && std::abs(a.uv[1] - b.uv[1]) < kSameTexel;
}

SkinPatch measured_patch(const ModelMesh& mesh, TriangleList triangles) {
    SkinPatch patch{.bounds = bounds_of(mesh, triangles), .material = mesh.triangles[triangles.front()].material};
    double largest = 0;
    for (const std::uint32_t triangle : triangles) {
        const Vec3d area = area_vector(mesh, triangle);
        patch.area = patch.area + area;
        for (const std::uint32_t vertex : mesh.triangles[triangle].vertices)
            patch.texture.add(Vec3d{mesh.vertices[vertex].uv[0], mesh.vertices[vertex].uv[1], 0});
        if (length(area) <= largest) continue;
        largest = length(area);
        const auto [a, b, c] = mesh.corners(mesh.triangles[triangle]);
        patch.point = (a + b + c) / 3;
    }
    patch.triangles = std::move(triangles);
    return patch;
}

}  // namespace

std::vector<SkinPatch> patches_of(const ModelMesh& mesh, const TriangleList& triangles) {
    // The cosine of 20 degrees.
    constexpr double kSmooth = 0.94;
    struct Side {
        std::uint32_t member = 0;
        const ModelVertex* from = nullptr;
        const ModelVertex* until = nullptr;
    };
    std::map<std::pair<Vec3d, Vec3d>, Side> sides;
    DisjointSets sets(triangles.size());
    for (std::uint32_t member = 0; member < triangles.size(); ++member) {
        const ModelTriangle& triangle = mesh.triangles[triangles[member]];
        const Vec3d normal = normalised(area_vector(mesh, triangles[member]));
        for (int corner = 0; corner < 3 && normal != Vec3d{}; ++corner) {
            const ModelVertex& from = mesh.vertices[triangle.vertices[corner]];
            const ModelVertex& until = mesh.vertices[triangle.vertices[(corner + 1) % 3]];
            sides[{from.position, until.position}] = {member, &from, &until};
            const auto twin = sides.find({until.position, from.position});
            if (twin == sides.end()) continue;
            const Side& other = twin->second;
            if (mesh.triangles[triangles[other.member]].material == triangle.material &&
                dot(normal, normalised(area_vector(mesh, triangles[other.member]))) > kSmooth &&
                is_painted_alike(from, *other.until) && is_painted_alike(until, *other.from))
                sets.join(other.member, member);
        }
    }
    std::vector<SkinPatch> patches;
    for (TriangleList& set : sets.sets()) {
        for (std::uint32_t& member : set) member = triangles[member];
        patches.push_back(measured_patch(mesh, std::move(set)));
    }
    return patches;
}

Skin::Skin(const Survey& survey) {
    std::vector<Triangle3d> corners;
    corners.reserve(survey.bodywork.size());
    for (const std::uint32_t triangle : survey.bodywork)
        corners.push_back(survey.mesh.corners(survey.mesh.triangles[triangle]));
    triangles_ = TriangleTree(std::move(corners));
}

std::optional<double> Skin::reach(Vec3d through, Vec3d outward) const {
    constexpr double kHair = 1e-6;
    const Affine3d frame = frame_of({outward, 0});
    const auto beside = [&](Vec3d way) { return Plane{way, dot(way, through) + kHair}; };
    std::optional<double> furthest;
    for (const std::uint32_t index :
         triangles_.behind(std::array{beside(frame.x), beside(-frame.x), beside(frame.y), beside(-frame.y)})) {
        const auto [a, b, c] = triangles_[index];
        // Each corner's weight is the area, seen along the line, between the line and the opposite side.
        const auto weight = [&](Vec3d from, Vec3d until) {
            return dot(cross(from - through, until - through), outward);
        };
        const double total = weight(a, b) + weight(b, c) + weight(c, a);
        if (std::abs(total) < kHair * kHair) continue;
        const Vec3d shares = Vec3d{weight(b, c), weight(c, a), weight(a, b)} / total;
        if (std::min({shares.x, shares.y, shares.z}) < -kHair) continue;
        const double distance = dot(a * shares.x + b * shares.y + c * shares.z, outward);
        furthest = std::max(furthest.value_or(distance), distance);
    }
    return furthest;
}

bool Skin::shows(const SkinPatch& patch, double slack) const {
    const Vec3d normal = patch.normal();
    return normal != Vec3d{} && reach(patch.point, normal) <= dot(patch.point, normal) + slack;
}

Bounds3d Skin::seen_through(const Bounds3d& window, Vec3d outward, double deepest) const {
    if (window.min.x > window.max.x || window.min.y > window.max.y || window.min.z > window.max.z ||
        !reach(window.centre(), outward))
        return {};
    constexpr int kSteps = 4;
    const Vec3d size = window.size();
    const Vec3d across = outward.x != 0 ? Vec3d{0, 0, size.z} : Vec3d{size.x, 0, 0};
    const Vec3d along = outward.y != 0 ? Vec3d{0, 0, size.z} : Vec3d{0, size.y, 0};
    std::vector<double> reaches;
    for (int i = 0; i <= kSteps; ++i) {
        for (int j = 0; j <= kSteps; ++j) {
            if (const auto found = reach(window.min + across * i / kSteps + along * j / kSteps, outward))
                reaches.push_back(*found);
        }
    }
    if (reaches.empty()) return {};
    const double nearest = std::ranges::max(reaches);
    Bounds3d box;
    for (const double distance : reaches) {
        if (distance < nearest - deepest) continue;
        for (const Vec3d corner : {window.min, window.max})
            box.add(corner + outward * (distance - dot(corner, outward)));
    }
    return box;
}

}  // namespace crumple::content
