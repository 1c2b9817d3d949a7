#include "sim/dents/dentable.h"

#include <algorithm>
#include <utility>

#include "sim/dents/blocks.h"
#include "sim/dents/buckling.h"
#include "sim/dents/cut_out.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {

Dentable::Dentable(std::shared_ptr<const DentType> type, BodyId body)
    : type_(std::move(type)), cut_shape_(type_->shape), shape_(type_->shape) {
    state.body = body;
    state.lattice.grid = LatticeGrid::covering(shape_->bounds(), profile().cells);
    state.built.lattice = state.lattice;
}

void Dentable::restore(const DentState& saved) {
    const auto check_parts = [&](PartSet parts) {
        require(std::uint64_t{parts} >> profile().parts.size() == 0,
                "a body's dents name a part that it does not have");
    };
    const auto check = [&](const ShapeRecipe& recipe) {
        require(recipe.lattice.grid == state.lattice.grid, "a lattice does not fit its body");
        validate(recipe.lattice);
        check_parts(recipe.cut_out);
    };
    check({saved.lattice, saved.unlatched | saved.torn | saved.released | saved.cracked});
    if (saved.pressed.is_dented()) check({saved.pressed});
    require(!saved.pressed.is_dented() || (saved.lattice.is_dented() && can_buckle(profile())),
            "a body has folds that it cannot have");
    require(saved.shot_damage.empty() || saved.shot_damage.size() == profile().parts.size(),
            "a body must have the damage of each part");
    for (const Tuning damage : saved.shot_damage) require(damage >= Tuning{}, "a part's damage cannot be negative");
    require_within("a crash's speed", saved.blow.speed, "0", "2048");
    require_within("a crash's place", saved.blow.rest, "-1024", "1024");
    check(saved.built);
    if (saved.building) check(*saved.building);
    require(saved.levels.empty() || saved.levels.size() == profile().zones.size(),
            "a body must have a level for each zone");
    require(saved.latched_at.empty() || saved.latched_at.size() == profile().parts.size(),
            "a body must have a latch for each part");
    for (const Length depth : saved.latched_at) require_within("a latch's depth", depth, "0", "128");
    require_within("a dent's depth", saved.unreported, "0", "1");
    require(std::min(saved.pressed_ticks, saved.crash_ticks) >= 0 &&
                std::max(saved.pressed_ticks, saved.crash_ticks) <= 1'000,
            "a body has been pressed for an impossible time");
    take(launch(saved.built, std::launch::deferred).get());
    state = saved;
    if (state.building) build_ = launch(*state.building, std::launch::deferred);
}

Length Dentable::press(const Press& push) {
    Length moved;
    deform([&](Lattice& lattice) { moved = sim::press(lattice, profile(), push); });
    return moved;
}

void Dentable::flatten(std::span<const Intrusion> intrusions, const Direction& normal) {
    deform([&](Lattice& lattice) { sim::flatten(lattice, profile(), intrusions, normal); });
}

void Dentable::deform(const std::function<void(Lattice&)>& move) {
    if (!can_buckle(profile())) return move(state.lattice);
    if (!state.pressed.is_dented()) state.pressed = state.lattice;
    std::vector<Offset> before = state.pressed.offsets;
    move(state.pressed);
    // Folding costs more than a press, so it waits for the step's last. Until then the folds stay as they were.
    const std::size_t count = state.pressed.offsets.size();
    before.resize(count);
    state.lattice.offsets.resize(count);
    for (std::size_t node = 0; node < count; ++node)
        state.lattice.offsets[node] += state.pressed.offsets[node] - before[node];
    needs_folding_ = true;
}

void Dentable::fold() {
    if (std::exchange(needs_folding_, false)) state.lattice = buckled(state.pressed, profile());
}

Length Dentable::lag(const Offset& rest, const Direction& direction) const {
    return std::max(dot(state.lattice.offset_at(rest) - state.built.lattice.offset_at(rest), direction), Length{});
}

