#include "client/effects/scene_glass.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "client/math/from_fixed.h"
#include "client/scene/archetype.h"
#include "protocol/effects/presets.h"
#include "sim/math/hash.h"
#include "sim/math/random.h"

namespace crumple::client {
namespace {

using namespace sim::literals;
using Outline = std::vector<sim::Offset>;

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

PaneShape drawn_shape_of(const FlatPane& pane) {
    return {pane.outline, vec3_of(pane.origin), vec3_of(pane.axes.x), vec3_of(pane.axes.y), float_of(pane.thickness)};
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

/// A flat rectangle of glass is a diagonal plane of the box around it. It leans inward as it rises.
std::optional<FlatPane> pane_across(const sim::Aabb& box, const sim::Direction& outward) {
    const int out = std::abs(outward.x.raw) > std::abs(outward.z.raw) ? 0 : 2;
    const int across = 2 - out;
    sim::Offset foot = box.low;
    sim::Offset head = box.high;
    if (outward[out].raw > 0) std::swap(foot[out], head[out]);
    head[across] = foot[across];
    sim::Offset width{};
    width[across] = box.size()[across];
    sim::Offset normal{{}, box.size()[out], {}};
    normal[out] = outward[out].raw > 0 ? box.size().y : -box.size().y;
    if (normal == sim::Offset{}) return std::nullopt;
    // It takes only the outline that runs anticlockwise.
    std::optional<FlatPane> pane;
    sim::glass::keep_larger(pane, Outline{foot, foot + width, head + width, head}, sim::direction_of(normal));
    sim::glass::keep_larger(pane, Outline{foot, head, head + width, foot + width}, sim::direction_of(normal));
    return pane;
}

}  // namespace

std::optional<FlatPane> pane_of_window(const sim::Shape& shape, const sim::Aabb& box) {
    std::optional<FlatPane> best;
    // A model's window may be set a little way into the hull around it.
    for (const sim::Length margin : {0_m, 0.05_m, 0.15_m}) {
        for (const sim::ShapeChild& child : shape.children()) {
            const sim::ConvexView& view = child.convex->view();
            for (const sim::HullFace& face : view.faces) {
                sim::glass::keep_larger(best, clipped(sim::glass::corners_of_face(view, face), box.inflated(margin)),
                                        face.normal);
            }
        }
        if (!best) continue;
        // The hull then tells only which way the glass faces.
        const bool is_set_in = margin > 0_m && std::abs(float_of(best->axes.z.y)) < 0.95F;
        return is_set_in ? pane_across(box, best->axes.z).value_or(*best) : best;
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

Pane& SceneGlass::pane_for(const PaneSet::Key& key, const FlatPane& found, const GlassType& type) {
    auto entry = panes_.panes.find(key);
    if (entry == panes_.panes.end()) {
        const Pane pane(key.first, drawn_shape_of(found), type, sim::glass::seed_of(key.first, key.second));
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
        if (is_first_look) setting.found = sim::glass::pane_of_group(blueprint.node(pane.group).shapes);
        if (!setting.found) continue;
        const FlatPane& found = *setting.found;
        for (std::size_t side = setting.holders.size(); side < found.outline.size(); ++side) {
            setting.holders.push_back(
                holder_of_side(middle_of_side(drawn_shape_of(found), side), blueprint, breakable->anchors));
        }
        const bool is_flat = sim::glass::is_thin(found, blueprint.node(pane.group).bounds);
        if (!is_flat && !pane.open) {
            panes_.panes.erase(key);
            continue;
        }

        PaneDamage damage{.is_open = pane.open};
        for (const sim::PaneHit& hit : pane.hits) {
            if (damage.hits.size() == sim::PaneRecord::kMaxHits || !is_near_origin(hit.point)) break;
            damage.hits.push_back(found.hit_of(hit));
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
        const PaneShape shape = drawn_shape_of(*setting.found);

        // A window in a door goes with it. Any other loses the sides that were against a part that has gone.
        setting.body = body.id();
        PaneDamage damage{.is_open = true, .held_sides = ~std::uint64_t{0}};
        for (std::size_t other = 0; other < parts.size(); ++other) {
            const sim::BodyPart& part = parts[other];
            if (sim::shatters(part.kind) || !body.is_missing(other)) continue;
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
        entry.pane.mount = {body.frame, body.velocity, body.dents_if_any(), body.row->dent_revision};
        if (setting.stands_in)
            context.builder.add(CrackedPane{key.first, static_cast<std::uint32_t>(setting.body), key.second});
    }
    panes_.update(context.seconds, context.visibility, budgets, fragments);
    panes_.draw(context.builder);
}

}  // namespace crumple::client
