#include "protocol/replication/hit_finder.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "protocol/replication/real_numbers.h"
#include "sim/breakables/breakable_type.h"
#include "sim/core/world_core.h"
#include "sim/vehicles/vehicle_type.h"
#include "sim/world/world.h"

namespace crumple::protocol {
namespace {

constexpr double kQuietestContactSpeed = 2;
/// Metal goes on yielding for about this long after the contact that began it.
constexpr sim::Tick kTicksOfABlow = 15;

std::uint64_t key_of_pair(sim::EntityId a, sim::EntityId b) {
    return static_cast<std::uint64_t>(std::min(a, b)) << 32U | static_cast<std::uint64_t>(std::max(a, b));
}

std::uint8_t cause_named(std::string_view name) {
    const auto index = static_cast<std::size_t>(std::ranges::find(Hit::kCauses, name) - Hit::kCauses.begin());
    return static_cast<std::uint8_t>(index < Hit::kCauses.size() ? index : 0);
}

float magnitude_of(auto value) { return static_cast<float>(std::abs(real(value))); }

std::array<float, 3> scaled_floats(const std::array<double, 3>& v, double scale) {
    return {static_cast<float>(v[0] * scale), static_cast<float>(v[1] * scale), static_cast<float>(v[2] * scale)};
}

/// As the hit's first entity felt it.
void take_contact(Hit& hit, const sim::ContactEvent& contact) {
    const bool is_first = contact.a == hit.entities[0];
    hit.surfaces = {is_first ? contact.surface_a : contact.surface_b, is_first ? contact.surface_b : contact.surface_a};
    hit.speed = magnitude_of(contact.speed);
    hit.impulse = magnitude_of(contact.impulse);
    hit.normal = scaled_floats(real(contact.normal), is_first ? 1 : -1);
}

}  // namespace

class HitFinder::Step {
public:
    Step(const HitSource& source, std::unordered_map<std::uint64_t, Blow>& blows, std::vector<Hit>& hits)
        : source_(source), blows_(blows), hits_(hits) {}

    void run() {
        // A contact's event comes after those of what it broke.
        for (const sim::Event& event : source_.events) {
            if (const auto* contact = std::get_if<sim::ContactEvent>(&event.what)) remember(*contact);
        }
        for (const sim::Event& event : source_.events) {
            std::visit([this](const auto& what) { this->on(what); }, event.what);
        }
        for (const sim::BodyRecord& record : source_.changes.bodies) find_cracks(record);
        for (const auto& [entity, cause] : uprooted_) add_collapse(entity, cause);
    }

private:
    using Kind = Hit::Kind;
    using Point = std::array<double, 3>;

    void remember(const sim::ContactEvent& contact) {
        const auto [entry, is_new] = blows_.try_emplace(key_of_pair(contact.a, contact.b));
        Blow& blow = entry->second;
        if (is_new || !is_recent(blow) || contact.impulse >= blow.contact.impulse) blow = {source_.tick, contact};
    }

    bool is_recent(const Blow& blow) const { return std::abs(source_.tick - blow.tick) <= kTicksOfABlow; }

    Hit& add(Kind kind, sim::EntityId entity, const Point& point, sim::EntityId other = sim::EntityId::kNone) {
        return hits_.emplace_back(Hit{.kind = kind, .tick = source_.tick, .point = point, .entities = {entity, other}});
    }

    const sim::EntityDef* def_of(sim::EntityId entity) const {
        const auto found = source_.structure.entities().find(entity);
        return found == source_.structure.entities().end() ? nullptr : &found->second.def;
    }

    const sim::BodyRecord* record_of(sim::BodyId body) const {
        const auto found = source_.structure.bodies().find(body);
        return found == source_.structure.bodies().end() ? nullptr : &found->second;
    }

    template <class Content>
    const Content* asset(sim::AssetId id) const {
        const auto index = static_cast<std::size_t>(id);
        return index < source_.assets.size() ? source_.assets[index].content.get_if<Content>() : nullptr;
    }

    /// Of the body if that is still there, or else of its entity.
    std::optional<Point> place_of(sim::EntityId entity, sim::BodyId body = sim::BodyId::kNone) const {
        if (record_of(body) == nullptr) body = source_.body_of(entity);
        if (record_of(body) != nullptr) return real(source_.pose_of(body).position);
        const sim::EntityDef* def = def_of(entity);
        return def != nullptr ? std::optional(real(def->placement.pose.position)) : std::nullopt;
    }

    /// For an event with no point of its own. Null if its entity has gone, and so is nowhere.
    Hit* add_at_body(Kind kind, sim::EntityId entity, const std::string& name, sim::BodyId body = sim::BodyId::kNone) {
        const std::optional<Point> place = place_of(entity, body);
        if (!place) return nullptr;
        add(kind, entity, *place).name = name;
        return &hits_.back();
    }

