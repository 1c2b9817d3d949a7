#include "client/prediction/predictor.h"

#include <numbers>
#include <utility>

#include "client/math/from_fixed.h"
#include "client/scene/shown_scene.h"

namespace crumple::client {
namespace {

/// The springs' rates. A body that goes back to the server's picture falls behind by metres, so it takes longest: any
/// faster, and it would seem to reverse.
constexpr double kCorrectingRate = 14;
constexpr double kJoiningRate = 10;
constexpr double kLeavingRate = 4;
/// A greater correction is a teleport, and is not smoothed.
constexpr double kLargestCorrection = 4;

}  // namespace

void Predictor::update(double tick, const Forecast::InputAt& input_at, const sim::Structure& structure,
                       const ShownScene& scene) {
    seconds_passed_ = std::max(tick - std::exchange(tick_, tick), 0.0) / tick_rate_;
    predicted_ = forecast_.at(tick, input_at);
    superseded_.clear();
    has_rewound_ = forecast_.has_news(structure);
    if (!has_rewound_) {
        return;
    }
    forecast_.rewind(structure, scene, pieces_.bodies_to_keep(forecast_, structure));
    superseded_ = std::exchange(predicted_, forecast_.at(tick, input_at));
    if (const sim::BodyId own = forecast_.own_body(); superseded_.contains(own) && predicted_.contains(own)) {
        correction_ =
            protocol::real_length(superseded_.at(own).motion.pose.position - predicted_.at(own).motion.pose.position);
    }
}

void Predictor::show(const BorrowBody& borrow, const sim::Structure& structure, ShownScene& scene) {
    up_ = up_against(scene.gravity());
    show_bodies(borrow);
    const bool is_live = is_predicting();
    pieces_.show({forecast_, structure, scene, borrow, is_live ? forecast_.damage() : sim::ForeseenDamage{}, tick_,
                  seconds_passed_, has_rewound_});
    dents_.show(forecast_, predicted_, seconds_passed_, scene);
}

void Predictor::show_bodies(const BorrowBody& borrow) {
    for (const auto& [id, predicted] : predicted_) {
        if (predicted.is_actor || predicted.was_hit) {
            followed_.try_emplace(id);
        }
    }
    const Forecast::Parts& parts = forecast_.parts();
    for (auto entry = followed_.begin(); entry != followed_.end();) {
        Body* body = borrow(entry->first);
        const bool stays =
            can_be_moved(body) && (parts.contains(entry->first) || show_body(entry->first, entry->second, *body));
        entry = stays ? std::next(entry) : followed_.erase(entry);
    }
    for (const auto& [part, carrier] : parts) {
        if (Body* body = borrow(part); can_be_moved(body) && followed_.contains(carrier)) {
            show_part(part, followed_.at(carrier), *body);
        }
    }
}

void Predictor::show_part(sim::BodyId id, const Followed& carrier, Body& body) {
    const sim::Pose origin = origin_pose_of(body);
    if (largest_component(offset_between(carrier.sampled.position, origin.position)) > sim::limits::kMaxMovingReach) {
        return;
    }
    const sim::Pose carried{carrier.shown.to_world(carrier.sampled.to_local(origin.position)),
                            normalised(carrier.shown.rotation * inverse(carrier.sampled.rotation) * origin.rotation)};
    // Once it tears off, it glides back from here.
    followed_[id] = {.predicted = carried};
    place_pivot(body, at_pivot(carried, body));
    body.predicted = true;
}

bool Predictor::show_body(sim::BodyId id, Followed& followed, Body& body) {
    // What merely lies nearby is left where the server has it: whatever holds it up may not have been imported.
    const auto found = predicted_.find(id);
    const bool is_predicted = found != predicted_.end() && (found->second.is_actor || found->second.was_hit ||
                                                            (followed.predicted && !body.at_rest));
    const sim::Pose sampled = at_pivot(origin_pose_of(body), body);
    const sim::Pose path = is_predicted ? at_pivot(found->second.motion.pose, body) : sampled;

    Smoother& smoother = followed.smoother;
    smoother.advance(seconds_passed_);
    const auto superseded = superseded_.find(id);
    if (!followed.predicted) {
        smoother.absorb(sampled, path, kJoiningRate);
    } else if (superseded != superseded_.end()) {
        const sim::Pose old_path = at_pivot(superseded->second.motion.pose, body);
        smoother.absorb(old_path, path, is_predicted ? kCorrectingRate : kLeavingRate);
        if (is_predicted && protocol::real_length(old_path.position - path.position) > kLargestCorrection) {
            smoother = {};
        }
    } else if (!is_predicted) {
        smoother.absorb(at_pivot(*followed.predicted, body), path, kLeavingRate);
    }
    followed.predicted = is_predicted ? std::optional(found->second.motion.pose) : std::nullopt;
    if (is_predicted) {
        followed.glide_start = smoother.applied_to(path).position;
    } else if (followed.glide_start && body.wheels.empty()) {
        // A vehicle's offset is left to follow the slope of the road.
        smoother.keep_above(*followed.glide_start, path.position, up_);
    }

    body.predicted = is_predicted || !smoother.is_done();
    followed.sampled = sampled;
    followed.shown = smoother.applied_to(path);
    if (body.predicted) {
        place_pivot(body, followed.shown);
    }
    if (is_predicted) {
        show_motion(id, found->second, followed, body);
    } else {
        body.engine.reset();
        followed.wheel_rolls.clear();
    }
    return body.predicted;
}

void Predictor::show_motion(sim::BodyId id, const Forecast::Predicted& predicted, Followed& followed,
                            Body& body) const {
    const sim::BodyMotion& motion = predicted.motion;
    body.velocity = floats(motion.velocity);
    body.angular_velocity = floats(motion.angular_velocity);
    body.at_rest = body.at_rest && protocol::real_length(motion.velocity) < 0.01;
    for (std::size_t i = 0; i < std::min(body.wheels.size(), motion.wheels.size()); ++i) {
        Wheel& wheel = body.wheels[i];
        if (i == followed.wheel_rolls.size()) {
            followed.wheel_rolls.push_back(wheel.roll);
        }
        // The forecast's own angle would jump at each rewind.
        const double roll = followed.wheel_rolls[i] + predicted.wheel_spins[i] * seconds_passed_;
        wheel.roll = followed.wheel_rolls[i] = static_cast<float>(std::remainder(roll, 2 * std::numbers::pi));
        wheel.steer = static_cast<float>(protocol::real(motion.wheels[i].steer));
        wheel.drop = static_cast<float>(protocol::real(motion.wheels[i].drop));
        wheel.contact = motion.wheels[i].contact;
        wheel.spin = static_cast<float>(predicted.wheel_spins[i]);
    }
    if (const auto vehicle = forecast_.actor_state(id).vehicle) {
        body.engine = {static_cast<float>(protocol::real(vehicle->powertrain.rpm)), vehicle->powertrain.gear};
    }
}

}  // namespace crumple::client
