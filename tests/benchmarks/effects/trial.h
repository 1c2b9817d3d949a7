// The trial that Crumple's cloth and Bullet's both take: a level square, held along one side, swings down in still air.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/benchmarks/meters.h"

namespace crumple::testing {

inline constexpr int kSide = 20;
inline constexpr float kWidth = 2;
inline constexpr float kDensity = 0.12F;
inline constexpr int kTrialFrames = 180;

using crumple::testing::thread_milliseconds;

struct TrialResult {
    double milliseconds_a_frame = 0;
    /// Of the edge along the weave that is stretched most in each frame, as the mean over the frames.
    double stretch = 0;
};

/// `position_of(row * kSide + column)` gives an array of three floats.
template <class Step, class PositionOf>
TrialResult take_trial(const Step& step, const PositionOf& position_of) {
    TrialResult result;
    for (int frame = 0; frame < kTrialFrames; ++frame) {
        const double start = thread_milliseconds();
        step();
        result.milliseconds_a_frame += (thread_milliseconds() - start) / kTrialFrames;
        const auto distance = [&](int from, int to) {
            const std::array<float, 3> a = position_of(from);
            const std::array<float, 3> b = position_of(to);
            return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
        };
        float longest = 0;
        for (int i = 0; i < kSide * kSide; ++i) {
            if (i % kSide > 0) longest = std::max(longest, distance(i, i - 1));
            if (i >= kSide) longest = std::max(longest, distance(i, i - kSide));
        }
        result.stretch += (longest * (kSide - 1) / kWidth - 1) / kTrialFrames;
    }
    return result;
}

TrialResult bullet_trial(int substeps, int iterations);

}  // namespace crumple::testing