    const sim::BreakableType* type_of_breakable(sim::EntityId entity) const {
        const sim::EntityDef* def = def_of(entity);
        const auto* breakable = def != nullptr ? def->kind.get_if<sim::BreakableDef>() : nullptr;
        if (breakable == nullptr) return nullptr;
        if (breakable->awaits.empty()) return asset<sim::BreakableType>(breakable->type);
        const sim::BodyRecord* body = record_of(source_.body_of(entity));
        const bool has_type = body != nullptr && body->pieces && body->pieces->type;
        return has_type ? asset<sim::BreakableType>(*body->pieces->type) : nullptr;
    }

    bool is_glass(sim::EntityId entity, sim::GroupIndex group) const {
        const sim::BreakableType* type = type_of_breakable(entity);
        return type != nullptr && group < type->groups.size() && type->groups[group].flags.glass;
    }

    /// Gives the hit a group and its surface. Null if those are not known.
    const sim::Substance* set_group(Hit& hit, sim::GroupIndex group) const {
        hit.group = group;
        const sim::BreakableType* type = type_of_breakable(hit.entities[0]);
        if (type == nullptr || group >= type->groups.size()) return nullptr;
        const std::size_t index = type->groups[group].substance;
        if (index >= type->substances.size()) return nullptr;
        hit.surfaces[0] = type->substances[index].material.surface;
        return &type->substances[index];
    }

    /// Fills in how its cause struck: by a blast, a shot or a contact.
    void set_cause(Hit& hit, const sim::Cause& cause) const {
        hit.cause = cause_named(cause.kind);
        hit.entities[1] = cause.by;
        if (cause.kind == "explosion") return take_blast(hit);
        if (cause.kind == "weapon" && ray_ != nullptr && ray_->hit == hit.entities[0]) {
            hit.normal = scaled_floats(real(ray_->normal), 1);
            return;
        }
        const auto blow = blows_.find(key_of_pair(hit.entities[0], cause.by));
        if (cause.kind != "load" && blow != blows_.end() && is_recent(blow->second)) {
            take_contact(hit, blow->second.contact);
        }
    }

    /// The impulse is for a square metre.
    void take_blast(Hit& hit) const {
        if (blast_ == nullptr) return;
        const Point centre = real(blast_->position);
        const Point toward{centre[0] - hit.point[0], centre[1] - hit.point[1], centre[2] - hit.point[2]};
        const double distance = std::hypot(toward[0], toward[1], toward[2]);
        const double outer = real(blast_->outer_radius);
        const double share = (outer - distance) / std::max(outer - real(blast_->inner_radius), 1e-3);
        hit.impulse = static_cast<float>(real(blast_->impulse) * std::clamp(share, 0.0, 1.0));
        if (distance > 0) hit.normal = scaled_floats(toward, 1 / distance);
    }

    void on(const auto& /*silent*/) {}
    template <class... All>
    void on(const std::variant<All...>& family) {
        std::visit([this](const auto& what) { this->on(what); }, family);
    }

    void on(const sim::ContactEvent& event) {
        if (real(event.speed) < kQuietestContactSpeed) return;
        take_contact(add(Kind::kContact, event.a, real(event.point), event.b), event);
    }

    void on(const sim::RaycastEvent& event) { ray_ = &event; }

    // Its RaycastEvent comes just before it.
    void on(const sim::ShotEvent& event) {
        Hit& hit = add(Kind::kShot, event.hit, real(event.point), event.by);
        hit.from = real(event.from);
        hit.cause = cause_named("weapon");
        hit.name = event.limb;
        hit.amount = magnitude_of(event.damage);
        if (ray_ == nullptr || event.hit == sim::EntityId::kNone) return;
        hit.surfaces[0] = ray_->surface;
        hit.normal = scaled_floats(real(ray_->normal), 1);
    }

    void on(const sim::ExplosionEvent& event) {
        blast_ = &event;
        Hit& hit = add(Kind::kExplosion, sim::EntityId::kNone, real(event.position), event.by);
        hit.cause = cause_named("explosion");
        hit.impulse = magnitude_of(event.impulse);
        hit.amount = magnitude_of(event.outer_radius);
    }

    void on(const sim::BreakEvent& event) {
        if (event.body == sim::BodyId::kNone && is_glass(event.entity, event.group)) {
            return add_shatter(event.entity, event.group, real(event.point), event.cause);
        }
        Hit& hit = add(Kind::kBreak, event.entity, real(event.point));
        set_cause(hit, event.cause);
        const sim::Substance* substance = set_group(hit, event.group);
        if (const sim::BodyRecord* body = record_of(event.body)) hit.amount = magnitude_of(body->mass);
        if (event.cause.kind == "explosion" && substance != nullptr && magnitude_of(substance->density) > 0) {
            // It faces the blast with about one side of a cube of its volume.
            hit.impulse *= std::pow(hit.amount / magnitude_of(substance->density), 2.0F / 3);
        }
    }

