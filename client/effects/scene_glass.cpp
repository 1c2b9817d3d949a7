#include "client/effects/scene_glass.h"

#include <algorithm>

#include "client/math/from_fixed.h"
#include "client/scene/archetype.h"
#include "protocol/effects/presets.h"
#include "sim/math/hash.h"
#include "sim/math/random.h"

namespace crumple::client {
namespace {

using namespace sim::literals;
using Outline = std::vector<sim::Offset>;

Outline corners_of_face(const sim::ConvexView& convex, const sim::HullFace& face) {
    Outline outline;
    for (const sim::HullCorner& corner : convex.corners_of(face)) outline.push_back(convex.vertices[corner.vertex]);
    return outline;
}

Outline clipped(Outline outline, const sim::Aabb& box) {
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        const auto depth_of = [&](const sim::Offset& point) {
            return side % 2 == 0 ? point[axis] - box.low[axis] : box.high[axis] - point[axis];
        };
        Outline inside;
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const sim::Offset& next = outline[(i + 1) % outline.size()];
            const sim::Length here = depth_of(outline[i]);
            const sim::Length there = depth_of(next);
            if (here.raw >= 0) inside.push_back(outline[i]);
            if ((here.raw > 0 && there.raw < 0) || (here.raw < 0 && there.raw > 0)) {
                const sim::Number share = wide(here) / wide(here - there);
                inside.push_back(outline[i] + sim::to<sim::Length>(wide(next - outline[i]) * share));
            }
        }
        outline = std::move(inside);
    }
    return outline;
}

/// Replaces `best` with this outline, if it is larger and can be a pane. Returns whether it did.
bool keep_larger(std::optional<FoundPane>& best, const Outline& outline, const sim::Direction& normal) {
    constexpr std::int64_t kSmallest = kPaneUnitsPerMetre / 50;
    if (outline.size() < 3 || outline.size() > PaneShape::kMaxSides) return false;
    const sim::Aabb bounds = sim::bounds_of(outline);
    if (largest_component(bounds.size()) > 64_m) return false;
    const sim::Direction x_axis = sim::perpendicular(normal);
    FoundPane pane{.origin = bounds.centre(), .axes = {x_axis, cross(normal, x_axis), normal}};
    pane.origin += along(normal, dot(outline[0] - pane.origin, normal));
    for (const sim::Offset& point : outline) {
        pane.shape.outline.push_back({pane.flatten(point), static_cast<int>(pane.shape.outline.size())});
    }
    if (area_of(pane.shape.outline) <= (best ? area_of(best->shape.outline) : kSmallest * kSmallest)) return false;
    pane.shape.origin = vec3_of(pane.origin);
    pane.shape.x_axis = vec3_of(pane.axes.x);
    pane.shape.y_axis = vec3_of(pane.axes.y);
    best = std::move(pane);
    return true;
}

constexpr int kWorldHolds = -1;
constexpr int kNothingHolds = -2;
/// How near to a side, in metres, its frame is.
constexpr float kFrameGap = 0.04F;

glm::vec3 middle_of_side(const PaneShape& shape, std::size_t side) {
    const Cell& outline = shape.outline;
    return shape.place_of((outline[side].point + outline[(side + 1) % outline.size()].point).scaled(1, 2));
}

bool is_beside(const sim::Convex& convex, glm::vec3 point) {
    const auto is_under = [&](const sim::HullFace& face) {
        return dot(vec3_of(face.normal), point) - float_of(face.offset) < kFrameGap;
    };
    return box_of(convex.bounds()).inflated(kFrameGap).contains(point) &&
           std::ranges::all_of(convex.view().faces, is_under);
}

int holder_of_side(glm::vec3 middle, const sim::Blueprint& blueprint, const sim::Anchors& anchors) {
    Box whole;
    for (std::size_t index = 0; index < blueprint.size(); ++index) {
        const auto group = static_cast<sim::GroupIndex>(index);
        const Box bounds = solid_bounds(blueprint, group);
        whole.include(bounds);
        if (blueprint.group(group).flags.glass || !bounds.inflated(kFrameGap).contains(middle)) continue;
        const auto holds = [&](const sim::SharedConvex& convex) { return is_beside(*convex, middle); };
        if (std::ranges::any_of(blueprint.node(group).shapes, holds)) return static_cast<int>(group);
    }
    for (int axis = 0; axis < 3; ++axis) {
        if ((anchors.on(axis, false) && middle[axis] < whole.low[axis] + kFrameGap / 4) ||
            (anchors.on(axis, true) && middle[axis] > whole.high[axis] - kFrameGap / 4)) {
            return kWorldHolds;
        }
    }
    return kNothingHolds;
}

