#include "crumple/cloth.h"

#include <algorithm>
#include <vector>

#include "client/effects/soft_bodies/cloth_solver.h"

namespace crumple {
namespace {

/// What is not a usable number in `next` stays as it is in `frame`.
client::Frame moved_to(client::Frame frame, const ClothFrame& next) {
    if (std::ranges::all_of(next.position, [](double v) { return std::abs(v) < 1e12; })) frame.position = next.position;
    const glm::quat turn = client::to_rotation(next.rotation);
    if (const float size = length(turn); size > 1e-6F && size < 1e6F) {
        frame.rotation = turn / size;
    }
    return frame;
}

}  // namespace

class Cloth::Implementation {
public:
    Implementation(const client::ClothMesh& mesh, const ClothFrame& frame, const ClothSettings& settings)
        : solver(mesh, settings, moved_to({}, frame)), indices(mesh.graph.indices) {
        for (const auto& uv : mesh.uvs) vertices.push_back({.uv = uv});
        fill_vertices();
    }

    void update(float seconds, const ClothFrame& frame, const ClothWeather& weather) {
        solver.update(seconds, moved_to(solver.particles().frame(), frame), {weather});
        fill_vertices();
    }

    client::ClothSolver solver;
    std::vector<std::uint32_t> indices;
    std::vector<ClothVertex> vertices;

private:
    void fill_vertices() {
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            vertices[i].position = client::to_array(solver.particles().points()[i]);
            vertices[i].normal = client::to_array(solver.particles().normals()[i]);
        }
    }
};

Cloth::Cloth(const ClothGrid& grid, const ClothFrame& frame, const ClothSettings& settings)
    : implementation_(std::make_unique<Implementation>(client::make_cloth_mesh(grid, settings), frame, settings)) {}

Cloth::Cloth(Cloth&& other) noexcept = default;
Cloth& Cloth::operator=(Cloth&& other) noexcept = default;
Cloth::~Cloth() = default;

void Cloth::update(float seconds, const ClothFrame& frame, const ClothWeather& weather) {
    implementation_->update(seconds, frame, weather);
}

void Cloth::pin(std::uint32_t particle, const std::array<float, 3>& point) {
    implementation_->solver.pin(particle, client::to_glm(point));
}

void Cloth::release(std::uint32_t particle) { implementation_->solver.release(particle); }
std::span<const ClothVertex> Cloth::vertices() const { return implementation_->vertices; }
std::span<const std::uint32_t> Cloth::indices() const { return implementation_->indices; }

}  // namespace crumple
