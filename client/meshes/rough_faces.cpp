#include "client/meshes/rough_faces.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/math/from_fixed.h"
#include "client/meshes/relief.h"

namespace crumple::client {
namespace {

/// Faces that are this near lie against each other. Packing a large type moves its corners by about a millimetre.
constexpr float kMatingGap = 0.004F;
/// Collision stays flat, so a bump is no higher than this.
constexpr float kHighestBump = 0.05F;
constexpr float kFinestSpacing = 0.04F;
/// A face of more polygons than this stays flat, since mating takes their square.
constexpr std::size_t kMostPolygonsInFace = 2'048;

/// A piece's cut polygons in one plane.
struct CutFace {
    glm::vec3 normal{};
    glm::vec3 point{};
    Polygons polygons;
    Box bounds;
    float area = 0;

    /// `side` is 1 for a face that looks the same way, and -1 for one that looks at this.
    bool shares_plane(const glm::vec3& other_normal, const glm::vec3& other_point, float side) const {
        return dot(normal, other_normal) * side > 0.9995F && std::abs(dot(normal, other_point - point)) < kMatingGap &&
               std::abs(dot(other_normal, other_point - point)) < kMatingGap;
    }
    bool coincides_with(const CutFace& other) const {
        return distance(bounds.low, other.bounds.low) < kMatingGap &&
               distance(bounds.high, other.bounds.high) < kMatingGap &&
               std::abs(area - other.area) < 0.002F * (area + other.area);
    }
};

std::vector<CutFace> faces_by_plane(const Polygons& polygons) {
    std::vector<CutFace> faces;
    for (const Polygon& polygon : polygons) {
        const Vertex& corner = polygon.corners[0];
        auto face = std::ranges::find_if(
            faces, [&](const CutFace& known) { return known.shares_plane(corner.normal, corner.position, 1); });
        if (face == faces.end()) face = faces.insert(face, {corner.normal, corner.position});
        face->polygons.push_back(polygon);
        face->bounds.include(polygon.bounds());
        face->area += length(polygon.area());
    }
    return faces;
}

/// Removes from the polygons what lies under the cover, and returns it.
Polygons take_covered(Polygons& polygons, const CutFace& cover) {
    Polygons covered;
    for (const Polygon& polygon : cover.polygons) {
        if (length(polygon.area()) > 0) append(covered, take_inside(polygons, prism_of(polygon, cover.normal)));
    }
    return covered;
}

/// How far a ray goes from a face into a piece, or `most`. It is Möller and Trumbore's test.
float depth_along(const FlatPiece& piece, const glm::vec3& from, const glm::vec3& direction, float most) {
    for (const Geometry* mesh : piece.meshes) {
        const auto corner = [mesh](std::size_t i) { return to_glm(mesh->vertices[mesh->indices[i]].position); };
        for (std::size_t i = 0; i < mesh->indices.size(); i += 3) {
            const glm::vec3 first = corner(i + 1) - corner(i);
            const glm::vec3 second = corner(i + 2) - corner(i);
            const glm::vec3 across = cross(direction, second);
            // It is negative only where the ray leaves the piece.
            const float determinant = dot(first, across);
            if (determinant >= 0) continue;
            const glm::vec3 start = (from - corner(i)) / determinant;
            const float u = dot(start, across);
            if (u < 0 || u > 1) continue;
            const glm::vec3 normal = cross(start, first);
            const float v = dot(direction, normal);
            const float depth = dot(second, normal);
            if (v >= 0 && u + v <= 1 && depth > -kMatingGap) most = std::clamp(depth, 0.0F, most);
        }
    }
    return most;
}

/// Two pieces that lie against each other, in order of group, so that each of them works out the same.
struct MatingPair {
    const FlatPiece& first;
    const FlatPiece& second;
    float roughness = 0;
    int most_bumps = 0;

