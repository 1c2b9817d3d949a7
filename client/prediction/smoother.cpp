#include "client/prediction/smoother.h"

#include <algorithm>
#include <numeric>

#include "protocol/replication/quaternion.h"
#include "protocol/replication/real_numbers.h"

namespace crumple::client {

void Smoother::absorb(const sim::Pose& from, const sim::Pose& until, double rate) {
    const sim::Pose shown = applied_to(from);
    const protocol::Turn turn = protocol::turn_between(until.rotation, shown.rotation);
    const double before = distance();
    for (int axis = 0; axis < 3; ++axis) {
        offset_[axis] = protocol::real(shown.position[axis] - until.position[axis]);
        offset_[3 + axis] = static_cast<double>(turn[axis]) * 0x1p-30;
    }
    // A small correction must not hurry a long glide that is under way.
    if (protocol::real_length(from.position - until.position) >= before / 2) {
        rate_ = rate;
    }
}

void Smoother::advance(double seconds) {
    // The exact motion of a critically damped spring, so that the frame rate does not matter.
    const double decay = std::exp(-rate_ * seconds);
    for (std::size_t i = 0; i < offset_.size(); ++i) {
        const double drift = speed_[i] + rate_ * offset_[i];
        offset_[i] = (offset_[i] + drift * seconds) * decay;
        speed_[i] = (speed_[i] - rate_ * drift * seconds) * decay;
    }
}

void Smoother::keep_above(const sim::WorldPoint& start, const sim::WorldPoint& path, const std::array<double, 3>& up) {
    const auto height = [&up](const auto& v) { return std::inner_product(up.begin(), up.end(), v.begin(), 0.0); };
    const double lift = std::min(height(protocol::real(start - path)), 0.0) - height(offset_);
    for (int axis = 0; axis < 3; ++axis) {
        offset_[axis] += std::max(lift, 0.0) * up[axis];
    }
}

sim::Pose Smoother::applied_to(sim::Pose pose) const {
    protocol::Turn turn{};
    for (int axis = 0; axis < 3; ++axis) {
        pose.position[axis] += protocol::fixed<sim::Coordinate>(offset_[axis]);
        turn[axis] = std::llround(offset_[3 + axis] * 0x1p30);
    }
    pose.rotation = protocol::turned(pose.rotation, turn);
    return pose;
}

double Smoother::distance() const { return std::hypot(offset_[0], offset_[1], offset_[2]); }

bool Smoother::is_done() const {
    return std::ranges::all_of(offset_, [](double part) { return std::abs(part) < 2e-4; });
}

}  // namespace crumple::client
