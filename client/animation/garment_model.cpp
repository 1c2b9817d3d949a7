#include "client/animation/garment_model.h"

#include <algorithm>
#include <map>

#include "client/effects/effect_asset.h"
#include "crumple/error.h"

namespace crumple::client {
namespace {

constexpr ClothSettings kPlainGarment{
    .density = 0.4F, .bend_compliance = 1, .damping = 2, .drag = 0.6F, .thickness = 0.01F, .friction = 0.1F};

/// The simulated sections as one surface, in which vertices at one place are one point.
struct WeldedCloth {
    struct Point {
        std::uint32_t index = 0;
        GarmentModel::Vertex vertex;
        float slack = 0;
    };

    void add(const GarmentModel::Source& source) {
        for (const std::uint32_t corner : source.geometry->indices) {
            const RenderVertex& vertex = source.geometry->vertices[corner];
            const Point point{static_cast<std::uint32_t>(points.size()),
                              {source.section, corner},
                              static_cast<float>(source.skin->slack[corner]) / 1'000};
            const auto [entry, is_new] = points.try_emplace(vertex.position, point);
            surface.indices.push_back(entry->second.index);
            if (!is_new) continue;
            surface.points.push_back(to_glm(vertex.position));
            surface.uvs.push_back(vertex.uv);
            if (point.slack == 0) pinned.push_back(point.index);
        }
    }

    Surface coarse_enough() const {
        Box bounds;
        for (const glm::vec3& point : surface.points) bounds.include(point);
        Surface coarse = surface;
        float cube = bounds.radius() / 24;
        while (coarse.points.size() > GarmentModel::kMostParticles) coarse = simplified(surface, cube *= 1.3F, pinned);
        return coarse;
    }

    Surface surface;
    std::map<std::array<float, 3>, Point> points;
    std::vector<std::uint32_t> pinned;
};

}  // namespace

GarmentModel::GarmentModel(std::span<const Source> sources) : settings(kPlainGarment) {
    WeldedCloth welded;
    std::size_t vertices = 0;
    for (const Source& source : sources) vertices += source.geometry->vertices.size();
    if (vertices > 2 * ClothDesc::kMaxDrawnVertices) throw InputError("a character's cloth has too many vertices");
    for (const Source& source : sources) {
        const protocol::RigCloth role = source.skin->cloth.value_or(protocol::RigCloth{});
        if (role.fabric) settings = cloth_settings_of(*role.fabric);
        if (role.simulated) welded.add(source);
    }
    validate(settings);
    mesh = make_cloth_mesh(welded.coarse_enough(), settings);

    std::map<std::array<float, 3>, std::uint32_t> particles;
    std::vector<glm::vec3> normals(mesh.graph.points.size());
    sum_face_normals(mesh.graph.points, mesh.graph.indices, normals);
    float facing = 0;
    for (std::uint32_t particle = 0; particle < normals.size(); ++particle) {
        const glm::vec3& place = mesh.graph.points[particle];
        const WeldedCloth::Point& point = welded.points.at(to_array(place));
        particles[to_array(place)] = particle;
        anchors.push_back(point.vertex);
        mesh.radii.push_back(point.slack);
        if (point.slack == 0) mesh.pinned.push_back(particle);
        facing += dot(normals[particle], glm::vec3{place.x, 0, place.z});
    }
    outward = facing < 0 ? -1 : 1;
    for (const Edge& edge : mesh.graph.stretch) spacing = std::max(spacing, edge.length);

    for (const Source& source : sources) {
        if (source.skin->cloth && !source.skin->cloth->drawn) continue;
        std::vector<glm::vec3> places;
        places.reserve(source.geometry->vertices.size());
        for (const RenderVertex& vertex : source.geometry->vertices) places.push_back(to_glm(vertex.position));
        std::vector<Binding>& bindings =
            drawn.emplace_back(Drawn{source.section, bind_points(places, mesh.graph)}).bindings;
        for (std::size_t vertex = 0; vertex < places.size(); ++vertex) {
            const auto own = particles.find(to_array(places[vertex]));
            if (own != particles.end()) bindings[vertex] = {{own->second, own->second, own->second}, 0, {1, 0, 0}};
        }
    }
}

void GarmentModel::pad_limbs(const Skeleton& skeleton, float most) {
    paddings.clear();
    for (const std::optional<LimbRod>& rod : skeleton.rods) {
        float padding = rod ? most * rod->radius : 0;
        for (std::size_t particle = 0; rod && particle < mesh.radii.size(); ++particle) {
            const float clearance = rod->distance_from_axis(mesh.graph.points[particle]) - rod->radius;
            // What is sewn on near the neck says nothing of the back.
            if (mesh.radii[particle] > rod->radius / 2) padding = std::min(padding, clearance - settings.thickness);
        }
        paddings.push_back(std::max(padding, 0.F));
    }
}

}  // namespace crumple::client
