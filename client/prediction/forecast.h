#pragma once

#include <functional>
#include <unordered_map>

#include "protocol/replication/frame_extras.h"
#include "protocol/replication/messages.h"
#include "protocol/replication/motion_decoder.h"
#include "protocol/replication/player_input.h"
#include "sim/prediction/partial_world.h"

namespace crumple::client {

class ShownScene;

/// Steps the player's seat, and what is near it, from the server's newest word on them up to the player's own present.
class Forecast {
public:
    /// For the step that leads from a tick.
    using InputAt = std::function<protocol::PlayerInput(sim::Tick)>;

    struct Predicted {
        /// Its pose is that of the shapes' origin.
        sim::BodyMotion motion;
        /// How fast each wheel rolls, in radians a second.
        std::vector<double> wheel_spins;
        bool is_actor = false;
        bool was_hit = false;
    };
    using Bodies = std::map<sim::BodyId, Predicted>;

    /// For each body that hangs from an actor, that actor.
    using Parts = std::map<sim::BodyId, sim::BodyId>;

    /// Throws InputError.
    Forecast(const sim::WorldSettings& settings, sim::EntityId seat);

    void add(const sim::StructureDelta& delta) { world_.follow(delta); }
    /// It takes effect at the next rewind.
    void follow(const protocol::Retuning& retuning);
    /// Every frame, with its owner state if it has one.
    void add(const protocol::MotionFrame& frame, std::optional<protocol::OwnerState> owner);

    /// Whether an owner state waits for `rewind`.
    bool has_news() const { return news_.has_value(); }
    /// Throws InputError for an asset that cannot be simulated.
    void rewind(const sim::Structure& structure, const ShownScene& scene);
    /// The bodies that can move, at a tick that does not fall between rewinds. None while that is too far from the last
    /// owner state to be worth a guess.
    Bodies at(double tick, const InputAt& input_at);

    /// Of the last rewind.
    const Parts& parts() const { return parts_; }
    sim::BodyId own_body() const { return own_body_; }
    sim::ActorState actor_state(sim::BodyId body) const { return world_.actor_state(body); }

private:
    struct News {
        sim::Tick tick = 0;
        std::vector<sim::ImportedBody> bodies;
        Parts parts;
    };
    struct Mover {
        sim::BodyId id = sim::BodyId::kNone;
        bool is_actor = false;
        /// Before the last step.
        std::optional<sim::BodyMotion> before;
    };

    std::optional<sim::Command> command_at(sim::Tick tick, const InputAt& input_at) const;

    protocol::MotionRules rules_;
    sim::EntityId player_;
    /// What its controls go to: itself or the vehicle that it drives. A passenger's go nowhere.
    sim::EntityId seat_ = sim::EntityId::kNone;
    std::optional<sim::EntityKind> seat_kind_;
    std::optional<protocol::Retuning> retuning_;
    std::vector<sim::Command> tune_commands_;
    sim::BodyId own_body_ = sim::BodyId::kNone;
    /// By slot.
    std::unordered_map<std::uint32_t, protocol::MotionSample> newest_samples_;
    std::optional<News> news_;
    sim::PartialWorld world_;
    sim::Tick rewound_to_ = 0;
    std::vector<Mover> movers_;
    Parts parts_;
};

}  // namespace crumple::client
