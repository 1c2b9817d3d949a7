#include "client/effects/cloth/cloth_model.h"

#include <algorithm>

#include "client/effects/require_within.h"

namespace crumple::client {
namespace {

constexpr std::size_t kMostClothLevels = 3;

Surface surface_of(const ClothMesh& mesh) { return {mesh.graph.points, mesh.uvs, mesh.graph.indices}; }

std::uint32_t nearest_particle(const ClothMesh& mesh, Float4 point) {
    const std::vector<Float4>& points = mesh.graph.points;
    const auto nearest =
        std::ranges::min_element(points, {}, [&](Float4 other) { return dot(other - point, other - point); });
    return static_cast<std::uint32_t>(nearest - points.begin());
}

ClothMesh finest_mesh(const ClothRecipe& recipe) {
    if (recipe.mesh) {
        require_within("the number of a cloth's particles", static_cast<double>(recipe.mesh->points.size()), 3,
                       ClothRecipe::kMaxMeshParticles);
    }
    ClothMesh mesh =
        recipe.mesh ? make_cloth_mesh(*recipe.mesh, recipe.settings) : make_cloth_mesh(recipe.grid, recipe.settings);
    const auto last = static_cast<double>(mesh.graph.points.size() - 1);
    for (const std::uint32_t pin : recipe.pins) {
        require_within("a cloth's pin", pin, 0, last);
        mesh.pinned.push_back(pin);
    }
    std::ranges::sort(mesh.pinned);
    mesh.pinned.erase(std::unique(mesh.pinned.begin(), mesh.pinned.end()), mesh.pinned.end());
    mesh.radii = recipe.radii;
    if (!mesh.radii.empty()) mesh.radii.resize(mesh.graph.points.size(), Leashes::kLoose);
    for (const float radius : mesh.radii) require_within("a cloth's reach", radius, 0, Leashes::kLoose);
    require_within("a cloth's slack", recipe.slack, 0, 1);
    for (const Edge& edge : recipe.edges) {
        require_within("the end of a cloth's edge", std::max(edge.a, edge.b), 0, last);
        require_within("the length of a cloth's edge", edge.length, 0, 10'000);
        require_within("the compliance of a cloth's edge", edge.compliance, 0, 1e6);
    }
    return mesh;
}

/// One with about half as many particles each way as the level before, if there are enough to be worth it.
std::optional<ClothMesh> coarser_mesh(const ClothRecipe& recipe, const ClothMesh& finest, int halvings) {
    constexpr int kFewestAcross = 4;
    if (finest.graph.points.size() > ClothRecipe::kMaxMeshParticles) return std::nullopt;
    if (!recipe.mesh) {
        const auto halved = [&](int count) { return ((count - 1) >> halvings) + 1; };
        ClothGrid grid{recipe.grid.width, recipe.grid.height, halved(recipe.grid.columns), halved(recipe.grid.rows),
                       ClothGrid::Pins::kNone};
        if (std::min(grid.columns, grid.rows) < kFewestAcross) return std::nullopt;
        return make_cloth_mesh(grid, recipe.settings);
    }
    const float spacing = std::sqrt(6 * finest.graph.area / static_cast<float>(finest.graph.indices.size()));
    const Surface surface = simplified(*recipe.mesh, std::ldexp(spacing, halvings), finest.pinned);
    if (std::ssize(surface.points) < kFewestAcross * kFewestAcross) return std::nullopt;
    return make_cloth_mesh(surface, recipe.settings);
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
    for (const Float4 point : mesh.graph.points) mesh.radii.push_back(finest.radii[nearest_particle(finest, point)]);
}

void add_own_edges(ClothMesh& mesh, const std::vector<Float4>& finest, const std::vector<Edge>& edges) {
    for (const Edge& edge : edges) {
        const std::uint32_t a = nearest_particle(mesh, finest[edge.a]);
        const std::uint32_t b = nearest_particle(mesh, finest[edge.b]);
        const float at_rest = length(mesh.graph.points[b] - mesh.graph.points[a]);
        mesh.add_edge({a, b, edge.length > 0 ? edge.length : at_rest, edge.compliance});
    }
}

std::optional<Surface> finer_surface(const ClothRecipe& recipe) {
    require_within("a cloth's smoothing", recipe.smoothing, 1, 4);
    if (recipe.drawn || recipe.mesh || recipe.smoothing == 1) return recipe.drawn;
    ClothGrid grid = recipe.grid;
    for (int* count : {&grid.columns, &grid.rows}) *count = (*count - 1) * recipe.smoothing + 1;
    return surface_of(make_cloth_mesh(grid, recipe.settings));
}

}  // namespace

ClothModel::ClothModel(const ClothRecipe& recipe)
    : settings(recipe.settings), levels{{finest_mesh(recipe)}}, has_own_normals(recipe.drawn.has_value()) {
    for (std::uint32_t i = 0; i < levels[0].mesh.pinned.size(); ++i) levels[0].pin_sources.push_back(i);
    drawn = surface_of(levels[0].mesh);
    if (const std::optional<Surface> finer = finer_surface(recipe)) {
        validate(*finer);
        require_within("the number of a cloth's drawn vertices", static_cast<double>(finer->points.size()), 3,
                       ClothRecipe::kMaxDrawnVertices);
        drawn = *finer;
        levels[0].drawn = bind_points(drawn.points, levels[0].mesh.graph);
    }
    while (levels.size() < kMostClothLevels) {
        std::optional<ClothMesh> mesh = coarser_mesh(recipe, levels[0].mesh, static_cast<int>(levels.size()));
        if (!mesh) break;
        Level level{std::move(*mesh)};
        inherit_holds(level, levels[0].mesh);
        level.drawn = bind_points(drawn.points, level.mesh.graph);
        level.on_finer = bind_points(level.mesh.graph.points, levels.back().mesh.graph);
        levels.back().on_coarser = bind_points(levels.back().mesh.graph.points, level.mesh.graph);
        levels.push_back(std::move(level));
    }
    for (Level& level : levels) {
        level.mesh.add_slack(recipe.slack);
        add_own_edges(level.mesh, levels[0].mesh.graph.points, recipe.edges);
    }
}

}  // namespace crumple::client