    /// The polygons and the normal are the first's.
    Relief lifted_relief(const Polygons& shared, const glm::vec3& normal) const {
        float area = 0;
        for (const Polygon& polygon : shared) area += length(polygon.area());
        const float spacing = std::max(std::sqrt(area / static_cast<float>(most_bumps)), kFinestSpacing);
        sim::Random random{std::uint64_t{first.group} << 32U | second.group};
        Relief relief = relief_of(shared, normal, most_bumps, spacing, random);
        const std::size_t corners = relief.points.size() - relief.margins.size();
        for (std::size_t i = 0; i < relief.margins.size(); ++i) {
            glm::vec3& point = relief.points[corners + i];
            const float share = 2 * float_of(random.fraction()) - 1;
            const glm::vec3 way = share > 0 ? normal : -normal;
            const float height = std::min(roughness * std::min(spacing, 2 * relief.margins[i]), kHighestBump);
            point += way * (std::abs(share) * depth_along(share > 0 ? second : first, point, way, 2 * height) / 2);
        }
        return relief;
    }
};

/// In the material and with the UVs of the face. Each facet has its own normal and shade, as chipped stone does.
void add_facets(Polygons& facets, const Relief& relief, const CutFace& face, bool is_reversed) {
    const Polygon& largest =
        *std::ranges::max_element(face.polygons, {}, [](const Polygon& polygon) { return length(polygon.area()); });
    sim::Random random{relief.triangles.size()};
    for (std::array triangle : relief.triangles) {
        if (is_reversed) std::swap(triangle[1], triangle[2]);
        Polygon& facet = facets.emplace_back(Polygon{{}, largest.material, largest.part});
        const float shade = 1 - 0.25F * float_of(random.fraction());
        const glm::vec4 colour = largest.corners[0].colour * glm::vec4(shade, shade, shade, 1);
        facet.corners.reserve(triangle.size());
        for (const std::uint32_t point : triangle) {
            facet.corners.push_back({relief.points[point], {}, largest.uv_at(relief.points[point]), colour});
        }
        const glm::vec3 normal = direction_of(facet.area(), face.normal);
        for (Vertex& corner : facet.corners) corner.normal = normal;
    }
}

}  // namespace

float fracture_roughness(std::string_view surface) {
    if (surface == "glass" || surface == "ice" || surface == "metal" || surface == "steel") return 0;
    if (surface == "wood") return 0.9F;
    return surface == "brick" ? 0.5F : 0.6F;
}

Polygons rough_cut_faces(const FlatPiece& piece, std::span<const FlatPiece> neighbours, float roughness,
                         std::size_t pieces) {
    const int most_bumps = static_cast<int>(std::clamp<std::size_t>(8'192 / pieces, 4, 32));
    const std::vector<CutFace> faces = faces_by_plane(piece.cut_faces);
    std::vector<Polygons> still_flat;
    still_flat.reserve(faces.size());
    for (const CutFace& face : faces) still_flat.push_back(face.polygons);

    Polygons result;
    for (const FlatPiece& neighbour : neighbours) {
        const bool is_first = piece.group < neighbour.group;
        const MatingPair pair{is_first ? piece : neighbour, is_first ? neighbour : piece, roughness, most_bumps};
        for (const CutFace& other : faces_by_plane(neighbour.cut_faces)) {
            for (std::size_t i = 0; i < faces.size(); ++i) {
                const CutFace& own = faces[i];
                if (!own.shares_plane(other.normal, other.point, -1) ||
                    !own.bounds.inflated(kMatingGap).overlaps(other.bounds) ||
                    std::max(own.polygons.size(), other.polygons.size()) > kMostPolygonsInFace) {
                    continue;
                }
                const CutFace& first = is_first ? own : other;
                const CutFace& second = is_first ? other : own;
                Polygons shared = first.polygons;
                if (first.coincides_with(second)) {
                    still_flat[i].clear();
                } else {
                    shared = take_covered(shared, second);
                    take_covered(still_flat[i], other);
                }
                if (!shared.empty()) add_facets(result, pair.lifted_relief(shared, first.normal), own, !is_first);
            }
        }
    }
    for (Polygons& rest : still_flat) append(result, std::move(rest));
    return result;
}

}  // namespace crumple::client
