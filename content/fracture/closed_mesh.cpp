#include "content/fracture/closed_mesh.h"

#include <algorithm>
#include <utility>

#include "content/fracture/welded_mesh.h"
#include "content/geometry/thicken.h"
#include "content/models/polygons.h"

namespace crumple::content {
namespace {

// As shares of the model's longest side.
constexpr double kWeldShare = 1e-5;
constexpr double kFlatShare = 1e-4;
constexpr double kSheetShare = 0.01;

// Cutting off ears takes time that grows with the cube of this.
constexpr std::size_t kMostEars = 512;

std::vector<Triangle3d> cover_of(const Polygon& ring) {
    std::vector<Triangle3d> lid;
    if (ring.size() <= kMostEars) {
        for (const auto& [a, b, c] : triangulate(ring)) lid.push_back({ring[a], ring[b], ring[c]});
        return lid;
    }
    Vec3d middle;
    for (const Vec3d corner : ring) middle = middle + corner / static_cast<double>(ring.size());
    for (std::size_t i = 0; i < ring.size(); ++i) lid.push_back({ring[i], ring[(i + 1) % ring.size()], middle});
    return lid;
}

// How many corners from this one on lie in one plane.
std::size_t flat_run(const Polygon& ring, std::size_t first, double tolerance) {
    const auto arm = [&](std::size_t step) { return ring[(first + step) % ring.size()] - ring[first]; };
    const Vec3d along = normalised(arm(1));
    Vec3d normal;
    std::size_t count = 2;
    for (; count < ring.size() && std::abs(dot(normal, arm(count))) <= tolerance; ++count) {
        if (normal == Vec3d{} && length(cross(along, arm(count))) > tolerance)
            normal = normalised(cross(along, arm(count)));
    }
    return count;
}

// The rim of a built thing often runs around several missing faces, such as a roof's gable and its underside. This
// finds them, the one with the most corners first. It gives nothing for a rim that is not made of flat faces.
std::vector<Polygon> missing_faces(Polygon ring, double tolerance) {
    // Any three corners are flat.
    constexpr std::size_t kLeastCorners = 4;
    constexpr std::size_t kMostFaces = 8;
    std::vector<Polygon> faces;
    while (ring.size() <= kMostEars && faces.size() < kMostFaces) {
        std::size_t first = 0;
        std::size_t longest = 0;
        for (std::size_t corner = 0; corner < ring.size() && longest < ring.size(); ++corner) {
            const std::size_t count = flat_run(ring, corner, tolerance);
            if (count <= longest) continue;
            first = corner;
            longest = count;
        }
        if (longest == ring.size()) {
            faces.push_back(std::move(ring));
            return faces;
        }
        if (longest < kLeastCorners) break;
        std::ranges::rotate(ring, ring.begin() + static_cast<std::ptrdiff_t>(first));
        const auto end = ring.begin() + static_cast<std::ptrdiff_t>(longest);
        faces.emplace_back(ring.begin(), end);
        ring.erase(ring.begin() + 1, end - 1);
    }
    return {};
}

// How much surface a lid outweighs. A flat hole is most often a base that nobody was to see, however large it is. A
// large warped one is the edge of a sheet.
double weight_of(const std::vector<Triangle3d>& lid) {
    Vec3d sum;
    for (const Triangle3d& triangle : lid) sum = sum + area_vector(triangle);
    const double area = area_of(lid);
    return area * (length(sum) > 0.98 * area ? 1.03 : 2);
}

struct Lid {
    std::vector<Triangle3d> triangles;
    double weight = 0;
};

Lid lid_over(const WeldedMesh& mesh, const WeldedMesh::Rim& rim, double tolerance) {
    Polygon ring;
    for (const std::uint32_t point : rim) ring.push_back(mesh.points[point]);
    std::ranges::reverse(ring);
    std::vector<Polygon> faces = missing_faces(ring, tolerance);
    if (faces.empty()) faces = {ring};
    Lid lid;
    for (const Polygon& face : faces) {
        const std::vector<Triangle3d> cover = cover_of(face);
        lid.triangles.insert(lid.triangles.end(), cover.begin(), cover.end());
        lid.weight += weight_of(cover);
    }
    return lid;
}

// For each point, the step that takes it a unit behind every face that meets there, or as near that as it can.
std::vector<Vec3d> inward_steps(const WeldedMesh& mesh) {
    constexpr int kPasses = 3;
    constexpr double kLongestStep = 2;
    std::vector<Vec3d> steps(mesh.points.size());
    for (int pass = 0; pass < kPasses; ++pass) {
        for (const WeldedMesh::Face& face : mesh.faces) {
            if (!face.source) continue;
            const Vec3d inward = -normalised(area_vector(mesh.triangle(face)));
            for (const std::uint32_t point : face.corners) {
                const Vec3d step = steps[point] + inward * std::max(0.0, 1 - dot(steps[point], inward));
                steps[point] = length(step) > kLongestStep ? normalised(step) * kLongestStep : step;
            }
        }
    }
    return steps;
}

void add_back(ModelMesh& backs, const ModelMesh& mesh, const WeldedMesh::Face& face, const Triangle3d& back) {
    ModelTriangle triangle = mesh.triangles[*face.source];
    if (!face.is_flipped) std::swap(triangle.vertices[1], triangle.vertices[2]);
    for (int corner = 0; corner < 3; ++corner) {
        ModelVertex vertex = mesh.vertices[triangle.vertices[corner]];
        vertex.position = back[corner];
        if (!face.is_flipped) vertex.normal = -vertex.normal;
        triangle.vertices[corner] = static_cast<std::uint32_t>(backs.vertices.size());
        backs.vertices.push_back(vertex);
    }
    backs.triangles.push_back(triangle);
}

}  // namespace

ClosedMesh close_mesh(const ModelMesh& mesh, std::optional<double> shell) {
    const double size = largest_component(mesh.bounds().size());
    const WeldedMesh welded = weld(mesh, size * kWeldShare);
    const std::vector<WeldedMesh::Rim> holes = welded.holes();
    const std::vector<std::uint32_t> component_of = welded.components();

    // For each component, its area less the weight of its lids.
    std::vector<double> surplus(component_of.size());
    for (const WeldedMesh::Face& face : welded.faces) {
        surplus[component_of[face.corners[0]]] += length(area_vector(welded.triangle(face)));
    }
    std::vector<Lid> lids;
    for (const WeldedMesh::Rim& rim : holes)
        surplus[component_of[rim[0]]] -= lids.emplace_back(lid_over(welded, rim, size * kFlatShare)).weight;
    const auto is_in_sheet = [&](std::uint32_t point) { return shell || surplus[component_of[point]] < 0; };

    const double thickness = shell.value_or(std::max(size * kSheetShare, kSheetThickness));
    std::vector<Vec3d> behind = inward_steps(welded);
    for (std::size_t point = 0; point < behind.size(); ++point) {
        behind[point] = welded.points[point] + behind[point] * thickness;
    }

    ClosedMesh closed;
    for (const WeldedMesh::Face& face : welded.faces) {
        closed.boundary.push_back(welded.triangle(face));
        const auto [a, b, c] = face.corners;
        if (!is_in_sheet(a)) continue;
        closed.boundary.push_back({behind[a], behind[c], behind[b]});
        if (face.source) add_back(closed.backs, mesh, face, closed.boundary.back());
    }
    for (std::size_t hole = 0; hole < holes.size(); ++hole) {
        const WeldedMesh::Rim& rim = holes[hole];
        std::vector<Triangle3d>& patch = closed.patches.emplace_back();
        if (!is_in_sheet(rim[0])) patch = std::move(lids[hole].triangles);
        for (std::size_t i = 0; is_in_sheet(rim[0]) && i < rim.size(); ++i) {
            const std::uint32_t from = rim[i];
            const std::uint32_t until = rim[(i + 1) % rim.size()];
            patch.push_back({welded.points[until], welded.points[from], behind[from]});
            patch.push_back({welded.points[until], behind[from], behind[until]});
        }
        closed.boundary.insert(closed.boundary.end(), patch.begin(), patch.end());
    }
    return closed;
}

}  // namespace crumple::content
