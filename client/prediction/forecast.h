#pragma once

#include <functional>
#include <unordered_map>
#include <utility>

#include "client/prediction/carrier_index.h"
#include "protocol/replication/frame_extras.h"
#include "protocol/replication/hit_finder.h"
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

    struct ForeseenHit {
        protocol::Hit hit;
        /// Of the rewind that it followed. The same ticks are stepped after several.
        sim::Tick since = 0;
        /// Its tick had never been stepped before.
        bool is_first = false;
    };

    /// Throws InputError.
    Forecast(const sim::WorldSettings& settings, sim::EntityId seat);

    void add(sim::Tick tick, const sim::StructureDelta& delta);
    /// It takes effect at the next rewind.
    void follow(const protocol::Retuning& retuning);
    /// Every frame, with its owner state if it has one.
    void add(const protocol::MotionFrame& frame, std::optional<protocol::OwnerState> owner);

    /// Whether an owner state waits for `rewind`, and the structure that it needs has come.
    bool has_news(const sim::Structure& structure) const;
    /// `kept` are bodies to go on with, though the server no longer names them. Throws InputError for an asset that
    /// cannot be simulated.
    void rewind(const sim::Structure& structure, const ShownScene& scene, std::span<const sim::BodyId> kept);
    /// The bodies that can move, at a tick that does not fall between rewinds. None while that is too far from the last
    /// owner state to be worth a guess.
    Bodies at(double tick, const InputAt& input_at);

    /// Of the last rewind.
    const Parts& parts() const { return parts_; }
    sim::BodyId own_body() const { return own_body_; }
    sim::ActorState actor_state(sim::BodyId body) const { return world_.actor_state(body); }

    /// These two are of the last step.
    sim::ForeseenDamage damage() const { return world_.damage(); }
    const sim::DentRecord* dents_of(sim::BodyId body) const { return world_.dents_of(body); }
    /// Those that the actors have made since the last `take_hits`.
    const std::vector<ForeseenHit>& hits() const { return hits_; }
    std::vector<ForeseenHit> take_hits() { return std::exchange(hits_, {}); }
    /// For the structure as of the newest change.
    const CarrierIndex& carriers() const { return carriers_; }

private:
    struct News {
        sim::Tick tick = 0;
        std::vector<sim::ImportedBody> bodies;
        Parts parts;
    };
    struct Mover {
        sim::BodyId id = sim::BodyId::kNone;
        bool is_actor = false;
        sim::EntityId entity = sim::EntityId::kNone;
        /// Before the last step.
        std::optional<sim::BodyMotion> before;
    };

    sim::ImportedBody imported(const protocol::MotionSample& sample, sim::Tick tick) const;
    void keep(std::span<const sim::BodyId> kept, const sim::Structure& structure, News& news);
    void gather_hits();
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
    /// Those of the last rewind that are static.
    std::vector<sim::BodyId> fixed_;
    sim::Tick newest_change_ = 0;
    CarrierIndex carriers_;
    protocol::HitFinder hit_finder_;
    std::vector<ForeseenHit> hits_;
    sim::Tick furthest_tick_ = 0;
};

}  // namespace crumple::client
