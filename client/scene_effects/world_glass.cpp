#include "client/scene_effects/world_glass.h"

#include <algorithm>

#include "protocol/effects/presets.h"

namespace crumple::client {
namespace {

constexpr int kWorldHolds = -1;
constexpr int kNothingHolds = -2;
/// How near to a side, in metres, its frame is.
constexpr float kFrameGap = 0.04F;

Float4 middle_of_side(const PaneShape& shape, std::size_t side) {
    const Cell& outline = shape.outline;
    return shape.place_of((outline[side].point + outline[(side + 1) % outline.size()].point).scaled(1, 2));
}

bool is_beside(const sim::Convex& convex, Float4 point) {
    const auto is_under = [&](const sim::HullFace& face) {
        return dot(float4_of(face.normal), point) - float_of(face.offset) < kFrameGap;
    };
    return box_of(convex.bounds()).inflated(kFrameGap).contains(point) &&
           std::ranges::all_of(convex.view().faces, is_under);
}

int holder_of_side(Float4 middle, GroupSolids& groups, const sim::Anchors& anchors) {
    Box whole;
    for (std::size_t group = 0; group < groups.size(); ++group) {
        const Box bounds = groups.bounds_of(group);
        whole.include(bounds);
        if (groups.type().groups[group].flags.glass || !bounds.inflated(kFrameGap).contains(middle)) continue;
        const auto holds = [&](const sim::SharedConvex& convex) { return is_beside(*convex, middle); };
        if (std::ranges::any_of(groups.convexes_of(group), holds)) return static_cast<int>(group);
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

void WorldGlass::clear() {
    glazing_.panes.clear();
    settings_.clear();
}

void WorldGlass::refresh(sim::EntityId entity, Stage& stage, bool is_new) {
    const auto first = [&] { return settings_.lower_bound({static_cast<std::uint32_t>(entity), 0}); };
    const auto is_own = [&](auto at) {
        return at != settings_.end() && at->first.first == static_cast<std::uint32_t>(entity);
    };
    for (auto at = first(); is_own(at); ++at) at->second.is_current = false;
    for (const sim::BodyId id :
         stage.def_of(entity) != nullptr ? stage.bodies_of(entity) : std::span<const sim::BodyId>{}) {
        const sim::BodyRecord& record = stage.structure().bodies().at(id);
        const StagedBody& body = *stage.find(id);
        if (record.pieces && body.groups != nullptr) {
            refresh_groups(body, *record.pieces, stage, is_new);
        } else if (record.dents && body.shape != nullptr) {
            refresh_windows(body, record.dents->missing, stage, is_new);
        }
    }
    for (auto at = first(); is_own(at);) {
        if (!at->second.is_current) glazing_.panes.erase(at->first);
        at = at->second.is_current ? std::next(at) : settings_.erase(at);
    }
}

Pane& WorldGlass::pane_for(const Glazing::Key& key, const FoundPane& found, const GlassType& type) {
    auto entry = glazing_.panes.find(key);
    if (entry == glazing_.panes.end()) {
        const Pane pane(key.first, found.shape, type, sim::hash_of(key.first, key.second));
        entry = glazing_.panes.emplace(key, Glazing::Entry{pane}).first;
    }
    return entry->second.pane;
}

void WorldGlass::refresh_groups(const StagedBody& body, const sim::PiecesRecord& record, Stage& stage, bool is_new) {
    const sim::EntityDef& def = *stage.def_of(body.entity);
    const auto* breakable = def.kind.get_if<sim::BreakableDef>();
    for (const sim::PaneRecord& pane : record.panes) {
        if (breakable == nullptr || pane.group >= body.groups->size()) continue;
        const Glazing::Key key{static_cast<std::uint32_t>(body.entity), pane.group};
        const auto [entry, is_first_look] = settings_.try_emplace(key);
        Setting& setting = entry->second;
        setting.is_current = true;
        if (is_first_look) setting.found = pane_of_group(body.groups->convexes_of(pane.group));
        if (!setting.found) continue;
        const FoundPane& found = *setting.found;
        for (std::size_t side = setting.holders.size(); side < found.shape.outline.size(); ++side) {
            setting.holders.push_back(
                holder_of_side(middle_of_side(found.shape, side), *body.groups, breakable->anchors));
        }
        // A lamp is too thick to be drawn as a pane. It only bursts, when it opens.
        const bool is_flat = found.shape.thickness < body.groups->bounds_of(pane.group).radius() / 4;
        if (!is_flat && !pane.open) {
            glazing_.panes.erase(key);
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
                                           : holder == kWorldHolds && body.is_static;
            if (holds) damage.held_sides |= std::uint64_t{1} << side;
        }
        setting.body = body.id;
        setting.stands_in = !pane.open;
        const GlassType type =
            stage.assets().kit(def.effects)->glass_for(body.groups->type().groups[pane.group].name, {});
        pane_for(key, found, type).set_damage(std::move(damage), is_new);
    }
}

void WorldGlass::refresh_windows(const StagedBody& body, sim::PartSet missing, Stage& stage, bool is_new) {
    const sim::EntityDef& def = *stage.def_of(body.entity);
    const sim::DentProfile* profile = stage.dent_profile_of(def);
    const std::size_t count = profile == nullptr ? 0 : std::min<std::size_t>(profile->parts.size(), 8 * sizeof missing);
    for (std::uint32_t index = 0; index < count; ++index) {
        const sim::BodyPart& window = profile->parts[index];
        if (window.kind != sim::PartKind::kWindow || (missing >> index & 1) == 0) continue;
        if (!is_near_origin(window.box.low) || !is_near_origin(window.box.high)) continue;
        const Glazing::Key key{static_cast<std::uint32_t>(body.entity), index};
        const auto [entry, is_first_look] = settings_.try_emplace(key);
        Setting& setting = entry->second;
        if (is_first_look) setting.found = pane_of_window(*body.shape, window.box);
        setting.is_current = true;
        if (!setting.found) continue;
        const PaneShape& shape = setting.found->shape;

        // A window in a door goes with it. Any other loses the sides that were against a part that has gone.
        setting.body = body.id;
        PaneDamage damage{.is_open = true, .held_sides = ~std::uint64_t{0}};
        for (std::size_t other = 0; other < count; ++other) {
            const sim::BodyPart& part = profile->parts[other];
            if (part.kind == sim::PartKind::kWindow || (missing >> other & 1) == 0) continue;
            if (box_of(part.box).contains(box_of(window.box).centre())) {
                const StagedBody* door = stage.holder_of({.entity = body.entity, .part = part.name});
                setting.body = door != nullptr ? door->id : body.id;
                damage.held_sides = setting.body == body.id ? 0 : ~std::uint64_t{0};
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
        pane_for(key, *setting.found, stage.assets().kit(def.effects)->glass_for(window.name, usual))
            .set_damage(std::move(damage), is_new);
    }
}

void WorldGlass::update(const Moment& moment, const EffectsSettings& budgets, Fragments& fragments) {
    for (auto& [key, entry] : glazing_.panes) {
        const Setting& setting = settings_.at(key);
        const StagedBody& body = *moment.stage.find(setting.body);
        entry.pane.mount = {body.frame, body.velocity, body.dents_if_any()};
        if (setting.stands_in)
            moment.builder.add(CrackedPane{key.first, static_cast<std::uint32_t>(body.id), key.second});
    }
    glazing_.update(moment.seconds, moment.sight, budgets, fragments);
    glazing_.draw(moment.builder, moment.sight);
}

}  // namespace crumple::client
