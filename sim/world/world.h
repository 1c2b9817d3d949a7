#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/core/event.h"
#include "sim/core/structure.h"
#include "sim/dynamics/execution.h"
#include "sim/world/scene.h"

namespace crumple::sim {

struct BreakablesSetup;
struct Snapshot;
class StageObserver;
class Systems;
class WorldCore;

struct WorldStatistics {
    std::size_t bodies = 0;
    std::size_t awake_bodies = 0;
    /// Manifolds that the last step solved.
    std::size_t contacts = 0;
    /// How often a speed has been held at its limit, since this object was made.
    std::uint64_t saturations = 0;
};

/// The deterministic simulation. The same start and the same commands give the same hashes on every machine.
/// One thread at a time may use it.
class World {
public:
    /// Both throw InputError, which names the entity or asset, for anything outside the stated limits.
    explicit World(const Scene& scene, const Execution& execution = {});
    explicit World(const Snapshot& snapshot, const Execution& execution = {});
    World(World&& other) noexcept;
    World& operator=(World&& other) noexcept;
    ~World();

    /// Applies the commands in order, then advances one tick. Any command is safe to pass.
    void step(std::span<const Command> commands = {});

    /// From now on, each step ends by passing its events to this, in order. It may read the world, but not step it.
    /// event_filter.h makes one for a single type of event.
    void listen(std::function<void(const Event&)> listener);

    /// From now on, each step tells it of its stages. It must outlive the world.
    void set_observer(StageObserver& observer);

    Tick tick() const;
    std::uint64_t hash() const;
    /// Everything that affects the future. See snapshot.h.
    Snapshot snapshot() const;
    /// Throws InvariantError, which names the fault, if any part of the world contradicts another. It takes time in
    /// proportion to the whole world. With CRUMPLE_ASSERTIONS, every step ends with it.
    void check_invariants() const;

    const WorldSettings& settings() const;
    const std::vector<Asset>& assets() const;
    const Structure& structure() const;
    /// What commands have changed of how things break.
    const BreakablesSetup& breakables_setup() const;
    /// For a body in structure().
    BodyMotion motion(BodyId body) const;
    std::optional<EntityId> find_entity(std::string_view name) const;
    WorldStatistics statistics() const;

    /// What the last step did. All three are empty before the first.
    const std::vector<Event>& events() const;
    /// A body or entity that came and went within the step is in the lists of both, so that its events can name it.
    const StructureDelta& structure_changes() const;
    /// The bodies whose motion may differ from the tick before, in order of slot: awake, just asleep, new or moved.
    const std::vector<BodyId>& moved_bodies() const;

    /// For readers that need the bodies themselves.
    const WorldCore& core() const;
    const Systems& systems() const;

private:
    friend class PartialWorld;
    WorldCore& mutable_core();
    Systems& mutable_systems();

    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple::sim
