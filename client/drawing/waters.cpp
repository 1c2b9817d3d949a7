#include "client/drawing/waters.h"

#include <numbers>
#include <utility>

#include "client/view/floats.h"

namespace crumple::client::drawing {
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
            geometry.vertices.push_back({{x, 0, z}, kUp, {x, z}});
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
    const auto is_drawn = [&](const WaterWave& wave) { return wave.length >= shortest_drawn(water); };
    if (std::ranges::none_of(water.waves, is_drawn)) return false;
    for (RenderVertex& vertex : vertices) {
        vertex.position[1] = 0;
        vertex.normal = kUp;
    }
    const auto [x, y, z, w] = water.rotation;
    for (const WaterWave& wave : water.waves) {
        if (!is_drawn(wave)) continue;
        Float3 number = rotated({-x, -y, -z, w}, wave.direction) * (kTurn / wave.length);
        number[1] = 0;
        const float lag = kTurn * static_cast<float>(std::fmod(seconds / wave.period, 1.0));
        for (RenderVertex& vertex : vertices) {
            const float phase = dot(vertex.position, number) - lag;
            vertex.position[1] += wave.height / 2 * std::sin(phase);
            vertex.normal = vertex.normal - number * (wave.height / 2 * std::cos(phase));
        }
    }
    for (RenderVertex& vertex : vertices) vertex.normal = unit_or(vertex.normal, kUp);
    return true;
}

}  // namespace

void Waters::update(const sim::Structure& structure) {
    std::map<sim::EntityId, Water> old = std::exchange(waters_, {});
    views_.clear();
    for (const auto& [id, record] : structure.entities()) {
        const auto* def = record.def.kind.get_if<sim::WaterDef>();
        if (def == nullptr || def->waves.size() > sim::WaterDef::kMaxWaves) continue;
        Water& water = waters_[id] = {record};
        if (old[id].record == record) water.mesh = old[id].mesh;
        for (const sim::Wave& wave : def->waves) {
            const auto [height, length, period] = float_array(wave.height, wave.length, wave.period);
            if (length > 0 && period > 0) water.waves.push_back({height, length, period, floats(wave.direction)});
        }
        const sim::Pose& pose = record.def.placement.pose;
        views_.push_back({static_cast<std::uint32_t>(id), protocol::real(pose.position), floats(pose.rotation),
                          floats(def->size), floats(def->current), def->colour, water.waves});
    }
}

void Waters::list(Store& store, DrawList& list) {
    for (const WaterView& view : views_) {
        const std::uint32_t material = store.stock_material("water", {.painted = true, .double_sided = true});
        SharedMesh& mesh = waters_.at(static_cast<sim::EntityId>(view.entity)).mesh;
        if (!mesh) mesh = store.add_mesh(flat_surface(view), material);
        list.add({.mesh = mesh->shown.id,
                  .material = material,
                  .entity = view.entity,
                  .body = Drawable::kNoBody,
                  .kind = Drawable::Kind::kWater,
                  .tint = linear_from_srgb(view.colour),
                  .position = view.position,
                  .rotation = view.rotation});
    }
}

void Waters::ripple(double seconds) {
    for (const WaterView& view : views_) {
        const SharedMesh& mesh = waters_.at(static_cast<sim::EntityId>(view.entity)).mesh;
        if (mesh && raise_waves(view, seconds, mesh->geometry.vertices)) mesh->revise();
    }
}

}  // namespace crumple::client::drawing
