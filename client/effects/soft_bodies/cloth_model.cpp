#include "client/effects/soft_bodies/cloth_model.h"

#include <algorithm>

#include "client/effects/common/require_within.h"

namespace crumple::client {
namespace {

struct RestTriangle {
    std::array<std::uint32_t, 3> corners;
    std::array<glm::vec3, 3> points;
    glm::vec3 centre;
    float radius;

    /// Of the point's shadow on its plane. They add up to 1, and one is negative if that is outside it.
    glm::vec3 weights_of(glm::vec3 point) const {
        const glm::vec3 normal = cross(points[1] - points[0], points[2] - points[0]);
        const float whole = dot(normal, normal);
        if (whole < 1e-24F) return glm::vec3{1, 0, 0};
        const float first = dot(cross(points[1] - point, points[2] - point), normal) / whole;
        const float second = dot(cross(points[2] - point, points[0] - point), normal) / whole;
        return glm::vec3{first, second, 1 - first - second};
    }

    float distance_to(glm::vec3 point) const {
        glm::vec3 inside = max(weights_of(point), glm::vec3{});
        inside /= inside.x + inside.y + inside.z;
        return length(points[0] * inside[0] + points[1] * inside[1] + points[2] * inside[2] - point);
    }
};

constexpr std::size_t kMostClothLevels = 3;

Surface surface_of(const ClothMesh& mesh) { return {mesh.graph.points, mesh.uvs, mesh.graph.indices}; }

std::uint32_t nearest_particle(const ClothMesh& mesh, glm::vec3 point) {
    const std::vector<glm::vec3>& points = mesh.graph.points;
    const auto nearest =
        std::ranges::min_element(points, {}, [&](glm::vec3 other) { return dot(other - point, other - point); });
    return static_cast<std::uint32_t>(nearest - points.begin());
}

ClothMesh finest_mesh(const ClothDesc& desc) {
    if (desc.mesh) {
        require_within("the number of a cloth's particles", static_cast<double>(desc.mesh->points.size()), 3,
                       ClothDesc::kMaxMeshParticles);
    }
    ClothMesh mesh = desc.mesh ? make_cloth_mesh(*desc.mesh, desc.settings) : make_cloth_mesh(desc.grid, desc.settings);
    const auto last = static_cast<double>(mesh.graph.points.size() - 1);
    for (const std::uint32_t pin : desc.pins) {
        require_within("a cloth's pin", pin, 0, last);
        mesh.pinned.push_back(pin);
    }
    std::ranges::sort(mesh.pinned);
    mesh.pinned.erase(std::unique(mesh.pinned.begin(), mesh.pinned.end()), mesh.pinned.end());
    mesh.radii = desc.radii;
    if (!mesh.radii.empty()) mesh.radii.resize(mesh.graph.points.size(), DistanceLimits::kLoose);
    for (const float radius : mesh.radii) require_within("a cloth's reach", radius, 0, DistanceLimits::kLoose);
    require_within("a cloth's slack", desc.slack, 0, 1);
    for (const Edge& edge : desc.edges) {
        require_within("the end of a cloth's edge", std::max(edge.a, edge.b), 0, last);
        require_within("the length of a cloth's edge", edge.length, 0, 10'000);
        require_within("the compliance of a cloth's edge", edge.compliance, 0, 1e6);
    }
    return mesh;
}

/// One with about half as many particles each way as the level before, if there are enough to be worth it.
std::optional<ClothMesh> coarser_mesh(const ClothDesc& desc, const ClothMesh& finest, int halvings) {
    constexpr int kFewestAcross = 4;
    if (finest.graph.points.size() > ClothDesc::kMaxMeshParticles) return std::nullopt;
    if (!desc.mesh) {
        const auto halved = [&](int count) { return ((count - 1) >> halvings) + 1; };
        ClothGrid grid{desc.grid.width, desc.grid.height, halved(desc.grid.columns), halved(desc.grid.rows),
                       ClothGrid::Pins::kNone};
        if (std::min(grid.columns, grid.rows) < kFewestAcross) return std::nullopt;
        return make_cloth_mesh(grid, desc.settings);
    }
    const float spacing = std::sqrt(6 * finest.graph.area / static_cast<float>(finest.graph.indices.size()));
    const Surface surface = simplified(*desc.mesh, std::ldexp(spacing, halvings), finest.pinned);
    if (std::ssize(surface.points) < kFewestAcross * kFewestAcross) return std::nullopt;
    return make_cloth_mesh(surface, desc.settings);
}

/// Gives a level the pins and radii of the finest mesh, each at the nearest particle that it has.
void inherit_holds(ClothModel::Level& level, const ClothMesh& finest) {
    ClothMesh& mesh = level.mesh;
    const auto miss = [&](std::uint32_t particle, std::uint32_t source) {
        return length(mesh.graph.points[particle] - finest.graph.points[finest.pinned[source]]);
    };
    for (std::uint32_t source = 0; source < finest.pinned.size(); ++source) {
        const std::uint32_t particle = nearest_particle(mesh, finest.graph.points[finest.pinned[source]]);
        const auto place = std::ranges::find(mesh.pinned, particle) - mesh.pinned.begin();
        if (place == std::ssize(mesh.pinned)) {
            mesh.pinned.push_back(particle);
            level.pin_sources.push_back(source);
        } else if (miss(particle, source) < miss(particle, level.pin_sources[place])) {
            level.pin_sources[place] = source;
        }
    }
    if (finest.radii.empty()) return;
    for (const glm::vec3 point : mesh.graph.points) mesh.radii.push_back(finest.radii[nearest_particle(finest, point)]);
}

void add_own_edges(ClothMesh& mesh, const std::vector<glm::vec3>& finest, const std::vector<Edge>& edges) {
    for (const Edge& edge : edges) {
        const std::uint32_t a = nearest_particle(mesh, finest[edge.a]);
        const std::uint32_t b = nearest_particle(mesh, finest[edge.b]);
        const float at_rest = length(mesh.graph.points[b] - mesh.graph.points[a]);
        mesh.add_edge({a, b, edge.length > 0 ? edge.length : at_rest, edge.compliance});
    }
}

std::optional<Surface> finer_surface(const ClothDesc& desc) {
    require_within("a cloth's smoothing", desc.smoothing, 1, 4);
    if (desc.drawn || desc.mesh || desc.smoothing == 1) return desc.drawn;
    ClothGrid grid = desc.grid;
    for (int* count : {&grid.columns, &grid.rows}) *count = (*count - 1) * desc.smoothing + 1;
    return surface_of(make_cloth_mesh(grid, desc.settings));
}

}  // namespace

std::vector<Binding> bind_points(std::span<const glm::vec3> points, const ParticleGraph& mesh) {
    std::vector<RestTriangle> triangles;
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        RestTriangle& triangle = triangles.emplace_back();
        Box bounds;
        for (std::size_t k = 0; k < 3; ++k) {
            triangle.corners[k] = mesh.indices[first + k];
            triangle.points[k] = mesh.points[triangle.corners[k]];
            bounds.include(triangle.points[k]);
        }
        triangle.centre = bounds.centre();
        triangle.radius = bounds.radius();
    }
    std::vector<glm::vec3> normals(mesh.points.size());
    sum_face_normals(mesh.points, mesh.indices, normals);
    for (glm::vec3& normal : normals) normal = direction_of(normal);

