#include "sim/world/breakable_system.h"

#include "crumple/error.h"
#include "sim/world/breakable_commands.h"
#include "sim/world/breakable_contacts.h"
#include "sim/world/breakable_hinges.h"
#include "sim/world/breakable_rams.h"
#include "sim/world/breakable_restore.h"
#include "sim/world/breakable_upkeep.h"
#include "sim/world/snapshot.h"

namespace crumple::sim {
namespace {

class BreakableSystem final : public System {
public:
    explicit BreakableSystem(WorldCore& core) : store_(core), contacts_(store_) {}

    void add_asset(AssetId id, const Asset& asset) override {
        const auto* type = std::get_if<BreakableType>(&asset.content);
        if (type == nullptr) return;
        for (const Substance& substance : type->substances) {
            if (static_cast<std::size_t>(substance.material.surface) >= store_.core.settings().surfaces.size()) {
                throw InputError("a preset's surface is not one of the world's");
            }
        }
        store_.catalogue.add(id, *type);
    }

    void check_spawn(const EntityDef& entity) const override {
        const auto* def = entity.kind.get_if<BreakableDef>();
        if (def == nullptr) return;
        check_breakable(store_, *def);
        const std::optional<AssetId> type = store_.catalogue.type_of(*def);
        if (type && !store_.core.has_room_for(1 + store_.catalogue.find(*type)->movers.size())) {
            throw InputError("the world has no room for its bodies");
        }
    }

    void spawn(EntityId entity, const EntityDef& def) override {
        if (def.kind.holds<BreakableDef>()) store_.build_whole(entity, def.placement, BodyId::kNone);
    }

    void forget_body(BodyId body) override {
        drop_hinges(store_.core, body, {});
        store_.driven.erase(body);
        store_.forget_limits(body);
    }

    void forget_entity(EntityId entity) override {
        store_.pool.erase(entity);
        store_.catalogue.forget(entity);
    }

    void apply(const Command& command) override {
        std::visit(Overloaded{[this](const BreakableCommand& own) {
                                  std::visit([this](const auto& action) { run(action); }, own);
                              },
                              [this](const auto& action) { run(action); }},
                   command.action);
    }

    void before_step() override {
        for (const BodyId body : store_.driven) drive(store_, body);
        rams_.break_ahead(store_);
    }
    void adjust(const ContactInfo& contact, ContactRules& rules) override { contacts_.adjust(contact, rules); }
    bool after_solve(std::span<const SolvedContact> contacts, int round) override {
        return contacts_.after_solve(contacts, round);
    }

    void after_step(std::span<const SolvedContact> contacts) override {
        contacts_.after_step(contacts);
        contacts_.bear_joints();
        follow_hinges(store_);
        check_loads(store_);
        hand_over_debris(store_);
        update_detail(store_);
        make_room(store_);
        store_.pool.rehash();
    }

    std::uint64_t hash() const override { return hash_of(store_.catalogue.hash(), store_.pool.hash()); }

    void save(Snapshot& snapshot) const override {
        snapshot.breakables.setup = store_.catalogue.setup();
        for (const auto& [entity, wreck] : store_.pool.wrecks()) snapshot.breakables.wrecks.push_back(wreck);
    }
    void restore(const Snapshot& snapshot) override {
        restore_breakables(store_, snapshot.breakables);
        check_hinges(store_, snapshot.joints.joints);
    }
    SharedShape shape_of(BodyId body) const override { return store_.shape_of(body); }
    void import_records(EntityId entity, std::span<const BodyRecord> records) override {
        import_breakable(store_, entity, records);
    }

private:
    template <class Action>
    void run(const Action& action) {
        if constexpr (requires { carry_out(store_, action); }) carry_out(store_, action);
    }
    void run(const SetPlayers& players) { store_.catalogue.set_players(players.entities); }
    void run(const TuneBreaking& change) { tune(change.tuning); }
    void run(const TunePreset& change) { tune(change); }

    template <class Change>
    void tune(const Change& change) {
        store_.catalogue.tune(change);
        store_.forget_limits();
        for (const auto& [entity, wreck] : store_.pool.wrecks()) {
            store_.pool.schedule_load(entity, store_.core.tick());
            retune_hinges(store_, entity);
        }
    }

    BreakableStore store_;
    BreakableContacts contacts_;
    KinematicRams rams_;
};

}  // namespace

std::unique_ptr<System> make_breakable_system(WorldCore& core) { return std::make_unique<BreakableSystem>(core); }

}  // namespace crumple::sim
