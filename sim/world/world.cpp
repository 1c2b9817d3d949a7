#include "sim/world/world.h"

#include <algorithm>

#include "crumple/error.h"
#include "sim/core/world_core.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/invariant_error.h"
#include "sim/world/command_runner.h"
#include "sim/world/snapshot.h"
#include "sim/world/systems.h"

namespace crumple::sim {
namespace {

template <class Work>
void blaming(const std::string& place, Work work) {
    try {
        work();
    } catch (const InputError& error) {
        refuse_input(place + ": " + error.what());
    }
}

}  // namespace

class World::Implementation final : public ContactHook {
public:
    Implementation(const WorldSettings& settings, const std::vector<Asset>& assets, const Execution& execution)
        : core(settings, execution), systems(core) {
        for (const Asset& asset : assets)
            blaming("asset " + std::to_string(core.assets().size()), [&] { core.add_asset(asset); });
    }

    void finish_loading() {
        systems.breakables.finish_loading();
        core.forget_changes();
        core.dynamics().forget_moved_bodies();
    }

    void step(std::span<const Command> commands) {
        StageObserver& observer = core.dynamics().observer();
        observer.begin(TickStage::kCommands);
        core.begin_step();
        for (const auto& system : core.systems()) system->begin_step();
        for (std::uint32_t index = 0; index < commands.size(); ++index) {
            try {
                run_command(core, systems, commands[index]);
            } catch (const InputError& error) {
                core.emit(RefusedEvent{index, error.what(), query_id_of(commands[index])});
            }
        }
        constraints_.clear();
        for (const auto& system : core.systems()) {
            system->before_step();
            if (SubstepConstraint* constraint = system->constraint()) constraints_.push_back(constraint);
        }
        solved_ = {};
        const StepReport& report = core.dynamics().step(*this, constraints_);
        observer.begin(TickStage::kDamage);
        systems.joints.set().finish_step();
        contacts = report.contacts;
        for (const Hit& hit : report.hits) {
            core.emit(ContactEvent{core.entity_of(hit.a), core.entity_of(hit.b), hit.a, hit.b, hit.point, hit.normal,
                                   hit.speed, hit.impulse, hit.surface_a, hit.surface_b});
        }
        for (const auto& system : core.systems()) system->after_step(solved_);
        remove_strays();
        for (const SensorChange& change : core.dynamics().take_sensor_changes()) {
            core.emit(SensorEvent{core.entity_of(change.sensor), core.entity_of(change.visitor), change.visitor,
                                  change.entered});
        }
        core.end_step();
        observer.end_step();
        if constexpr (kHasAssertions) check_invariants();
        for (const Event& event : core.events()) {
            for (const auto& listener : listeners) listener(event);
        }
    }

    void check_invariants() const {
        try {
            core.check_invariants();
        } catch (const InputError& error) {
            throw InvariantError(std::string("the world could not be restored: ") + error.what());
        }
    }

    void adjust(const ContactInfo& contact, ContactRules& rules) override {
        for (const auto& system : core.systems()) system->adjust(contact, rules);
    }

    bool after_solve(std::span<const SolvedContact> solved, int round) override {
        const bool again =
            std::ranges::any_of(core.systems(), [&](const auto& system) { return system->after_solve(solved, round); });
        solved_ = again ? std::span<const SolvedContact>{} : solved;
        return again;
    }

    WorldCore core;
    Systems systems;
    std::vector<BodyId> moved;
    std::size_t contacts = 0;
    std::vector<std::function<void(const Event&)>> listeners;

private:
    void remove_strays() {
        Dynamics& dynamics = core.dynamics();
        const WorldSettings& settings = core.settings();
        bool removed_any = false;
        dynamics.list_moved_bodies(moved);
        for (const BodyId id : moved) {
            const Body* body = dynamics.find(id);
            if (body == nullptr || body->is_static()) continue;
            if (highest(body->centre, settings.bounds_low) == lowest(body->centre, settings.bounds_high)) continue;
            core.emit(OutOfBoundsEvent{core.entity_of(id), id, body->centre});
            core.remove_body(id);
            removed_any = true;
        }
        if (removed_any) dynamics.list_moved_bodies(moved);
        dynamics.forget_moved_bodies();
    }

