#include "client/viewer/render/detail_levels.h"

#include <span>
#include <utility>

#include <meshoptimizer.h>

#include "client/viewer/render/vectors.h"

namespace crumple::viewer {
namespace {

/// A mesh in which vertices that differ only in their normals are one point. The simplifier would otherwise keep
/// every sharp edge, and so all of a mesh with flat faces.
class WeldedMesh {
public:
    WeldedMesh(const RenderMesh& mesh, Seams seams) : vertices_(mesh.vertices), next_(vertices_.size(), kNone) {
        const RenderVertex& first = vertices_.front();
        std::vector<meshopt_Stream> streams{{&first.position, sizeof first.position, sizeof first}};
        if (seams.of_colour) streams.push_back({&first.colour, sizeof first.colour, sizeof first});
        if (seams.of_texture) streams.push_back({&first.uv, sizeof first.uv, sizeof first});
        std::vector<std::uint32_t> point_of(vertices_.size());
        points.resize(meshopt_generateVertexRemapMulti(point_of.data(), mesh.indices.data(), mesh.indices.size(),
                                                       vertices_.size(), streams.data(), streams.size()));
        first_.assign(points.size(), kNone);
        for (std::uint32_t vertex = 0; vertex < vertices_.size(); ++vertex) {
            if (point_of[vertex] == kNone) continue;
            points[point_of[vertex]] = to_glm(vertices_[vertex].position);
            next_[vertex] = std::exchange(first_[point_of[vertex]], vertex);
        }
        for (const std::uint32_t vertex : mesh.indices) corners.push_back(point_of[vertex]);
    }

    /// `corners` as the mesh's own vertices: at each point, the one whose normal suits the triangle best.
    std::vector<std::uint32_t> indices() const {
        std::vector<std::uint32_t> chosen;
        for (std::size_t i = 0; i < corners.size(); i += 3) {
            const glm::vec3 origin = points[corners[i]];
            const glm::vec3 face = cross(points[corners[i + 1]] - origin, points[corners[i + 2]] - origin);
            const auto fit = [&](std::uint32_t vertex) { return dot(face, to_glm(vertices_[vertex].normal)); };
            for (const std::uint32_t point : std::span(corners).subspan(i, 3)) {
                std::uint32_t best = first_[point];
                for (std::uint32_t other = next_[best]; other != kNone; other = next_[other]) {
                    if (fit(other) > fit(best)) best = other;
                }
                chosen.push_back(best);
            }
        }
        return chosen;
    }

    std::vector<glm::vec3> points;
    std::vector<std::uint32_t> corners;

private:
    static constexpr std::uint32_t kNone = ~std::uint32_t{0};

    std::span<const RenderVertex> vertices_;
    /// A linked list of the vertices at each point.
    std::vector<std::uint32_t> next_;
    std::vector<std::uint32_t> first_;
};

/// The simplifier goes by shape alone, and would wipe a picture off a flat wall.
bool is_painted(const RenderMesh& mesh) {
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        if (mesh.vertices[mesh.indices[i]].colour != mesh.vertices[mesh.indices[i - i % 3]].colour) return true;
    }
    return false;
}

}  // namespace

std::vector<DetailLevel> detail_levels_of(const RenderMesh& mesh, Seams seams) {
    constexpr float kFinest = DetailLevel::kFinestError;
    if (mesh.indices.empty() || (seams.of_colour && is_painted(mesh))) return {};
    WeldedMesh welded(mesh, seams);
    const float* points = &welded.points.front().x;
    // The simplifier's errors are shares of this.
    const float size = meshopt_simplifyScale(points, welded.points.size(), sizeof(glm::vec3));
    const unsigned options = seams.open_edges ? unsigned{meshopt_SimplifyLockBorder} : 0U;
    std::vector<DetailLevel> levels;
    std::vector<std::uint32_t>& corners = welded.corners;
    std::size_t last_count = corners.size();
    float error = 0;
    for (const float allowed : {kFinest, 4 * kFinest, 16 * kFinest}) {
        if (!(allowed < size / 2)) break;
        float added = 0;
        corners.resize(meshopt_simplify(corners.data(), corners.data(), corners.size(), points, welded.points.size(),
                                        sizeof(glm::vec3), 0, (allowed - error) / size, options, &added));
        error += added * size;
        if (corners.empty()) break;
        // One that saves less than a fifth is not worth its memory.
        if (5 * corners.size() > 4 * last_count) continue;
        last_count = corners.size();
        levels.push_back({welded.indices(), error});
    }
    return levels;
}

}  // namespace crumple::viewer