bool is_near_origin(const sim::Offset& point) {
    return sim::Aabb{}.inflated(sim::limits::kMaxStaticSize / 2).contains({point, point});
}

}  // namespace

PanePoint FoundPane::flatten(const sim::Offset& point) const {
    constexpr std::int64_t kRawPerUnit = (std::int64_t{1} << sim::Length::kFractionBits) / kPaneUnitsPerMetre;
    return {dot(point - origin, axes.x).raw / kRawPerUnit, dot(point - origin, axes.y).raw / kRawPerUnit};
}

std::optional<FoundPane> pane_of_group(std::span<const sim::SharedConvex> convexes) {
    std::optional<FoundPane> best;
    sim::Length thickness;
    for (const sim::SharedConvex& convex : convexes) {
        const sim::ConvexView& view = convex->view();
        for (const sim::HullFace& face : view.faces) {
            if (!keep_larger(best, corners_of_face(view, face), face.normal)) continue;
            thickness = {};
            for (const sim::Offset& vertex : view.vertices) thickness = std::max(thickness, -face.height_of(vertex));
        }
    }
    if (!best) return best;
    best->origin -= along(best->axes.z, thickness / 2);
    best->shape.origin = vec3_of(best->origin);
    best->shape.thickness = float_of(thickness);
    return best;
}

std::optional<FoundPane> pane_of_window(const sim::Shape& shape, const sim::Aabb& box) {
    std::optional<FoundPane> best;
    // A model's window may be set a little way into the hull around it.
    for (const sim::Length margin : {0_m, 0.05_m, 0.15_m}) {
        for (const sim::ShapeChild& child : shape.children()) {
            const sim::ConvexView& view = child.convex->view();
            for (const sim::HullFace& face : view.faces) {
                keep_larger(best, clipped(corners_of_face(view, face), box.inflated(margin)), face.normal);
            }
        }
        if (best) break;
    }
    return best;
}

void SceneGlass::refresh(sim::EntityId entity, const EffectAsset& asset, const FrameContext& context, bool is_new) {
    const auto first = [&] { return settings_.lower_bound({static_cast<std::uint32_t>(entity), 0}); };
    const auto is_own = [&](auto at) {
        return at != settings_.end() && at->first.first == static_cast<std::uint32_t>(entity);
    };
    for (auto at = first(); is_own(at); ++at) at->second.is_current = false;
    for (const sim::BodyId id : context.scene.bodies_of(entity)) {
        const SceneBody& body = *context.scene.find(id);
        if (body.archetype == nullptr) continue;
        if (body.record->pieces && body.archetype->blueprint) {
            refresh_groups(body, asset, is_new);
        } else if (body.record->dents && body.archetype->dents && body.is_main()) {
            refresh_windows(body, asset, context.colliders, is_new);
        }
    }
    for (auto at = first(); is_own(at);) {
        if (!at->second.is_current) panes_.panes.erase(at->first);
        at = at->second.is_current ? std::next(at) : settings_.erase(at);
    }
}

Pane& SceneGlass::pane_for(const PaneSet::Key& key, const FoundPane& found, const GlassType& type) {
    auto entry = panes_.panes.find(key);
    if (entry == panes_.panes.end()) {
        const Pane pane(key.first, found.shape, type, sim::hash_of(key.first, key.second));
        entry = panes_.panes.emplace(key, PaneSet::Entry{pane}).first;
    }
    return entry->second.pane;
}