    void on(const sim::RootBreakEvent& event) { uprooted_.emplace_back(event.entity, event.cause); }

    void on(const sim::DeathEvent& event) {
        if (!is_glass(event.entity, event.group)) return;
        std::optional<Point> place;
        for (const sim::BodyRecord& record : source_.changes.bodies) {
            if (record.entity != event.entity || !record.pieces) continue;
            const auto pane = std::ranges::find(record.pieces->panes, event.group, &sim::PaneRecord::group);
            if (pane != record.pieces->panes.end()) place = last_hit_on(*pane, record);
        }
        if (!place) place = place_of(event.entity);
        if (place) add_shatter(event.entity, event.group, *place, event.cause);
    }

    void on(const sim::StrainEvent& event) {
        Hit& hit = add(Kind::kStrain, event.entity, real(event.point));
        hit.cause = cause_named("load");
        hit.amount = magnitude_of(event.load);
        set_group(hit, event.group);
    }

    void on(const sim::EffectEvent& event) {
        Hit& hit = add(Kind::kEffect, event.entity, real(event.point));
        hit.name = event.name;
        set_group(hit, event.group);
    }

    void on(const sim::UnlatchEvent& event) {
        if (Hit* hit = add_at_body(Kind::kOpen, event.entity, "", event.body)) {
            set_cause(*hit, event.cause);
            set_group(*hit, event.group);
        }
    }

    void on(const sim::LatchEvent& event) {
        if (Hit* hit = add_at_body(Kind::kLatch, event.entity, "")) set_group(*hit, event.group);
    }

    void on(const sim::DentEvent& event) {
        Hit& hit = add(Kind::kDent, event.entity, real(event.point));
        hit.amount = magnitude_of(event.depth);
        hit.surfaces[0] = surface_of(event.entity);
        set_cause(hit, {kind_of_dent(event), event.by});
    }

    const char* kind_of_dent(const sim::DentEvent& event) const {
        if (ray_ != nullptr && ray_->hit == event.entity) return "weapon";
        if (blast_ != nullptr && blast_->by == event.by) return "explosion";
        const sim::EntityDef* by = def_of(event.by);
        if (by == nullptr) return event.by == sim::EntityId::kNone ? "command" : "object";
        if (by->kind.holds<sim::CharacterDef>()) return "character";
        return by->kind.holds<sim::VehicleDef>() ? "vehicle" : "object";
    }

    std::optional<sim::SurfaceId> surface_of(sim::EntityId entity) const {
        const sim::EntityDef* def = def_of(entity);
        if (def == nullptr) return std::nullopt;
        if (const auto* body = def->kind.get_if<sim::BodyDef>()) return body->traits.material.surface;
        const auto* vehicle = def->kind.get_if<sim::VehicleDef>();
        const auto* type = vehicle != nullptr ? asset<sim::VehicleType>(vehicle->type) : nullptr;
        return type != nullptr ? std::optional(type->material.surface) : std::nullopt;
    }

    void on(const sim::PartOpenedEvent& event) { add_at_body(Kind::kOpen, event.entity, event.part, event.body); }
    void on(const sim::PartLostEvent& event) { add_at_body(Kind::kDetach, event.entity, event.part, event.body); }
    void on(const sim::PartLatchedEvent& event) { add_at_body(Kind::kLatch, event.entity, event.part); }
    void on(const sim::WheelJammedEvent& event) { add_at_body(Kind::kJam, event.entity, event.part); }
    void on(const sim::EngineStoppedEvent& event) { add_at_body(Kind::kEngineStop, event.entity, ""); }
    void on(const sim::WindowEvent& event) { add(Kind::kShatter, event.entity, real(event.point)).name = event.part; }
    void on(const sim::TyreBurstEvent& event) { add(Kind::kBurst, event.entity, real(event.point)).name = event.part; }

    void on(const sim::WindowCrackedEvent& event) {
        add(Kind::kCrack, event.entity, real(event.point)).name = event.part;
    }

    void on(const sim::JointBreakEvent& event) {
        add(Kind::kSnap, event.entity, real(event.point)).cause = cause_named(event.cause);
    }

    void on(const sim::LandingEvent& event) {
        Hit& hit = add(Kind::kLanding, event.entity, real(event.point), event.ground);
        hit.speed = magnitude_of(event.speed);
        hit.surfaces[1] = surface_of(event.ground);
    }

    void on(const sim::RagdollEvent& event) {
        if (Hit* hit = event.down ? add_at_body(Kind::kKnockDown, event.entity, "") : nullptr) {
            set_cause(*hit, {event.cause, event.by});
            hit->speed = magnitude_of(event.speed);
        }
    }

