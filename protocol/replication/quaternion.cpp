#include "protocol/replication/quaternion.h"

#include <cmath>

namespace crumple::protocol {
namespace {

constexpr std::int64_t kOne = std::int64_t{1} << 30;

struct WideQuat {
    std::int64_t x, y, z, w;
};

std::int64_t rescaled(std::int64_t product) { return sim::shift_round(product, 30); }

WideQuat widened(const sim::Quat& q) { return {q.x.raw, q.y.raw, q.z.raw, q.w.raw}; }

WideQuat operator*(const WideQuat& a, const WideQuat& b) {
    return {rescaled(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y),
            rescaled(a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z),
            rescaled(a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x),
            rescaled(a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z)};
}

WideQuat quaternion_of(const Turn& turn) {
    const std::int64_t x = std::clamp(turn[0], -kOne, kOne);
    const std::int64_t y = std::clamp(turn[1], -kOne, kOne);
    const std::int64_t z = std::clamp(turn[2], -kOne, kOne);
    const std::int64_t square = rescaled(x * x + y * y + z * z);
    const std::int64_t scale = kOne * kOne / (kOne + square);
    return {rescaled(2 * x * scale), rescaled(2 * y * scale), rescaled(2 * z * scale),
            rescaled((kOne - square) * scale)};
}

}  // namespace

Turn turn_between(const sim::Quat& from, const sim::Quat& to) {
    const WideQuat q = widened(to) * widened(inverse(from));
    const std::int64_t scale = kOne * kOne / (q.w < 0 ? q.w - kOne : q.w + kOne);
    return {rescaled(q.x * scale), rescaled(q.y * scale), rescaled(q.z * scale)};
}

sim::Quat turned(const sim::Quat& from, const Turn& turn, int doublings) {
    WideQuat step = quaternion_of(turn);
    for (int i = 0; i < doublings; ++i) {
        step = step * step;
    }
    const WideQuat q = step * widened(from);
    // One Newton step towards unit length keeps rounding from building up along a chain of baselines.
    const std::int64_t scale = (3 * kOne - rescaled(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w)) / 2;
    const auto unit = [scale](std::int64_t part) { return sim::Ratio::from_raw(rescaled(part * scale)); };
    return {unit(q.x), unit(q.y), unit(q.z), unit(q.w)};
}

double angle_between(const sim::Quat& a, const sim::Quat& b) {
    const WideQuat q = widened(b) * widened(inverse(a));
    return 4 * std::sqrt(static_cast<double>(q.x * q.x + q.y * q.y + q.z * q.z)) /
           static_cast<double>(kOne + std::abs(q.w));
}

sim::Pose pose_between(const sim::Pose& from, const sim::Pose& until, double share) {
    sim::Pose pose = from;
    Turn turn = turn_between(from.rotation, until.rotation);
    for (int axis = 0; axis < 3; ++axis) {
        pose.position[axis].raw +=
            std::llround(share * static_cast<double>((until.position - from.position)[axis].raw));
        turn[axis] = std::llround(share * static_cast<double>(turn[axis]));
    }
    pose.rotation = turned(from.rotation, turn);
    return pose;
}

}  // namespace crumple::protocol
