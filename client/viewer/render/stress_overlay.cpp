#include "client/viewer/render/stress_overlay.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace crumple::viewer {
namespace {

/// A bond with this much load also gets a line, which shows through what is in front of it.
constexpr float kLeastLinedLoad = 0.5F;
constexpr LineColour kUnbonded = {150, 150, 150, 255};

LineColour colour_of_load(float load) {
    const std::span scale = stress_scale();
    const auto above = std::ranges::upper_bound(scale.subspan(1, scale.size() - 2), load, {}, &StressShade::load);
    const StressShade& below = above[-1];
    const float share = std::clamp((load - below.load) / (above->load - below.load), 0.0F, 1.0F);
    LineColour colour{};
    std::ranges::transform(below.colour, above->colour, colour.begin(), [share](float from, float until) {
        return static_cast<std::uint8_t>(std::lerp(from, until, share));
    });
    return colour;
}

}  // namespace

std::span<const StressShade> stress_scale() {
    static constexpr auto kScale = std::to_array<StressShade>({
        {0, "0", {70, 120, 255, 255}},
        {0.1F, "10%", {40, 220, 230, 255}},
        {0.25F, "25%", {60, 230, 70, 255}},
        {0.5F, "50%", {255, 235, 40, 255}},
        {0.75F, "75%", {255, 140, 20, 255}},
        {1, "100% or more", {255, 30, 30, 255}},
    });
    return kScale;
}

void draw_stress(const View& view, const Lens& lens, GpuScene& scene, DrawList& list) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, float> loads;
    for (const StressLine& bond : view.stresses()) {
        for (std::size_t end = 0; end < 2; ++end) {
            float& load = loads[{bond.entities[end], bond.groups[end]}];
            load = std::max(load, bond.load);
        }
        if (bond.load < kLeastLinedLoad) continue;
        list.add_line(lens.relative(bond.ends[0]), lens.relative(bond.ends[1]), colour_of_load(bond.load));
    }
    // An untouched breakable is drawn as one mesh, but its colliders are its pieces.
    std::set<std::uint32_t> bodies;
    for (const Drawable& piece : view.colliders()) {
        if (piece.kind == Drawable::Kind::kGroup && loads.contains({piece.entity, piece.index}))
            bodies.insert(piece.body);
    }
    std::erase_if(list.surfaces, [&](const Surface& surface) { return bodies.contains(surface.body); });
    for (const Drawable& piece : view.colliders()) {
        const RenderMesh* mesh = bodies.contains(piece.body) ? view.find_mesh(piece.mesh) : nullptr;
        if (mesh == nullptr) continue;
        const auto load = loads.find({piece.entity, piece.index});
        const LineColour colour = load == loads.end() ? kUnbonded : colour_of_load(load->second);
        const glm::vec3 linear = pow(glm::vec3(colour[0], colour[1], colour[2]) / 255.0F, glm::vec3(2.2F));
        scene.add_surface(piece, *mesh, {.colour = {linear * 0.6F, 1}, .roughness = 1, .double_sided = false}, lens,
                          list);
    }
}

}  // namespace crumple::viewer
