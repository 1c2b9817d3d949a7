#include "client/meshes/water_meshes.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "client/math/from_fixed.h"
#include "client/scene/shown_scene.h"

namespace crumple::client {
namespace {

constexpr float kMostCellsAcross = 96;
constexpr float kCellsInWave = 8;

/// With fewer cells than this, a wave would be drawn as another.
float shortest_drawn(const WaterView& water) { return 3 * std::max(water.size[0], water.size[2]) / kMostCellsAcross; }

Geometry flat_surface(const WaterView& water) {
    float step = HUGE_VALF;
    for (const WaterWave& wave : water.waves) {
        if (wave.length >= shortest_drawn(water)) step = std::min(step, wave.length / kCellsInWave);
    }
    const auto cells = [step](float size) {
        return static_cast<std::uint32_t>(std::clamp(std::ceil(size / step), 1.0F, kMostCellsAcross));
    };
    const std::uint32_t columns = cells(water.size[0]);
    const std::uint32_t rows = cells(water.size[2]);
    Geometry geometry;
    for (std::uint32_t row = 0; row <= rows; ++row) {
        for (std::uint32_t column = 0; column <= columns; ++column) {
            const float x = water.size[0] * (static_cast<float>(column) / static_cast<float>(columns) - 0.5F);
            const float z = water.size[2] * (static_cast<float>(row) / static_cast<float>(rows) - 0.5F);
            const auto here = static_cast<std::uint32_t>(geometry.vertices.size());
            geometry.vertices.push_back({{x, 0, z}, to_array(kUp), {x, z}});
            if (row == 0 || column == 0) continue;
            const std::uint32_t behind = here - columns - 1;
            geometry.indices.insert(geometry.indices.end(), {here, behind, behind - 1, here, behind - 1, here - 1});
        }
    }
    return geometry;
}

/// Returns whether any wave is drawn.
bool raise_waves(const WaterView& water, double seconds, std::vector<RenderVertex>& vertices) {
    constexpr float kTurn = 2 * std::numbers::pi_v<float>;
    struct Sine {
        /// In the water's frame.
        glm::vec3 wave_vector;
        float lag;
        float amplitude;
    };
    std::array<Sine, sim::WaterDef::kMaxWaves> sines{};
    std::size_t count = 0;
    for (const WaterWave& wave : water.waves) {
        if (wave.length < shortest_drawn(water)) continue;
        glm::vec3 wave_vector = conjugate(to_rotation(water.rotation)) * to_glm(wave.direction) * (kTurn / wave.length);
        wave_vector.y = 0;
        sines[count++] = {wave_vector, kTurn * static_cast<float>(std::fmod(seconds / wave.period, 1.0)),
                          wave.height / 2};
    }
    if (count == 0) return false;
    for (RenderVertex& vertex : vertices) {
        // The surface y = h(x, z) has the normal (-dh/dx, 1, -dh/dz).
        glm::vec3 normal = kUp;
        float height = 0;
        for (const Sine& sine : std::span(sines).first(count)) {
            const float phase = dot(to_glm(vertex.position), sine.wave_vector) - sine.lag;
            height += sine.amplitude * std::sin(phase);
            normal -= sine.wave_vector * (sine.amplitude * std::cos(phase));
        }
        vertex.position[1] = height;
        vertex.normal = to_array(direction_of(normal));
    }
    return true;
}

}  // namespace

WaterMeshes::WaterMeshes(ShownScene& scene, MeshStore& store, DrawList& list)
    : scene_(scene), store_(store), list_(list) {}

WaterMeshes::~WaterMeshes() = default;

std::span<const WaterView> WaterMeshes::views() {
    scene_.read_changes(changes_);
    bool has_changed = changes_.is_whole;
    if (changes_.is_whole) waters_.clear();
    for (const sim::EntityId id : changes_.entities) has_changed |= follow(id);
    if (!has_changed) return views_;
    views_.clear();
    for (const auto& [id, water] : waters_) views_.push_back(water.view);
    drawn_tick_.reset();
    return views_;
}

bool WaterMeshes::follow(sim::EntityId id) {
    const bool was_water = waters_.erase(id) != 0;
    const sim::EntityDef* entity = scene_.def_of(id);
    const auto* def = entity != nullptr ? entity->kind.get_if<sim::WaterDef>() : nullptr;
    if (def == nullptr || def->waves.size() > sim::WaterDef::kMaxWaves) return was_water;
    Water& water = waters_[id];
    for (const sim::Wave& wave : def->waves) {
        const auto [height, length, period] = float_array(wave.height, wave.length, wave.period);
        if (length > 0 && period > 0) water.waves.push_back({height, length, period, floats(wave.direction)});
    }
    const sim::Pose& pose = entity->placement.pose;
    water.view = {static_cast<std::uint32_t>(id),
                  protocol::real(pose.position),
                  floats(pose.rotation),
                  floats(def->size),
                  floats(def->current),
                  def->colour,
                  water.waves};
    return true;
}

void WaterMeshes::draw() {
    views();
    if (!drawn_tick_) {
        std::vector<Drawable> drawables;
        for (auto& [id, water] : waters_) {
            const std::uint32_t material = store_.stock_material("water", {.painted = true, .double_sided = true});
            if (!water.mesh) water.mesh = store_.add_mesh(flat_surface(water.view), material);
            drawables.push_back({.mesh = water.mesh->shown.id,
                                 .material = material,
                                 .entity = water.view.entity,
                                 .body = Drawable::kNoBody,
                                 .kind = Drawable::Kind::kWater,
                                 .tint = tint_of(water.view.colour),
                                 .position = water.view.position,
                                 .rotation = water.view.rotation});
        }
        list_.set(DrawList::kWater, drawables);
    }
    if (std::exchange(drawn_tick_, scene_.tick()) == scene_.tick()) return;
    const double seconds = scene_.tick() / scene_.settings().tick_rate;
    for (const auto& [id, water] : waters_) {
        if (raise_waves(water.view, seconds, water.mesh->geometry.vertices)) water.mesh->revise();
    }
}

}  // namespace crumple::client
