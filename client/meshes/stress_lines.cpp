#include "client/meshes/stress_lines.h"

#include <optional>

#include "client/math/from_fixed.h"
#include "client/scene/archetype.h"
#include "client/scene/shown_scene.h"
#include "crumple/error.h"
#include "sim/prediction/stress_preview.h"

namespace crumple::client {
namespace {

static_assert(static_cast<int>(StressLine::Mode::kCompression) == static_cast<int>(sim::FailureMode::kCompression));
static_assert(static_cast<int>(StressLine::Mode::kShear) == static_cast<int>(sim::FailureMode::kShear));

/// Nothing if no body of the entity carries it.
std::optional<Place> middle_of_standing_piece(const ShownScene& scene, sim::EntityId entity, sim::GroupIndex group) {
    for (const sim::BodyId id : scene.bodies_of(entity)) {
        const SceneBody& body = *scene.find(id);
        if (!body.is_static() || !body.carries(group)) continue;
        return frame_of(scene.motion_of(body)).to_world(vec3_of(body.archetype->blueprint->node(group).moments.centre));
    }
    return std::nullopt;
}

StressLine stress_line_of(const ShownScene& scene, const sim::SurveyedBond& bond) {
    const Place point = protocol::real(bond.point);
    const bool is_footing = bond.other_group == sim::kWorld;
    return {.entities = {static_cast<std::uint32_t>(bond.entity),
                         static_cast<std::uint32_t>(is_footing ? bond.entity : bond.other_entity)},
            .groups = {bond.group, is_footing ? bond.group : bond.other_group},
            .ends = {middle_of_standing_piece(scene, bond.entity, bond.group).value_or(point),
                     middle_of_standing_piece(scene, bond.other_entity, bond.other_group).value_or(point)},
            .load = float_of(bond.load),
            .mode = static_cast<StressLine::Mode>(bond.mode)};
}

}  // namespace

StressLines::StressLines(ShownScene& scene) : scene_(scene) {}

StressLines::~StressLines() = default;

std::span<const StressLine> StressLines::lines() {
    scene_.read_changes(changes_);
    if (!changes_.is_whole && changes_.bodies.empty()) return lines_;
    try {
        if (!solve()) return lines_;
    } catch (const InputError&) {
        preview_.reset();
    }
    lines_.clear();
    if (!preview_) return lines_;
    for (const auto& [entity, bonds] : preview_->bonds()) {
        for (const sim::SurveyedBond& bond : bonds) lines_.push_back(stress_line_of(scene_, bond));
    }
    return lines_;
}

bool StressLines::solve() {
    if (!preview_) preview_ = std::make_unique<sim::StressPreview>(scene_.settings());
    return preview_->follow(scene_.assets(), scene_.structure(),
                            [this](sim::AssetId id) { return scene_.terrain(id); });
}

}  // namespace crumple::client