Mass Dentable::nominal_mass() const {
    return type_->mass > Mass{} ? type_->mass : profile().stiffness * kCrashTime * kCrashTime;
}

Energy Dentable::energy_at(Speed speed) const {
    return nominal_mass() * (wide(speed) * speed - wide(profile().threshold) * profile().threshold) / 2;
}

PartSet Dentable::parts_of_kind(PartKind kind) const {
    PartSet found = 0;
    for (std::size_t index = 0; index < profile().parts.size(); ++index) {
        if (profile().parts[index].kind == kind) found |= PartSet{1} << index;
    }
    return found;
}

PartWear Dentable::wear() const {
    PartWear wear;
    for (std::size_t index = 0; index < profile().parts.size(); ++index) {
        const BodyPart& part = profile().parts[index];
        const PartSet bit = PartSet{1} << index;
        if ((state.torn & bit) != 0) continue;
        const Length depth = pressed().depth_in(part.box);
        if (depth >= part.tear_depth) {
            wear.torn |= bit;
        } else if (part.kind == PartKind::kWindow && depth >= part.tear_depth / 2) {
            wear.cracked |= bit;
        } else if (part.kind == PartKind::kHinged && profile().switches.hinges && depth >= part.unlatch_depth &&
                   (state.latched_at.empty() || depth >= state.latched_at[index] + part.unlatch_depth / 10)) {
            wear.unlatched |= bit;
        }
    }
    return wear;
}

bool Dentable::latch(std::size_t index) {
    CRUMPLE_ASSERT(index < profile().parts.size());
    const BodyPart& part = profile().parts[index];
    const Length depth = pressed().depth_in(part.box);
    if (depth * 2 >= part.unlatch_depth + part.tear_depth) return false;
    state.latched_at.resize(profile().parts.size());
    state.latched_at[index] = depth;
    state.unlatched &= ~(PartSet{1} << index);
    state.released &= ~(PartSet{1} << index);
    return true;
}

PartSet Dentable::parts_to_cut() const {
    return profile().switches.collision ? (state.unlatched | state.torn) & solid_parts() : 0;
}

bool Dentable::is_out_of_date() const {
    return profile().switches.collision &&
           (state.built.is_rough || state.lattice.distance_from(state.built.lattice) >= profile().rebuild_change);
}

std::future<Dentable::Built> Dentable::launch(const ShapeRecipe& recipe, std::launch policy) const {
    // The job has its own copy of all that can change, so its result cannot depend on when it runs.
    return std::async(
        policy, [type = type_, recipe, cut = recipe.cut_out == state.built.cut_out ? cut_shape_ : nullptr] {
            const SharedShape rest = cut ? cut : without_parts(type->shape, type->profile, recipe.cut_out);
            return Built{rest, dented_shape(rest, recipe.lattice, type->profile,
                                            recipe.is_rough ? BlockDetail::kRough : BlockDetail::kFine)};
        });
}

void Dentable::take(Built built) {
    CRUMPLE_ASSERT(built.cut != nullptr && built.dented != nullptr);
    cut_shape_ = std::move(built.cut);
    shape_ = std::move(built.dented);
}

void Dentable::start_build(bool on_worker) { start({state.lattice, parts_to_cut()}, on_worker); }

void Dentable::start_rough_build(bool on_worker) { start({state.lattice, state.built.cut_out, true}, on_worker); }

void Dentable::start(ShapeRecipe recipe, bool on_worker) {
    CRUMPLE_ASSERT(!state.building && !needs_folding_);
    state.building = std::move(recipe);
    // With both policies, a process that can start no more threads still gets its build.
    build_ = launch(*state.building, on_worker ? std::launch::async | std::launch::deferred : std::launch::deferred);
}

void Dentable::finish_build() {
    CRUMPLE_ASSERT(state.building && build_.valid());
    take(build_.get());
    state.built = std::move(*state.building);
    state.building.reset();
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_TYPE(crumple::sim::DentState);
