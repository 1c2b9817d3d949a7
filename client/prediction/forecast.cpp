#include "client/prediction/forecast.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "client/scene/shown_scene.h"
#include "protocol/replication/quaternion.h"
#include "protocol/replication/real_numbers.h"

namespace crumple::client {
namespace {

/// It bounds the work of one update too.
constexpr double kLongestForecastSeconds = 1.25;
/// Time enough for a lost change to be sent again.
constexpr double kLongestWaitForStructureSeconds = 0.45;

Forecast::Predicted predicted_between(const sim::BodyMotion& before, sim::BodyMotion after, double share,
                                      int tick_rate) {
    after.pose = protocol::pose_between(before.pose, after.pose, share);
    std::vector<double> spins(after.wheels.size());
    for (std::size_t i = 0; i < std::min(spins.size(), before.wheels.size()); ++i) {
        const double rolled = protocol::real(after.wheels[i].roll - before.wheels[i].roll);
        spins[i] = std::remainder(rolled, 2 * std::numbers::pi) * tick_rate;
    }
    return {std::move(after), std::move(spins)};
}

bool is_passenger(const sim::Structure& structure, std::span<const sim::BodyId> bodies) {
    return std::ranges::any_of(bodies, [&](sim::BodyId id) {
        const auto record = structure.bodies().find(id);
        return record != structure.bodies().end() && record->second.character &&
               record->second.character->place != sim::kDriversPlace;
    });
}

}  // namespace

Forecast::Forecast(const sim::WorldSettings& settings, sim::EntityId seat)
    : rules_(settings), player_(seat), world_(settings) {}

void Forecast::add(sim::Tick tick, const sim::StructureDelta& delta) {
    newest_change_ = tick;
    world_.follow(delta);
    carriers_.follow(delta);
}

sim::ImportedBody Forecast::imported(const protocol::MotionSample& sample, sim::Tick tick) const {
    const protocol::MotionRules::Elapsed age = rules_.elapsed(tick - sample.tick);
    return {sample.body,
            {rules_.pose_after(sample, age), rules_.velocity_after(sample, age), rules_.spin_after(sample, age)}};
}

void Forecast::add(const protocol::MotionFrame& frame, std::optional<protocol::OwnerState> owner) {
    for (const protocol::MotionSample& sample : frame.samples) {
        newest_samples_[slot_of(sample.body)] = sample;
    }
    if (!owner) {
        return;
    }
    News& news = news_.emplace(News{frame.tick});
    const auto include = [&](std::uint32_t slot, std::optional<sim::ActorState> actor) {
        if (const auto found = newest_samples_.find(slot); found != newest_samples_.end()) {
            news.bodies.emplace_back(imported(found->second, frame.tick)).actor = std::move(actor);
        }
    };
    for (auto& [slot, state, parts] : owner->actors) {
        include(slot, std::move(state));
        for (const std::uint32_t part : parts) {
            if (newest_samples_.contains(part) && newest_samples_.contains(slot)) {
                news.parts[newest_samples_.at(part).body] = newest_samples_.at(slot).body;
            }
        }
    }
    for (const std::uint32_t slot : owner->others) {
        include(slot, std::nullopt);
    }
}

void Forecast::follow(const protocol::Retuning& retuning) {
    if (retuning_ == retuning) {
        return;
    }
    retuning_ = retuning;
    world_.set_flags(retuning.flags);
    tune_commands_.assign(1, {sim::BreakableCommand{sim::TuneBreaking{retuning.breaking}}});
    for (const sim::TunePreset& preset : retuning.presets) {
        tune_commands_.push_back({sim::BreakableCommand{preset}});
    }
}

// A frame can overtake a lost change. The car would then be put deep inside a wall that is still whole.
bool Forecast::has_news(const sim::Structure& structure) const {
    if (!news_) {
        return false;
    }
    const auto is_awaited = [&](const sim::ImportedBody& body) {
        return !structure.bodies().contains(body.id) && newest_samples_.at(slot_of(body.id)).tick > newest_change_;
    };
    return static_cast<double>(news_->tick - rewound_to_) > kLongestWaitForStructureSeconds * rules_.tick_rate() ||
           std::ranges::none_of(news_->bodies, is_awaited);
}

void Forecast::keep(std::span<const sim::BodyId> kept, const sim::Structure& structure, News& news) {
    const auto include = [&](sim::BodyId id) {
        const auto found = newest_samples_.find(slot_of(id));
        if (found != newest_samples_.end() && found->second.body == id && found->second.tick <= news.tick &&
            std::ranges::count(news.bodies, id, &sim::ImportedBody::id) == 0) {
            news.bodies.push_back(imported(found->second, news.tick));
        }
    };
    if (!news.bodies.empty() && !kept.empty()) {
        std::ranges::for_each(kept, include);
        // They land on what was near the actors a moment ago.
        std::ranges::for_each(fixed_, include);
    }
    fixed_.clear();
    for (const sim::ImportedBody& body : news.bodies) {
        const auto record = structure.bodies().find(body.id);
        if (record != structure.bodies().end() && record->second.motion == sim::Motion::kStatic &&
            fixed_.size() < sim::Vicinity::kMaxStatic) {
            fixed_.push_back(body.id);
        }
    }
}

void Forecast::rewind(const sim::Structure& structure, const ShownScene& scene, std::span<const sim::BodyId> kept) {
    News news = *std::exchange(news_, std::nullopt);
    keep(kept, structure, news);
    world_.take_assets(scene.assets(), [&](sim::AssetId id) { return scene.terrain(id); });
    if (!tune_commands_.empty()) {
        world_.step(std::exchange(tune_commands_, {}));
    }
    world_.rewind(news.tick, structure, news.bodies);
    rewound_to_ = news.tick;
    parts_ = news.parts;
    own_body_ = news.bodies.empty() ? sim::BodyId::kNone : news.bodies.front().id;
    const auto own = structure.bodies().find(own_body_);
    seat_ = own != structure.bodies().end() ? own->second.entity : player_;
    const auto seat = structure.entities().find(seat_);
    seat_kind_ = seat != structure.entities().end() ? std::optional(seat->second.def.kind) : std::nullopt;
    if (seat_ != player_ && is_passenger(structure, scene.bodies_of(player_))) seat_ = sim::EntityId::kNone;
    movers_.clear();
    for (const sim::ImportedBody& body : news.bodies) {
        const auto record = structure.bodies().find(body.id);
        // Another character is bumped into where it will be, but shown where it was, since shots are judged there.
        if (record != structure.bodies().end() && record->second.motion != sim::Motion::kStatic &&
            (!record->second.character || body.id == own_body_)) {
            // What the server moves along a path is where it says, like an actor, whether or not it is hit.
            movers_.push_back(
                {body.id, body.actor || record->second.motion == sim::Motion::kKinematic, record->second.entity});
        }
    }
}

std::optional<sim::Command> Forecast::command_at(sim::Tick tick, const InputAt& input_at) const {
    if (seat_ == sim::EntityId::kNone) {
        return std::nullopt;
    }
    // Who gets a place or a load is for the server to say: it alone knows who else wants them.
    protocol::PlayerInput input = input_at(tick);
    input.use = input.grab = input.toss = input.next_place = false;
    return protocol::command_for(seat_, *seat_kind_, input);
}

void Forecast::gather_hits() {
    const auto is_actor = [this](sim::EntityId entity) {
        return std::ranges::any_of(movers_,
                                   [entity](const Mover& mover) { return mover.is_actor && mover.entity == entity; });
    };
    // Only what is shown ahead is heard ahead.
    const auto is_shown = [&](const protocol::Hit& hit) {
        switch (hit.kind) {
            case Hit::Kind::kContact:
                return is_actor(hit.entities[0]) || is_actor(hit.entities[1]);
            case Hit::Kind::kDent:
            case Hit::Kind::kLanding:
                return is_actor(hit.entities[0]);
            case Hit::Kind::kBreak:
            case Hit::Kind::kShatter:
                return hit.group && world_.was_struck(hit.entities[1]);
            case Hit::Kind::kEffect:
                return world_.was_struck(hit.entities[0]);
            default:
                return false;
        }
    };
    std::vector<protocol::Hit> found;
    hit_finder_.find(world_.world(), found);
    for (protocol::Hit& hit : found) {
        if (is_shown(hit)) hits_.push_back({std::move(hit), rewound_to_, world_.tick() > furthest_tick_});
    }
    furthest_tick_ = std::max(furthest_tick_, world_.tick());
}

Forecast::Bodies Forecast::at(double tick, const InputAt& input_at) {
    const auto since = static_cast<double>(rewound_to_);
    if (!seat_kind_ || tick - since > kLongestForecastSeconds * rules_.tick_rate()) {
        return {};
    }
    const auto last_step = static_cast<sim::Tick>(std::max(tick, since));
    while (world_.tick() <= last_step) {
        for (Mover& mover : movers_) {
            mover.before = world_.tick() == last_step ? world_.motion(mover.id) : std::nullopt;
        }
        const auto command = command_at(world_.tick(), input_at);
        world_.step(command ? std::span(&*command, 1) : std::span<const sim::Command>{});
        gather_hits();
    }
    const double share = std::clamp(tick + 1 - static_cast<double>(world_.tick()), 0.0, 1.0);
    Bodies bodies;
    for (const Mover& mover : movers_) {
        if (const auto after = world_.motion(mover.id); after && mover.before) {
            Predicted& body = bodies[mover.id] = predicted_between(*mover.before, *after, share, rules_.tick_rate());
            body.is_actor = mover.is_actor;
            body.was_hit = world_.was_hit(mover.id);
        }
    }
    return bodies;
}

}  // namespace crumple::client
