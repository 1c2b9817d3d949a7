#pragma once

#include <map>
#include <memory>
#include <set>

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

class StressAnalysis;
struct StressedBody;
struct Verdict;

/// Keeps what bears on each body of a breakable, checks the stress of a structure or a loose body when that or the
/// body has changed, and breaks what is overloaded. A check is spread over ticks, under a budget.
class StressMonitor {
public:
    explicit StressMonitor(BreakableStore& store);
    ~StressMonitor();

    /// A force that has lasted for this tick, at a point of the world. It ignores a body that cannot be stressed.
    void bear(BodyId body, GroupIndex group, BodyId source, const WorldPoint& point, const Vec3<Force>& force);
    /// The same for a shot or a blast, which no body brings.
    void take_blow(BodyId body, GroupIndex group, const WorldPoint& point, const Vec3<Impulse>& impulse);
    /// Takes the loads of the tick's contacts and joints, and works on the checks.
    void after_step(std::span<const SolvedContact> contacts);
    /// Follows up the store's `reanchored` and `strained`.
    void follow_structures();
    /// From now on it takes no load, and checks nothing.
    void switch_off() { is_off_ = true; }

    /// Whether a check of the body is due or under way.
    bool awaits_verdict(BodyId body) const;
    /// Makes a check of the entity's main body due now.
    void ask_for_check(EntityId entity);

    void forget_body(BodyId body);
    /// Begins again with the checks of an entity whose bonds have been mended.
    void recheck(EntityId entity);
    /// After a change of strengths.
    void recheck_all();

    std::uint64_t hash() const;
    void check_invariants() const;
    std::vector<LoadedBody> save() const;
    /// Once the store is restored. Throws InputError for a state that cannot have arisen.
    void restore(std::span<const LoadedBody> bodies);

private:
    std::optional<Carrier> stressed(BodyId id) const;
    LoadedBody& activate(BodyId body);
    void schedule(LoadedBody& loaded, Tick delay) const;
    void schedule_after_rest(LoadedBody& loaded, Tick delay) const;
    void let_rest(const StressCheck& check, Number worst);
    void bear(const Carrier& carrier, GroupIndex group, BodyId source, const WorldPoint& point,
              const Vec3<Force>& force);
    void take_contacts(std::span<const SolvedContact> contacts);
    void take_joints();
    bool is_settled(BodyId body, const Bearing& bearing) const;
    void wake_stale_bodies();
    bool fade(LoadedBody& loaded, const Carrier& carrier) const;
    void run_checks();
    void cancel_check_of(BodyId body);
    void end_check(LoadedBody& loaded);
    std::vector<StressedBody> bodies_in(const StressCheck& check) const;
    std::size_t work_on(LoadedBody& loaded);
    void begin_check(LoadedBody& loaded);
    void conclude(LoadedBody& loaded, const StressAnalysis& analysis);
    void carry_out(BodyId body, const Verdict& verdict);
    void require_check(const LoadedBody& loaded) const;

    BreakableStore& store_;
    IdMap<BodyId, LoadedBody> bodies_;
    std::set<BodyId> active_;
    /// The sum over the bodies that are not active.
    std::uint64_t resting_hash_ = 0;
    /// The working of each check. It follows from the check, and is made again if it is missing.
    std::map<BodyId, std::unique_ptr<StressAnalysis>> analyses_;
    /// For each body that is in a check, the first of that check.
    std::map<BodyId, BodyId> checked_with_;
    bool is_off_ = false;
};

}  // namespace crumple::sim