    std::vector<SubstepConstraint*> constraints_;
    std::span<const SolvedContact> solved_;
};

World::World(const Scene& scene, const Execution& execution)
    : implementation_(std::make_unique<Implementation>(scene.settings, scene.assets, execution)) {
    if (scene.entities.size() > limits::kBodies) refuse_input("there are more than 1,000,000 entities");
    // Most entities are one body, and the eighth is for the first things that break.
    implementation_->core.dynamics().reserve(scene.entities.size() + scene.entities.size() / 8);
    for (const EntityDef& entity : scene.entities) {
        blaming("entity \"" + entity.name + "\"", [&] { implementation_->core.spawn(entity); });
        // Kept until the end, their copies would leave a hole between each two lasting records.
        implementation_->core.forget_changes();
    }
    implementation_->finish_loading();
}

World::World(const Snapshot& snapshot, const Execution& execution)
    : implementation_(std::make_unique<Implementation>(snapshot.settings, snapshot.assets, execution)) {
    blaming("snapshot", [&] {
        implementation_->systems.restore(snapshot);
        // A snapshot is input, so a contradiction in it is no fault of the program.
        try {
            implementation_->core.check_invariants();
        } catch (const InvariantError& error) {
            refuse_input(error.what());
        }
    });
    implementation_->finish_loading();
}

World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

void World::step(std::span<const Command> commands) { implementation_->step(commands); }
void World::listen(std::function<void(const Event&)> listener) {
    implementation_->listeners.push_back(std::move(listener));
}

void World::set_observer(StageObserver& observer) { implementation_->core.dynamics().set_observer(observer); }

Tick World::tick() const { return implementation_->core.tick(); }
std::uint64_t World::hash() const { return implementation_->core.hash(); }
const WorldSettings& World::settings() const { return implementation_->core.settings(); }
const std::vector<Asset>& World::assets() const { return implementation_->core.assets(); }
const Structure& World::structure() const { return implementation_->core.structure(); }
const std::vector<Event>& World::events() const { return implementation_->core.events(); }
const StructureDelta& World::structure_changes() const { return implementation_->core.changes(); }
const std::vector<BodyId>& World::moved_bodies() const { return implementation_->moved; }
const WorldCore& World::core() const { return implementation_->core; }
const Systems& World::systems() const { return implementation_->systems; }
WorldCore& World::mutable_core() { return implementation_->core; }
Systems& World::mutable_systems() { return implementation_->systems; }
std::optional<EntityId> World::find_entity(std::string_view name) const {
    return implementation_->core.entity_named(name);
}

void World::check_invariants() const { implementation_->check_invariants(); }

Snapshot World::snapshot() const { return implementation_->systems.save(); }
const BreakablesSetup& World::breakables_setup() const { return implementation_->systems.breakables.setup(); }

BodyMotion World::motion(BodyId body) const {
    const WorldCore& core = implementation_->core;
    CRUMPLE_ASSERT(core.find_record(body) != nullptr);
    const Body& state = core.dynamics().body(body);
    BodyMotion motion{{state.origin + rotate(state.basis, core.record_of(body).pivot), state.rotation},
                      state.velocity,
                      state.angular_velocity,
                      state.asleep && !state.is_static() && core.settings().sleep};
    for (const auto& system : core.systems()) system->describe(body, motion);
    return motion;
}

WorldStatistics World::statistics() const {
    const Dynamics& dynamics = implementation_->core.dynamics();
    return {dynamics.body_count(), dynamics.awake_count(), implementation_->contacts, dynamics.saturations()};
}

}  // namespace crumple::sim
