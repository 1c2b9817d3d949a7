#include "client/meshes/body_lists.h"

#include <algorithm>
#include <numbers>

#include "client/math/from_fixed.h"
#include "client/scene/archetype.h"
#include "client/scene/shown_scene.h"

namespace crumple::client {
namespace {

using protocol::LookPart;

Wheel wheel_of(const Body& body, std::size_t index) {
    return index < body.wheels.size() ? body.wheels[index] : Wheel{};
}

/// The gear that an automatic gearbox would hold at full throttle, with the clutch in.
EngineState estimate_engine(const sim::VehicleType& type, const Body& body) {
    float spin = 0;
    float shares = 0;
    for (std::size_t index = 0; index < type.wheel_count(); ++index) {
        const float share = float_of(type.axle_of(index).drive);
        spin += share * wheel_of(body, index).spin;
        shares += share;
    }
    const sim::Gearbox& gearbox = type.gearbox;
    if (shares <= 0 || gearbox.ratios.empty() || type.engine.torque.empty()) return {};
    const float shaft_rpm = spin / shares * float_of(gearbox.final_drive) * 30 / std::numbers::pi_v<float>;
    EngineState engine{-shaft_rpm * float_of(gearbox.reverse), -1};
    if (shaft_rpm >= 0) {
        engine.gear = 0;
        for (const sim::Tuning ratio : gearbox.ratios) {
            engine = {shaft_rpm * float_of(ratio), engine.gear + 1};
            if (engine.rpm <= float_of(gearbox.shift_rpm)) break;
        }
    }
    engine.rpm =
        std::clamp(engine.rpm, float_of(type.engine.torque.front().rpm), float_of(type.engine.torque.back().rpm));
    return engine;
}

WheelView view_of_wheel(const SceneBody& body, const sim::VehicleType& type, const Body& motion, std::uint32_t index) {
    const Wheel wheel = wheel_of(motion, index);
    const WheelPlace place = place_of_wheel(body, motion, index);
    const Frame chassis = frame_of(motion);
    WheelView view{.entity = motion.entity,
                   .index = index,
                   .position = chassis.to_world(place.centre),
                   .rotation = to_array(chassis.rotation * place.rotation),
                   .radius = float_of(type.axle_of(index).radius),
                   .width = float_of(type.axle_of(index).width),
                   .attached = body.has_wheel(index),
                   .steer = wheel.steer,
                   .roll = wheel.roll,
                   .drop = wheel.drop,
                   .spin = wheel.spin,
                   .burst = body.is_burst(index)};
    view.contact = wheel.contact && view.attached;
    if (!view.contact) return view;
    const glm::vec3 arm = chassis.rotation * (place.centre - kUp * view.radius - vec3_of(type.centre_of_mass));
    const glm::vec3 velocity = to_glm(motion.velocity) + cross(to_glm(motion.angular_velocity), arm);
    const glm::quat aim = chassis.rotation * glm::angleAxis(-wheel.steer, kUp);
    view.slip = dot(velocity, aim * kForward) - wheel.spin * view.radius;
    view.side_slip = dot(velocity, aim * kLeft);
    return view;
}

/// Its `wheels` point into the list given, which it fills.
VehicleView view_of_vehicle(const SceneBody& body, const sim::VehicleType& type, const Body& motion,
                            std::vector<WheelView>& wheels) {
    wheels.clear();
    for (std::uint32_t index = 0; index < type.wheel_count(); ++index) {
        wheels.push_back(view_of_wheel(body, type, motion, index));
    }
    float damage = 0;
    for (std::size_t zone = 0; zone < body.zone_depths.size(); ++zone) {
        const std::vector<sim::Length>& levels = type.dents.zones[zone].levels;
        if (levels.empty() || levels.back() <= sim::Length{}) continue;
        damage += std::min(float_of(body.zone_depths[zone]) / float_of(levels.back()), 1.0F) /
                  static_cast<float>(body.zone_depths.size());
    }
    const bool is_stopped = body.record->dents && body.record->dents->engine_stopped;
    const EngineState engine = motion.engine ? *motion.engine : estimate_engine(type, motion);
    return {.entity = motion.entity,
            .body = motion.id,
            .speed = dot(to_glm(motion.velocity), to_rotation(motion.rotation) * kForward),
            .engine_rpm = is_stopped ? 0 : engine.rpm,
            .gear = engine.gear,
            .engine_is_exact = motion.engine.has_value(),
            .damage = damage,
            .wheels = wheels,
            .engine_stopped = is_stopped};
}

void add_lattice(const SceneBody& body, std::vector<DentLattice>& lattices) {
    if (!body.archetype->dents || body.role.kind == LookPart::Kind::kWheel) return;
    lattices.push_back(body.lattice());
}

void add_zones(const SceneBody& body, std::vector<ZoneState>& zones) {
    if (!body.archetype->dents || !body.is_main()) return;
    for (std::size_t index = 0; index < body.zone_depths.size(); ++index) {
        const sim::DamageZone& zone = body.archetype->dents->zones[index];
        const sim::Length depth = body.zone_depths[index];
        const auto level = std::upper_bound(zone.levels.begin(), zone.levels.end(), depth) - zone.levels.begin();
        zones.push_back({static_cast<std::uint32_t>(body.record->entity), static_cast<std::uint32_t>(body.id()),
                         zone.name, floats(zone.box.low), floats(zone.box.high), float_of(depth),
                         static_cast<std::uint32_t>(level), static_cast<std::uint32_t>(zone.levels.size())});
    }
}

PaneState pane_of(const SceneBody& body, const LookPart& part, const sim::Aabb& box, PaneState::State state) {
    return {.entity = static_cast<std::uint32_t>(body.record->entity),
            .body = static_cast<std::uint32_t>(body.id()),
            .kind = part.kind == LookPart::Kind::kPart ? Drawable::Kind::kPart : Drawable::Kind::kGroup,
            .index = part.index,
            .name = body.archetype->name_of(part),
            .state = state,
            .low = floats(box.low),
            .high = floats(box.high)};
}

void add_glass_parts(const SceneBody& body, sim::PartKind kind, std::vector<PaneState>& panes) {
    const std::span parts = body.archetype->parts();
    for (std::uint32_t index = 0; body.is_main() && index < parts.size(); ++index) {
        if (parts[index].kind != kind) continue;
        panes.push_back(pane_of(body, {LookPart::Kind::kPart, index}, parts[index].box, body.state_of_glass(index)));
    }
}

/// The panes' hits point into the list given, which it fills.
void add_glass_groups(const SceneBody& body, const sim::Blueprint& blueprint, std::vector<PaneState>& panes,
                      std::vector<std::array<float, 3>>& hits) {
    const auto add = [&](const LookPart& part, PaneState::State state) {
        panes.push_back(pane_of(body, part, blueprint.node(static_cast<sim::GroupIndex>(part.index)).bounds, state));
    };
    const std::span records = body.record->pieces ? body.record->pieces->panes : std::span<const sim::PaneRecord>{};
    for (const LookPart& part : body.parts(false)) {
        if (!blueprint.type().groups[part.index].flags.glass ||
            std::ranges::count(records, part.index, &sim::PaneRecord::group) != 0) {
            continue;
        }
        add(part, part.kind == LookPart::Kind::kGroup ? PaneState::State::kIntact : PaneState::State::kCracked);
    }
    hits.clear();
    for (const sim::PaneRecord& record : records) {
        for (const sim::PaneHit& hit : record.hits) hits.push_back(floats(hit.point));
    }
    std::size_t first_hit = 0;
    for (const sim::PaneRecord& record : records) {
        if (record.group < blueprint.size()) {
            add({LookPart::Kind::kGroup, record.group},
                record.open ? PaneState::State::kOpen : PaneState::State::kCracked);
            panes.back().hits = std::span(hits).subspan(first_hit, record.hits.size());
        }
        first_hit += record.hits.size();
    }
}

void add_bonds(const SceneBody& body, const sim::Blueprint& blueprint, const Body& motion,
               std::vector<BondLine>& bonds) {
    const Frame frame = frame_of(motion);
    const auto middle = [&](sim::GroupIndex group) {
        return frame.to_world(vec3_of(blueprint.node(group).moments.centre));
    };
    for (const sim::GroupIndex group : body.groups) {
        for (const sim::EdgeIndex index : blueprint.node(group).edges) {
            const sim::Edge& edge = blueprint.edges()[index];
            if (edge.kind != sim::Edge::Kind::kBond || edge.a != group || !body.carries(edge.b)) continue;
            bonds.push_back(
                {motion.entity, motion.id, {edge.a, edge.b}, {middle(edge.a), middle(edge.b)}, float_of(edge.area)});
        }
    }
}

template <class Value>
void forget_gone_bodies(std::map<sim::BodyId, Value>& by_body, const SceneChanges& changes, const ShownScene& scene) {
    if (changes.is_whole) std::erase_if(by_body, [&](const auto& entry) { return scene.find(entry.first) == nullptr; });
    for (const sim::BodyId id : changes.bodies) {
        if (scene.find(id) == nullptr) by_body.erase(id);
    }
}

}  // namespace

WheelPlace place_of_wheel(const SceneBody& body, const Body& motion, std::uint32_t wheel) {
    const Wheel state = wheel_of(motion, wheel);
    const glm::vec3 hub = body.archetype->vehicle ? vec3_of(body.archetype->vehicle->hub_of(wheel)) : glm::vec3{};
    // It stays in its arch as that is pushed about, and on the ground.
    glm::vec3 shift = body.dents.offset_at(hub);
    shift.y = -state.drop;
    return {hub, hub + shift, glm::angleAxis(-state.steer, kUp) * glm::angleAxis(state.roll, kLeft)};
}

BodyLists::BodyLists(ShownScene& scene) : scene_(scene) {}

BodyLists::~BodyLists() = default;

template <class Item, class Add>
std::span<const Item> BodyLists::update(List<Item>& list, Follows follows, const Add& add) {
    std::vector<Item>& items = list.items;
    const auto replace = [&](sim::BodyId id, const SceneBody* body) {
        list.own.clear();
        if (body != nullptr && body->archetype != nullptr) add(*body, list.own);
        const auto is_before = [id](const Item& item) { return sim::BodyId{item.body} < id; };
        const auto first = std::partition_point(items.begin(), items.end(), is_before);
        auto last = first;
        while (last != items.end() && sim::BodyId{last->body} == id) ++last;
        if (last - first == std::ssize(list.own)) {
            std::copy(list.own.begin(), list.own.end(), first);
        } else {
            items.insert(items.erase(first, last), list.own.begin(), list.own.end());
        }
    };
    scene_.read_changes(list.changes);
    if (list.changes.is_whole) items.clear();
    for (const sim::BodyId id : list.changes.bodies) {
        // One that is still there has moved as well.
        if (const SceneBody* body = scene_.find(id); body == nullptr || follows == Follows::kRecords) replace(id, body);
    }
    if (follows == Follows::kMotion) {
        for (const SceneBody* body : list.changes.moved) replace(body->id(), body);
    }
    return items;
}

std::span<const VehicleView> BodyLists::vehicles() {
    update(vehicles_, Follows::kMotion, [this](const SceneBody& body, std::vector<VehicleView>& own) {
        if (!body.archetype->vehicle || !body.is_main()) return;
        own.push_back(view_of_vehicle(body, *body.archetype->vehicle, scene_.motion_of(body), wheels_[body.id()]));
    });
    forget_gone_bodies(wheels_, vehicles_.changes, scene_);
    return vehicles_.items;
}

std::span<const DentLattice> BodyLists::lattices() { return update(lattices_, Follows::kRecords, add_lattice); }

std::span<const ZoneState> BodyLists::zones() { return update(zones_, Follows::kRecords, add_zones); }

std::span<const PaneState> BodyLists::panes() {
    update(panes_, Follows::kRecords, [this](const SceneBody& body, std::vector<PaneState>& own) {
        add_glass_parts(body, sim::PartKind::kWindow, own);
        if (body.archetype->blueprint) add_glass_groups(body, *body.archetype->blueprint, own, pane_hits_[body.id()]);
    });
    forget_gone_bodies(pane_hits_, panes_.changes, scene_);
    return panes_.items;
}

std::span<const PaneState> BodyLists::lamps() {
    return update(lamps_, Follows::kRecords, [](const SceneBody& body, std::vector<PaneState>& own) {
        add_glass_parts(body, sim::PartKind::kLamp, own);
    });
}

std::span<const BondLine> BodyLists::bonds() {
    return update(bonds_, Follows::kMotion, [this](const SceneBody& body, std::vector<BondLine>& own) {
        if (body.archetype->blueprint) add_bonds(body, *body.archetype->blueprint, scene_.motion_of(body), own);
    });
}

}  // namespace crumple::client
