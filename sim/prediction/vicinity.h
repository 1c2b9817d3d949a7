#pragma once

#include <vector>

#include "sim/core/ids.h"
#include "sim/prediction/actor_state.h"

namespace crumple::sim {

class World;

struct Actor {
    BodyId body = BodyId::kNone;
    ActorState state;
    /// The bodies of its entity that hang from it, such as open doors. They are not simulated, but shown along with it.
    std::vector<BodyId> parts;
};

/// What a PartialWorld must hold to predict one body.
struct Vicinity {
    static constexpr std::size_t kMaxActors = 4;
    static constexpr std::size_t kMaxLoose = 20;
    static constexpr std::size_t kMaxStatic = 40;

    /// That body first, then those that are steered and may meet it.
    std::vector<Actor> actors;
    /// The other bodies that it may meet, and what is fixed in the way of any actor. In order of slot.
    std::vector<BodyId> others;
};

/// What an entity's main body touches, or may touch within `horizon`. The nearest are kept. For a character in a
/// vehicle, that is the chassis. Empty if it has no such body, or is a ragdoll.
Vicinity vicinity_of(const World& world, EntityId entity, Duration horizon);

}  // namespace crumple::sim