    void on(const sim::BoardingEvent& event) {
        if (Hit* hit = add_at_body(event.entered ? Kind::kEnter : Kind::kLeave, event.entity, "")) {
            hit->entities[1] = event.vehicle;
        }
    }

    void on(const sim::CarryEvent& event) {
        if (Hit* hit = add_at_body(event.held ? Kind::kPickUp : Kind::kLetGo, event.entity, "")) {
            hit->entities[1] = event.load;
            hit->speed = magnitude_of(event.speed);
        }
    }

    void add_shatter(sim::EntityId entity, sim::GroupIndex group, const Point& place, const sim::Cause& cause) {
        // A pane may both die and break off.
        if (!shattered_.emplace(entity, group).second) return;
        Hit& hit = add(Kind::kShatter, entity, place);
        set_cause(hit, cause);
        set_group(hit, group);
    }

    std::optional<Point> last_hit_on(const sim::PaneRecord& pane, const sim::BodyRecord& record) const {
        if (pane.hits.empty() || record_of(record.id) == nullptr) return std::nullopt;
        // A log may hold anything.
        const auto is_near = [](const sim::Offset& point) { return real_length(point) <= 1000; };
        if (!is_near(pane.hits.back().point) || !is_near(record.pivot)) return std::nullopt;
        const sim::Pose pose = source_.pose_of(record.id);
        const Point arm = real(sim::Pose{{}, pose.rotation}.to_world(pane.hits.back().point - record.pivot));
        return Point{real(pose.position.x) + arm[0], real(pose.position.y) + arm[1], real(pose.position.z) + arm[2]};
    }

    // A pane can crack with no event.
    void find_cracks(const sim::BodyRecord& record) {
        if (!record.pieces) return;
        for (const sim::PaneRecord& pane : record.pieces->panes) {
            if (pane.open || pane.hits.empty() || pane.hits.back().tick != source_.tick) continue;
            const std::optional<Point> place = last_hit_on(pane, record);
            if (!place) continue;
            Hit& hit = add(Kind::kCrack, record.entity, *place);
            for (const sim::Event& event : source_.events) {
                const auto* damage = std::get_if<sim::DamageEvent>(std::get_if<sim::BreakableEvent>(&event.what));
                if (damage != nullptr && damage->entity == record.entity && damage->group == pane.group) {
                    set_cause(hit, damage->cause);
                }
            }
            set_group(hit, pane.group);
        }
    }

    /// It is where the heaviest of this step's pieces is, and weighs as much as they all do.
    void add_collapse(sim::EntityId entity, const sim::Cause& cause) {
        std::optional<Hit> heaviest;
        float mass = 0;
        for (const Hit& hit : std::span(hits_).subspan(first_)) {
            if (hit.kind != Kind::kBreak || hit.entities[0] != entity) continue;
            mass += hit.amount;
            if (!heaviest || hit.amount > heaviest->amount) heaviest = hit;
        }
        // A lone pane only shatters.
        if (!heaviest) return;
        Hit& hit = hits_.emplace_back(*heaviest);
        hit.kind = Kind::kCollapse;
        hit.amount = mass;
        hit.cause = cause_named(cause.kind);
        hit.entities[1] = cause.by;
    }

    const HitSource& source_;
    std::unordered_map<std::uint64_t, Blow>& blows_;
    std::vector<Hit>& hits_;
    std::size_t first_ = hits_.size();
    /// The latest of each so far.
    const sim::ExplosionEvent* blast_ = nullptr;
    const sim::RaycastEvent* ray_ = nullptr;
    std::vector<std::pair<sim::EntityId, sim::Cause>> uprooted_;
    std::set<std::pair<sim::EntityId, sim::GroupIndex>> shattered_;
};

void HitFinder::find(const HitSource& step, std::vector<Hit>& hits) {
    if (step.tick % kTicksOfABlow == 0) {
        std::erase_if(blows_,
                      [&](const auto& entry) { return std::abs(step.tick - entry.second.tick) > kTicksOfABlow; });
    }
    Step(step, blows_, hits).run();
}

void HitFinder::find(const sim::World& world, std::vector<Hit>& hits) {
    const auto body_of = [&core = world.core()](sim::EntityId entity) {
        if (const sim::BodyId main = core.main_body(entity); main != sim::BodyId::kNone) return main;
        const std::vector<sim::BodyId> all = core.bodies_of(entity);
        return all.empty() ? sim::BodyId::kNone : all.front();
    };
    find({world.tick(), world.events(), world.structure_changes(), world.structure(), world.assets(), body_of,
          [&world](sim::BodyId body) { return world.motion(body).pose; }},
         hits);
}

}  // namespace crumple::protocol
