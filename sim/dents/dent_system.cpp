#include "sim/dents/dent_system.h"

#include <algorithm>
#include <utility>

#include "sim/core/blast.h"
#include "sim/core/blast_cover.h"
#include "sim/dents/buckling.h"
#include "sim/dents/dent_record.h"
#include "sim/dents/glass.h"
#include "sim/dents/part_names.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

constexpr Length kLeastReported = 0.005_m;
constexpr int kRecordsPerSecond = 3;
/// Parts and builds wait for a crash to end, but for no longer than a second over this.
constexpr int kCrashesPerSecond = 4;
/// A step has one turn, and one more for each so many bodies that wait. A turn is one fine build, or some rough ones.
constexpr std::size_t kRoughBuildsPerTurn = 3;
constexpr std::size_t kBodiesPerBuild = 24;

bool is_dentable(const EntityDef& def) {
    const auto* plain = def.kind.get_if<BodyDef>();
    return plain != nullptr ? plain->dents.has_value() : def.kind.holds<VehicleDef>();
}

// Where the undented shape is nearest to a point of the world, which may be any distance away.
ShapeHit nearest_rest_point(const Dentable& dents, const Body& body, const WorldPoint& point) {
    const Polar<Length> away = polar(offset_between(body.origin, point));
    const Offset local = unrotate(body.basis, along(away.direction, std::min(away.length, 1'000_m)));
    return nearest_surface(*dents.type()->shape, dents.state.lattice.rest_of(local));
}

// A person is rigid only to the solver. Flesh gives way before metal does, unless it is struck too fast to.
bool is_cushioned(const Dynamics& dynamics, const ContactInfo& contact) {
    const auto is_flesh = [&](BodyId id) {
        const Source source = dynamics.body(id).traits.source;
        return source == Source::kCharacter || source == Source::kRagdoll;
    };
    return contact.closing_speed < 8_mps && (is_flesh(contact.a) || is_flesh(contact.b));
}

}  // namespace

void DentSystem::check_entity(const EntityDef& def) const {
    const auto* plain = def.kind.get_if<BodyDef>();
    if (plain == nullptr || !plain->dents) return;
    const auto* shape = world_.find_asset<ShapeDef>(plain->shape);
    require(shape != nullptr, "a dentable body needs a shape");
    require(!std::holds_alternative<HeightFieldDef>(*shape), "a height field cannot dent");
    validate(*plain->dents, Shape(*shape).bounds());
}

std::shared_ptr<const DentType> DentSystem::type_for(const EntityDef& def, const SharedShape& shape) {
    const auto make = [&](DentProfile profile, Mass mass) {
        profile.switches = profile.switches.within(world_.settings().dents);
        return std::make_shared<const DentType>(std::move(profile), shape, mass);
    };
    if (const auto* plain = def.kind.get_if<BodyDef>()) {
        return make(*plain->dents, plain->traits.motion == Motion::kDynamic ? plain->mass : Mass{});
    }
    VehicleDents& vehicle = vehicle_types_.at(def.kind.get<VehicleDef>().type);
    if (!vehicle.type) vehicle.type = make(vehicle.profile, vehicle.mass);
    return vehicle.type;
}

void DentSystem::add_vehicle_type(AssetId type, const DentProfile& profile, Mass mass) {
    CRUMPLE_ASSERT(mass > Mass{});
    vehicle_types_[type] = {profile, mass};
}

void DentSystem::entity_added(EntityId entity, const EntityDef& def) {
    if (!is_dentable(def)) return;
    const BodyId body = world_.main_body(entity);
    CRUMPLE_ASSERT(body != BodyId::kNone && !entries_.contains(body));
    entries_.open(body, Entry{Dentable(type_for(def, world_.dynamics().body(body).shape), body)});
    if (find_dentable(body) != nullptr) world_.dynamics().set_watched(body, true);
}

void DentSystem::forget_body(BodyId body) {
    parts_.forget(body);
    hinges_.forget(body);
    if (const Entry* entry = find(body)) hash_ -= entry->hash;
    entries_.erase(body);
    busy_.erase(body);
}

DentSystem::Entry* DentSystem::find(BodyId body) { return entries_.find(body); }

DentSystem::Entry* DentSystem::find_dentable(BodyId body) {
    Entry* entry = find(body);
    return entry != nullptr && entry->dents.profile().switches.dents ? entry : nullptr;
}

void DentSystem::begin_step() {
    for (const BodyId body : busy_) {
        if (Dentable& dents = entries_.at(body).dents; dents.state.building) land_build(dents);
    }
}

void DentSystem::apply(const Command& command) {
    if (const auto* impact = std::get_if<Impact>(&command.action)) apply(*impact);
    if (const auto* blast = std::get_if<Explode>(&command.action)) apply(*blast);
    if (const auto* repair = std::get_if<Repair>(&command.action)) apply(*repair);
}

void DentSystem::hit(Entry& entry, const Press& push, EntityId by) {
    // Cells that an earlier dent has sheared to their limit can move only with their neighbours. So a hit that gets
    // nowhere takes in more of the metal around it.
    constexpr int kMostWidenings = 3;
    const LatticeGrid grid = entry.dents.pressed().grid;
    const auto level = [&] { return dot(entry.dents.pressed().offset_at(push.area.centre()), push.direction); };
    const Length goal = level() + push.depth;
    Press wider = push;
    for (int round = 0; round <= kMostWidenings && wider.depth * 4 > push.depth * 3; ++round) {
        entry.tally.press(entry.dents, wider, by);
        wider.area = {highest(wider.area.low - grid.cell_size, grid.bounds().low),
                      lowest(wider.area.high + grid.cell_size, grid.bounds().high)};
        wider.depth = std::min(goal - level(), push.depth);
    }
    busy_.insert(entry.dents.state.body);
    entry.dents.fold();
    if (entry.dents.profile().rebuild_at_once && prepare_build(entry.dents)) start_build(entry.dents);
}

Dentable& DentSystem::edit(BodyId body) {
    Dentable& dents = entries_.at(body).dents;
    busy_.insert(body);
    dents.state.record_is_due = true;
    dents.state.next_record = std::min(dents.state.next_record, world_.tick());
    return dents;
}

std::span<const BodyPart> DentSystem::parts_of(EntityId entity, bool has_wheels) {
    require(world_.find_entity(entity) != nullptr, "the target does not exist");
    const Entry* entry = find_dentable(world_.main_body(entity));
    require(entry != nullptr || has_wheels, "the target does not dent, and so has no parts");
    if (entry == nullptr) return {};
    return entry->dents.profile().parts;
}

void DentSystem::open(const OpenPart& command, std::span<const std::string> wheels) {
    const std::span<const BodyPart> parts = parts_of(command.target, !wheels.empty());
    const BodyId body = world_.main_body(command.target);
    const Dentable& dents = entries_.at(body).dents;
    std::vector<std::string> hinged;
    for (const BodyPart& part : parts) {
        if (part.kind == PartKind::kHinged && dents.profile().switches.hinges) hinged.push_back(part.name);
    }
    const std::string name = quoted_part(command.part);
    const auto found = std::ranges::find(parts, command.part, &BodyPart::name);
    if (found == parts.end() && std::ranges::count(wheels, command.part) == 0)
        refuse_part("the target has no part of the name " + name, hinged);
    if (std::ranges::count(hinged, command.part) == 0) refuse_part(name + " has no hinge", hinged);
    const PartSet bit = PartSet{1} << (found - parts.begin());
    require((dents.state.torn & bit) == 0, name + " has come off");
    parts_.wear(edit(body), {.unlatched = bit});
}

void DentSystem::remove(const RemovePart& command, std::span<const std::string> wheels) {
    const std::span<const BodyPart> parts = parts_of(command.target, !wheels.empty());
    const auto found = std::ranges::find(parts, command.part, &BodyPart::name);
    if (found == parts.end()) {
        std::vector<std::string> choices;
        for (const BodyPart& part : parts) choices.push_back(part.name);
        choices.insert(choices.end(), wheels.begin(), wheels.end());
        refuse_part("the target has no part of the name " + quoted_part(command.part), choices);
    }
    parts_.wear(edit(world_.main_body(command.target)), {.torn = PartSet{1} << (found - parts.begin())});
}

bool DentSystem::take_shot(const Shot& shot, const BodyHit& hit, const Direction& /*direction*/) {
    Entry* entry = find_dentable(hit.body);
    if (entry == nullptr) return false;
    const Offset point = world_.dynamics().body(hit.body).pose().to_local(hit.point);
    const Tuning damage = std::max(shot.damage, to<Tuning>(shot.impulse / Impulse::of(1)));
    if (parts_.shoot_glass(entry->dents, point, damage)) busy_.insert(hit.body);
    // It still pushes and dents as any shot does.
    return false;
}

bool DentSystem::has_opening(BodyId body) const {
    const Entry* found = entries_.find(body);
    return found != nullptr && openings_of(found->dents) != 0;
}

std::vector<BodyId> DentSystem::bodies_with_openings() const {
    std::vector<BodyId> bodies;
    for (const auto& [body, entry] : entries_) {
        if (openings_of(entry.dents) != 0) bodies.push_back(body);
    }
    return bodies;
}

std::optional<ShapeHit> DentSystem::cast_ray(const Body& body, const Segment& ray) const {
    const Entry* found = entries_.find(body.id);
    return found == nullptr ? sim::cast_ray(*body.shape, ray) : cast_ray_through_openings(found->dents, ray);
}

void DentSystem::apply(const Impact& impact) {
    Entry* entry = find_dentable(world_.main_body(impact.target));
    if (entry == nullptr) return;
    const Dentable& dents = entry->dents;
    const Body& body = world_.dynamics().body(dents.state.body);
    const Offset rest = nearest_rest_point(dents, body, impact.point).point;
    const Direction direction = unrotate(body.basis, impact.direction);
    hit(*entry,
        {{rest, rest}, direction, dents.resistance(rest, direction).depth_absorbing(dents.energy_at(impact.speed))},
        impact.by);
}

void DentSystem::apply(const Explode& blast) {
    std::optional<BlastCover> cover;
    for (const BodyId id : world_.dynamics().bodies_near(blast.position, blast.outer_radius)) {
        Entry* entry = find_dentable(id);
        if (entry == nullptr) continue;
        const Dentable& dents = entry->dents;
        const ShapeHit nearest = nearest_rest_point(dents, world_.dynamics().body(id), blast.position);
        const Length reach = blast.outer_radius - std::max(nearest.distance, Length{});
        if (reach <= Length{}) continue;
        // It counts as a hit at the speed that it would give the whole body.
        const Aabb& bounds = dents.type()->shape->bounds();
        const Direction inward = -nearest.normal;
        const Area facing = box_shadow(bounds, inward);
        if (!cover) cover.emplace(world_, blast);
        // From a little way in, so that the point is not behind a wall that the body leans on.
        const Body& body = world_.dynamics().body(id);
        const Number exposure = cover->sees(body, nearest.point + along(inward, 0.02_m))
                                    ? 1_number
                                    : cover->exposure(body, body.shape->core());
        if (exposure == Number{}) continue;
        const Number share = blast_strength(blast, nearest.distance) * exposure;
        const Energy energy = dents.energy_at(to<Speed>(blast.impulse * share * facing / dents.nominal_mass()));
        Offset spread;
        for (int axis = 0; axis < 3; ++axis) spread[axis] = reach / 4 * (Ratio::one() - abs(inward[axis]));
        hit(*entry,
            {{highest(nearest.point - spread, bounds.low), lowest(nearest.point + spread, bounds.high)},
             inward,
             dents.resistance(nearest.point, inward).depth_absorbing(energy)},
            blast.by);
    }
}

void DentSystem::apply(const Repair& repair) {
    const BodyId body = world_.main_body(repair.target);
    Entry* entry = find(body);
    if (entry == nullptr || (entry->hash == 0 && !busy_.contains(body))) return;
    entry->dents = Dentable(entry->dents.type(), body);
    entry->tally = {};
    parts_.repair(entry->dents);
    busy_.erase(body);
    rehash(*entry);
}

void DentSystem::bear_wheel(const BodyHit& hit, Force load, EntityId by) {
    Entry* entry = find_dentable(hit.body);
    if (entry == nullptr) return;
    const Body& body = world_.dynamics().body(hit.body);
    const Offset rest = entry->dents.rest_of(body.pose().to_local(hit.point));
    const Direction inward = -unrotate(body.basis, hit.normal);
    const Length depth = pressed_depth(entry->dents.resistance(rest, inward), load, world_.dynamics().timing());
    if (entry->tally.press(entry->dents, {{rest, rest}, inward, depth}, by)) busy_.insert(hit.body);
}

void DentSystem::adjust(const ContactInfo& contact, ContactRules& rules) {
    const Entry* a = find_dentable(contact.a);
    const Entry* b = find_dentable(contact.b);
    if ((a == nullptr && b == nullptr) || is_cushioned(world_.dynamics(), contact)) return;
    allow_crush(world_.dynamics(), contact, {a != nullptr ? &a->dents : nullptr, b != nullptr ? &b->dents : nullptr},
                rules);
}

bool DentSystem::after_solve(std::span<const SolvedContact> contacts, int /*round*/) {
    strikes_.clear();
    for (const SolvedContact& contact : contacts) {
        if (find_dentable(contact.a) == nullptr && find_dentable(contact.b) == nullptr) continue;
        if (is_cushioned(world_.dynamics(), contact)) continue;
        if (strikes_.empty() || strikes_.back().bodies != std::array{contact.a, contact.b}) {
            const Dynamics& dynamics = world_.dynamics();
            strikes_.push_back(
                {{contact.a, contact.b}, {dynamics.body(contact.a).pose(), dynamics.body(contact.b).pose()}});
        }
        strikes_.back().contacts.push_back(contact);
    }
    return false;
}

void DentSystem::after_step(std::span<const SolvedContact> /*contacts*/) {
    for (const Slam& slam : hinges_.finish_step()) latch(slam);
    for (const Strike& strike : std::exchange(strikes_, {})) {
        std::array<StruckSide, 2> sides;
        for (int side = 0; side < 2; ++side) {
            Entry* entry = find_dentable(strike.bodies[side]);
            if (entry != nullptr)
                sides[side] = {&entry->dents, &entry->tally, world_.entity_of(strike.bodies[1 - side])};
        }
        take_strike(world_.dynamics(), strike, sides);
        for (const StruckSide& side : sides) {
            if (side.dents != nullptr && !side.tally->empty()) busy_.insert(side.dents->state.body);
        }
    }
    for (const BodyId body : busy_) take_tally(entries_.at(body));
    start_builds();
    std::erase_if(busy_, [this](BodyId body) { return !settle(entries_.at(body)); });
}

void DentSystem::latch(const Slam& slam) {
    Entry* entry = find_dentable(slam.owner);
    if (entry == nullptr) return;
    parts_.latch(entry->dents, slam);
    busy_.insert(slam.owner);
}

void DentSystem::take_tally(Entry& entry) {
    DentState& state = entry.dents.state;
    const DentTally& tally = entry.tally;
    const int longest_crash = world_.settings().tick_rate / kCrashesPerSecond;
    state.pressed_ticks = count_press(state.pressed_ticks, tally.overloaded, world_.dynamics().timing());
    state.crash_ticks = tally.crashed && state.crash_ticks < longest_crash ? state.crash_ticks + 1 : 0;
    if (!tally.crashed && !tally.overloaded) state.blow = {};
    entry.dents.fold();
    if (tally.depth > Length{}) report(entry);
}

// A body that has sunk too far into another needs a rough build at once, or its crash ends with a jolt. Fine builds
// cost far more, and the parts that they cut out more again, so they take turns, and give way to rough ones.
void DentSystem::start_builds() {
    std::vector<Entry*> sunk;
    std::vector<Dentable*> due;
    for (const BodyId body : busy_) {
        Entry& entry = entries_.at(body);
        Dentable& dents = entry.dents;
        const bool is_due = dents.state.crash_ticks == 0 && prepare_build(dents);
        if (is_due && dents.profile().rebuild_at_once) {
            start_build(dents);
        } else if (entry.tally.has_sunk && entry.tally.depth > Length{} && !dents.state.building) {
            sunk.push_back(&entry);
        } else if (is_due) {
            due.push_back(&dents);
        }
    }
    const std::size_t turns = 1 + (sunk.size() + due.size()) / kBodiesPerBuild;
    std::ranges::sort(sunk, {},
                      [](const Entry* entry) { return std::pair{-entry->tally.depth, entry->dents.state.body}; });
    sunk.resize(std::min(sunk.size(), turns * kRoughBuildsPerTurn));
    for (Entry* entry : sunk) entry->dents.start_rough_build(world_.execution().may_start_threads());
    std::ranges::sort(due, {},
                      [](const Dentable* dents) { return std::pair{dents->state.next_build, dents->state.body}; });
    due.resize(std::min(due.size(), (turns * kRoughBuildsPerTurn - sunk.size() + 1) / kRoughBuildsPerTurn));
    for (Dentable* dents : due) start_build(*dents);
}

bool DentSystem::settle(Entry& entry) {
    Dentable& dents = entry.dents;
    DentState& state = dents.state;
    const int tick_rate = world_.settings().tick_rate;
    entry.tally = {};
    // The first ticks of a crash would only delay the record of its end.
    if (state.record_is_due && state.crash_ticks == 0 && world_.tick() >= state.next_record) {
        parts_.publish(dents);
        state.record_is_due = false;
        state.next_record = world_.tick() + tick_rate / kRecordsPerSecond;
    }
    rehash(entry);
    return state.pressed_ticks > 0 || state.crash_ticks > 0 || state.record_is_due || state.building ||
           state.blow != Blow{} || dents.is_out_of_date() || dents.has_part_to_cut();
}

void DentSystem::report(Entry& entry) {
    DentState& state = entry.dents.state;
    const DentTally& tally = entry.tally;
    const EntityId entity = world_.entity_of(state.body);
    const WorldPoint point = world_.dynamics().body(state.body).pose().to_world(state.lattice.deformed(tally.rest));
    state.record_is_due = true;
    state.unreported += tally.depth;
    if (state.unreported >= kLeastReported) {
        world_.emit(VehicleEvent{DentEvent{entity, point, std::exchange(state.unreported, {}), tally.by}});
    }
    const std::vector<DamageZone>& zones = entry.dents.profile().zones;
    state.levels.resize(zones.size());
    for (std::size_t index = 0; index < zones.size(); ++index) {
        const DamageZone& zone = zones[index];
        const Length depth = entry.dents.pressed().depth_in(zone.box);
        const auto level =
            static_cast<std::uint8_t>(std::ranges::upper_bound(zone.levels, depth) - zone.levels.begin());
        CRUMPLE_ASSERT(level <= zone.levels.size());
        if (level <= state.levels[index]) continue;
        state.levels[index] = level;
        world_.emit(VehicleEvent{ZoneEvent{entity, zone.name, level, point, depth, tally.by}});
    }
    if (listener_) listener_(entry.dents);
}

bool DentSystem::prepare_build(Dentable& dents) {
    DentState& state = dents.state;
    if (state.building) return false;
    if (state.record_is_due || dents.profile().rebuild_at_once) parts_.wear(dents, dents.wear());
    // A part that latched and opened again before a build still has its gap.
    parts_.release(dents, state.built.cut_out & (state.unlatched | state.torn));
    return dents.has_part_to_cut() || (world_.tick() >= state.next_build && dents.is_out_of_date());
}

void DentSystem::start_build(Dentable& dents) {
    DentState& state = dents.state;
    const DentProfile& profile = dents.profile();
    using Ticks = Fixed<Dimensionless, std::int64_t, 0>;
    state.next_build = world_.tick() + to<Ticks>(profile.rebuild_interval / world_.dynamics().timing().tick()).raw;
    dents.start_build(world_.execution().may_start_threads() && !profile.rebuild_at_once);
    if (profile.rebuild_at_once) land_build(dents);
}

void DentSystem::land_build(Dentable& dents) {
    dents.finish_build();
    world_.dynamics().set_shape(dents.state.body, dents.shape());
    parts_.release(dents, dents.state.built.cut_out & (dents.state.unlatched | dents.state.torn));
}

void DentSystem::rehash(Entry& entry) {
    hash_ -= entry.hash;
    entry.hash = find_hash(entry.dents);
    hash_ += entry.hash;
}

std::uint64_t DentSystem::find_hash(const Dentable& dents) {
    return dents.state == Dentable(dents.type(), dents.state.body).state ? 0 : hash_of(dents.state);
}

void DentSystem::check_invariants() const {
    std::uint64_t hashes = 0;
    for (const auto& [id, entry] : entries_) {
        const DentState& state = entry.dents.state;
        const Body* body = world_.dynamics().find(id);
        CRUMPLE_INVARIANT(body != nullptr && state.body == id, "dents have outlasted their body");
        CRUMPLE_INVARIANT(body->shape->hash() == entry.dents.shape()->hash(),
                          "a body's collision is not the one last built");
        CRUMPLE_INVARIANT(entry.hash == find_hash(entry.dents), "the hash of a body's dents is out of date");
        CRUMPLE_INVARIANT(!state.building || busy_.contains(id), "a build of a body's collision would never land");
        // Only a step that dents it moves the lattice.
        if (state.record_is_due) validate(state.lattice);
        hashes += entry.hash;
    }
    CRUMPLE_INVARIANT(hashes == hash_, "the sum of the dents' hashes is out of date");
    for (const BodyId id : busy_)
        CRUMPLE_INVARIANT(entries_.contains(id), "a body without dents waits for them to settle");
    hinges_.check_invariants();
    parts_.check_invariants();
}

std::vector<DentState> DentSystem::save() const {
    std::vector<DentState> states;
    for (const auto& [body, entry] : entries_) {
        if (entry.hash != 0) states.push_back(entry.dents.state);
    }
    return states;
}

void DentSystem::restore(const std::vector<DentState>& states, const std::vector<LoosePart>& parts,
                         std::span<const Joint> joints) {
    for (const auto& [body, record] : world_.structure().bodies()) {
        const EntityDef& def = *world_.find_entity(record.entity);
        if (!record.part.empty() || !is_dentable(def)) continue;
        check_entity(def);
        SharedShape shape;
        for (const auto& system : world_.systems()) shape = shape ? shape : system->shape_of(body);
        require(shape != nullptr, "a dentable body has no shape");
        entries_.open(body, Entry{Dentable(type_for(def, shape), body)});
    }
    for (const DentState& state : states) {
        Entry* entry = find(state.body);
        require(entry != nullptr && busy_.insert(state.body).second, "dents must each be of one dentable body");
        entry->dents.restore(state);
        rehash(*entry);
    }
    parts_.restore(parts);
    hinges_.restore(joints);
}

SharedShape DentSystem::shape_of(BodyId body) const {
    const Entry* found = entries_.find(body);
    return found == nullptr ? parts_.shape_of(body) : found->dents.shape();
}

void DentSystem::export_record(BodyRecord& record) const {
    const Entry* found = entries_.find(record.id);
    if (found == nullptr || !found->dents.state.record_is_due) return;
    record.dents = record_dents(found->dents.state, found->dents.profile());
}

void DentSystem::import_records(EntityId entity, std::span<const BodyRecord> records) {
    Entry* entry = find(world_.main_body(entity));
    const auto record = std::ranges::find(records, std::string{}, &BodyRecord::part);
    if (entry == nullptr || record == records.end() || !record->dents) return;
    Dentable& dents = entry->dents;
    DentState state = dents.state;
    if (Lattice lattice = lattice_of(*record->dents); lattice.is_dented()) {
        require(lattice.grid == state.lattice.grid, "a lattice does not fit its body");
        validate(lattice);
        if (can_buckle(dents.profile())) state.pressed = unbuckled(lattice, dents.profile());
        state.lattice = std::move(lattice);
    }
    state.torn = state.released = record->dents->missing;
    state.lost_wheels = record->dents->lost_wheels;
    state.cracked = record->dents->cracked;
    state.burst_tyres = record->dents->burst_tyres;
    state.engine_stopped = record->dents->engine_stopped;
    if (dents.profile().switches.collision) {
        state.built.lattice = state.lattice;
        state.built.cut_out = state.torn & dents.solid_parts();
    }
    dents.restore(state);
    world_.dynamics().set_shape(state.body, dents.shape());
    rehash(*entry);
}

}  // namespace crumple::sim
