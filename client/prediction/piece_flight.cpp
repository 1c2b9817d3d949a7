#include "client/prediction/piece_flight.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "protocol/replication/quaternion.h"
#include "protocol/replication/real_numbers.h"

namespace crumple::client {
namespace {

/// The springs' rates. A piece that goes back to a moving body falls behind by metres, and must not seem to reverse.
constexpr double kPieceCorrectingRate = 12;
constexpr double kPieceReturningRate = 8;
constexpr double kPieceLeavingRate = 4;
/// No prediction is this far ahead, so a longer jump is a teleport.
constexpr double kLongestPieceGlide = 40;
/// Metres, and radians.
constexpr double kUnseenGap = 0.003;
constexpr double kUnseenTurn = 0.004;

double rate_for(PieceFlight::Guide guide) {
    if (guide == PieceFlight::Guide::kForecast) return kPieceCorrectingRate;
    return guide == PieceFlight::Guide::kFixedBody ? kPieceReturningRate : kPieceLeavingRate;
}

}  // namespace

Course Course::after(double seconds) const {
    Course later = *this;
    seconds = std::clamp(seconds, -1.0, 1.0);
    protocol::Turn turn{};
    for (int axis = 0; axis < 3; ++axis) {
        later.pose.position[axis] += protocol::fixed<sim::Coordinate>(velocity[axis] * seconds);
        // A turn is the tangent of a quarter of the angle, which is nearly that quarter.
        turn[axis] = std::llround(std::clamp(spin[axis] * seconds / 4, -0.5, 0.5) * 0x1p30);
    }
    later.pose.rotation = protocol::turned(pose.rotation, turn);
    return later;
}

Course Course::level(const std::array<double, 3>& up) const {
    Course held = *this;
    const double climb = std::min(std::inner_product(up.begin(), up.end(), velocity.begin(), 0.0), 0.0);
    for (int axis = 0; axis < 3; ++axis) held.velocity[axis] -= static_cast<float>(climb * up[axis]);
    return held;
}

void PieceFlight::follow(Guide guide, const Course& course, bool has_jumped, double seconds,
                         const std::array<double, 3>& up) {
    smoother_.advance(seconds);
    if (guide != guide_ || !is_on_spring_ || (has_jumped && guide != Guide::kForecast)) {
        // One that has only just come off sets out at its new speed, so that it moves in its first frame.
        const Course& rates = guide_ == Guide::kNone ? course : path_;
        const sim::Pose expected = Course{shown_, rates.velocity, rates.spin}.after(seconds).pose;
        smoother_ = {};
        smoother_.absorb(expected, course.pose, rate_for(guide));
        glide_start_ = expected.position;
    } else if (has_jumped) {
        smoother_.absorb(path_.after(seconds).pose, course.pose, rate_for(guide));
    }
    if (smoother_.distance() > kLongestPieceGlide) {
        smoother_ = {};
        glide_start_ = course.pose.position;
    }
    if (guide != Guide::kForecast) smoother_.keep_above(glide_start_, course.pose.position, up);
    guide_ = guide;
    path_ = course;
    shown_ = smoother_.applied_to(course.pose);
    is_on_spring_ = true;
}

void PieceFlight::coast(double seconds, const std::array<double, 3>& up) {
    guide_ = Guide::kCoasting;
    path_ = shown().level(up).after(seconds);
    shown_ = path_.pose;
    is_on_spring_ = false;
}

PieceFlight PieceFlight::part_at(const sim::Offset& local) const {
    PieceFlight part(shown().shifted(local));
    part.guide_ = guide_;
    return part;
}

bool PieceFlight::is_at(const sim::Pose& pose) const {
    const protocol::Turn turn = protocol::turn_between(shown_.rotation, pose.rotation);
    return protocol::real_length(shown_.position - pose.position) < kUnseenGap &&
           std::ranges::all_of(
               turn, [](std::int64_t part) { return 4 * std::abs(static_cast<double>(part)) < kUnseenTurn * 0x1p30; });
}

}  // namespace crumple::client
