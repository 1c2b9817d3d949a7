#pragma once

#include <array>
#include <cstdint>

#include "sim/math/assert.h"

namespace crumple::sim {

/// The features that last parted two hulls, which nearly always part them again. It is only a guess, checked before
/// it is used, so any value is safe.
struct AxisHint {
    enum class Kind : std::uint8_t { kNone, kFaceOfA, kFaceOfB, kEdges };

    Kind kind = Kind::kNone;
    /// The face, or A's edge.
    std::uint16_t first = 0;
    /// B's edge.
    std::uint16_t second = 0;
};

/// The hints of the few pairs of pieces at which two shapes meet. A pair that finds its place taken goes without.
using AxisHints = std::array<std::uint32_t, 16>;

/// One pair of pieces' place among the hints. From the low bits up, a word has the kind, both features and an owner.
class AxisHintPlace {
public:
    AxisHintPlace(AxisHints& hints, std::uint32_t piece_a, std::uint32_t piece_b)
        : word_(hints[(piece_a + 5 * piece_b) % hints.size()]), owner_((piece_a * 67 + piece_b) << kOwnerShift) {}

    AxisHint read() const {
        if ((word_ ^ owner_) >> kOwnerShift != 0) return {};
        const auto feature_at = [this](int shift) { return static_cast<std::uint16_t>(word_ >> shift & kFeatureMask); };
        return {static_cast<AxisHint::Kind>(word_ & 3U), feature_at(kFirstShift), feature_at(kSecondShift)};
    }

    void write(const AxisHint& hint) {
        CRUMPLE_ASSERT(hint.first <= kFeatureMask && hint.second <= kFeatureMask);
        word_ = static_cast<std::uint32_t>(hint.kind) | (hint.first & kFeatureMask) << kFirstShift |
                (hint.second & kFeatureMask) << kSecondShift | owner_;
    }

private:
    static constexpr std::uint32_t kFeatureMask = 511;
    static constexpr int kFirstShift = 2;
    static constexpr int kSecondShift = 11;
    static constexpr int kOwnerShift = 20;

    std::uint32_t& word_;
    std::uint32_t owner_;
};

}  // namespace crumple::sim