    std::vector<Binding> bindings;
    // The last point's triangle is a good first guess, which rules most others out at a glance.
    const RestTriangle* nearest = triangles.data();
    for (const glm::vec3 point : points) {
        float least = nearest->distance_to(point);
        for (const RestTriangle& triangle : triangles) {
            const glm::vec3 apart = triangle.centre - point;
            if (dot(apart, apart) >= (least + triangle.radius) * (least + triangle.radius)) continue;
            if (const float distance = triangle.distance_to(point); distance < least) {
                least = distance;
                nearest = &triangle;
            }
        }
        // A point far beyond a small triangle would swing wildly with it.
        glm::vec3 weights = max(nearest->weights_of(point), glm::vec3{-1, -1, -1});
        weights /= weights.x + weights.y + weights.z;
        Binding binding{.corners = nearest->corners, .weights = weights};
        binding.height = dot(point - binding.position(mesh.points, normals), binding.normal(normals));
        bindings.push_back(binding);
    }
    return bindings;
}

ClothModel::ClothModel(const ClothDesc& desc)
    : settings(desc.settings), levels{{finest_mesh(desc)}}, has_own_normals(desc.drawn.has_value()) {
    for (std::uint32_t i = 0; i < levels[0].mesh.pinned.size(); ++i) levels[0].pin_sources.push_back(i);
    drawn = surface_of(levels[0].mesh);
    if (const std::optional<Surface> finer = finer_surface(desc)) {
        validate(*finer);
        require_within("the number of a cloth's drawn vertices", static_cast<double>(finer->points.size()), 3,
                       ClothDesc::kMaxDrawnVertices);
        drawn = *finer;
        levels[0].drawn = bind_points(drawn.points, levels[0].mesh.graph);
    }
    while (levels.size() < kMostClothLevels) {
        std::optional<ClothMesh> mesh = coarser_mesh(desc, levels[0].mesh, static_cast<int>(levels.size()));
        if (!mesh) break;
        Level level{std::move(*mesh)};
        inherit_holds(level, levels[0].mesh);
        level.drawn = bind_points(drawn.points, level.mesh.graph);
        level.on_finer = bind_points(level.mesh.graph.points, levels.back().mesh.graph);
        levels.back().on_coarser = bind_points(levels.back().mesh.graph.points, level.mesh.graph);
        levels.push_back(std::move(level));
    }
    for (Level& level : levels) {
        level.mesh.add_slack(desc.slack);
        add_own_edges(level.mesh, levels[0].mesh.graph.points, desc.edges);
    }
}

}  // namespace crumple::client