void SceneGlass::refresh_groups(const SceneBody& body, const EffectAsset& asset, bool is_new) {
    const sim::Blueprint& blueprint = *body.archetype->blueprint;
    const auto* breakable = body.entity->def.kind.get_if<sim::BreakableDef>();
    for (const sim::PaneRecord& pane : body.record->pieces->panes) {
        if (breakable == nullptr || pane.group >= blueprint.size()) continue;
        const PaneSet::Key key{static_cast<std::uint32_t>(body.entity->id), pane.group};
        const auto [entry, is_first_look] = settings_.try_emplace(key);
        Setting& setting = entry->second;
        setting.is_current = true;
        if (is_first_look) setting.found = pane_of_group(blueprint.node(pane.group).shapes);
        if (!setting.found) continue;
        const FoundPane& found = *setting.found;
        for (std::size_t side = setting.holders.size(); side < found.shape.outline.size(); ++side) {
            setting.holders.push_back(holder_of_side(middle_of_side(found.shape, side), blueprint, breakable->anchors));
        }
        // A lamp is too thick to be drawn as a pane. It only bursts, when it opens.
        const bool is_flat = found.shape.thickness < solid_bounds(blueprint, pane.group).radius() / 4;
        if (!is_flat && !pane.open) {
            panes_.panes.erase(key);
            continue;
        }

        PaneDamage damage{.is_open = pane.open};
        for (const sim::PaneHit& hit : pane.hits) {
            if (damage.hits.size() == sim::PaneRecord::kMaxHits || !is_near_origin(hit.point)) break;
            damage.hits.push_back({found.flatten(hit.point), hit.tick, hit.blast, found.is_in_front(hit.point)});
        }
        for (std::size_t side = 0; is_flat && side < setting.holders.size(); ++side) {
            const int holder = setting.holders[side];
            const bool holds = holder >= 0 ? body.carries(static_cast<sim::GroupIndex>(holder))
                                           : holder == kWorldHolds && body.is_static();
            if (holds) damage.held_sides |= std::uint64_t{1} << side;
        }
        setting.body = body.id();
        setting.stands_in = !pane.open;
        const GlassType type = asset.glass_for(blueprint.group(pane.group).name, {});
        pane_for(key, found, type).set_damage(std::move(damage), is_new);
    }
}

void SceneGlass::refresh_windows(const SceneBody& body, const EffectAsset& asset, const SceneColliders& colliders,
                                 bool is_new) {
    const std::span<const sim::BodyPart> parts = body.archetype->parts();
    for (std::uint32_t index = 0; index < parts.size(); ++index) {
        const sim::BodyPart& window = parts[index];
        if (window.kind != sim::PartKind::kWindow || !body.is_missing(index)) continue;
        if (!is_near_origin(window.box.low) || !is_near_origin(window.box.high)) continue;
        const PaneSet::Key key{static_cast<std::uint32_t>(body.entity->id), index};
        const auto [entry, is_first_look] = settings_.try_emplace(key);
        Setting& setting = entry->second;
        if (is_first_look) setting.found = pane_of_window(*body.archetype->shape, window.box);
        setting.is_current = true;
        if (!setting.found) continue;
        const PaneShape& shape = setting.found->shape;

        // A window in a door goes with it. Any other loses the sides that were against a part that has gone.
        setting.body = body.id();
        PaneDamage damage{.is_open = true, .held_sides = ~std::uint64_t{0}};
        for (std::size_t other = 0; other < parts.size(); ++other) {
            const sim::BodyPart& part = parts[other];
            if (part.kind == sim::PartKind::kWindow || !body.is_missing(other)) continue;
            if (box_of(part.box).contains(box_of(window.box).centre())) {
                const BodyProxy* door = colliders.body_at({.entity = body.entity->id, .part = part.name});
                setting.body = door != nullptr ? door->row->id() : body.id();
                damage.held_sides = setting.body == body.id() ? 0 : ~std::uint64_t{0};
                break;
            }
            for (std::size_t side = 0; side < shape.outline.size(); ++side) {
                if (!box_of(part.box).inflated(kFrameGap).contains(middle_of_side(shape, side))) continue;
                damage.held_sides &= ~(std::uint64_t{1} << side);
            }
        }
        // The server does not say where it was hit, so that is drawn from its number.
        sim::Random random{sim::hash_of(key.first, key.second)};
        const PanePoint middle = middle_of(shape.outline);
        const PanePoint corner = shape.outline[random.below(static_cast<std::uint32_t>(shape.outline.size()))].point;
        damage.hits.push_back({middle + (corner - middle).scaled(random.below(60), 100)});

        const bool is_windscreen = window.name.starts_with("windscreen") || window.name.starts_with("windshield");
        const protocol::GlassDef usual = is_windscreen ? protocol::reinforced_glass() : protocol::tempered_glass();
        pane_for(key, *setting.found, asset.glass_for(window.name, usual)).set_damage(std::move(damage), is_new);
    }
}

void SceneGlass::update(const FrameContext& context, const EffectsSettings& budgets, Fragments& fragments) {
    for (auto& [key, entry] : panes_.panes) {
        const Setting& setting = settings_.at(key);
        const BodyProxy& body = *context.colliders.find(setting.body);
        entry.pane.mount = {body.frame, body.velocity, body.dents_if_any()};
        if (setting.stands_in)
            context.builder.add(CrackedPane{key.first, static_cast<std::uint32_t>(setting.body), key.second});
    }
    panes_.update(context.seconds, context.visibility, budgets, fragments);
    panes_.draw(context.builder, context.visibility);
}

}  // namespace crumple::client
