// Particles four at a time, with each axis in a register of its own.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

#include "client/math/vectors.h"

namespace crumple::client {

inline constexpr std::uint32_t kLanes = 4;

/// A float for each lane, through the vector extension that g++ and clang have for every processor.
using Lanes = float __attribute__((vector_size(16)));

inline Lanes splat(float value) { return Lanes{value, value, value, value}; }
inline Lanes lowest(Lanes a, Lanes b) { return a < b ? a : b; }
inline Lanes highest(Lanes a, Lanes b) { return a > b ? a : b; }

inline Lanes square_roots(Lanes v) {
#if defined(__SSE__)
    return _mm_sqrt_ps(v);
#else
    return Lanes{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])};
#endif
}

/// These two need no alignment.
inline Lanes load4(const float* from) {
    Lanes v;
    std::memcpy(&v, from, sizeof v);
    return v;
}
inline void store4(float* to, Lanes v) { std::memcpy(to, &v, sizeof v); }

/// Turns four points into all the x, all the y, all the z and the rest, or back.
inline std::array<Lanes, 4> transposed(const std::array<Lanes, 4>& rows) {
    const Lanes low01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    const Lanes low23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    const Lanes high01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    const Lanes high23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    return {__builtin_shufflevector(low01, low23, 0, 1, 4, 5), __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
            __builtin_shufflevector(high01, high23, 0, 1, 4, 5), __builtin_shufflevector(high01, high23, 2, 3, 6, 7)};
}

/// A vector for each of four particles.
struct LaneVector {
    Lanes x = {};
    Lanes y = {};
    Lanes z = {};

    static LaneVector all(const glm::vec3& v) { return {splat(v.x), splat(v.y), splat(v.z)}; }

    friend LaneVector operator+(const LaneVector& a, const LaneVector& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend LaneVector operator-(const LaneVector& a, const LaneVector& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend LaneVector operator*(const LaneVector& a, Lanes factors) {
        return {a.x * factors, a.y * factors, a.z * factors};
    }
    friend LaneVector operator*(const LaneVector& a, float factor) { return a * splat(factor); }
};

inline Lanes dots(const LaneVector& a, const LaneVector& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

/// What shortens each vector to `most`, or 1 if it is no longer.
inline Lanes limiting_factors(const LaneVector& v, Lanes most) {
    return lowest(splat(1), most / square_roots(dots(v, v) + 1e-20F));
}

/// A rotation in the form that is quickest for many vectors.
class LaneRotation {
public:
    explicit LaneRotation(const glm::quat& rotation)
        : x_(LaneVector::all(rotation * kLeft)),
          y_(LaneVector::all(rotation * kUp)),
          z_(LaneVector::all(rotation * kForward)) {}

    LaneVector operator()(const LaneVector& v) const { return x_ * v.x + y_ * v.y + z_ * v.z; }

private:
    LaneVector x_;
    LaneVector y_;
    LaneVector z_;
};

/// Where each particle is kept. The first quarter of them fill lane 0 of every block, the next quarter lane 1, and so
/// on. So the four in a block are far apart, and in a regular mesh their four neighbours are side by side too.
struct Slots {
    explicit Slots(std::size_t count)
        : particles(static_cast<std::uint32_t>(count)), blocks((particles + kLanes - 1) / kLanes) {}

    std::uint32_t of(std::uint32_t particle) const {
        // The quotient by `blocks`, which is below 4, without a division.
        const auto past = [&](std::uint32_t lanes) { return particle >= lanes * blocks ? 1U : 0U; };
        const std::uint32_t lane = past(1) + past(2) + past(3);
        return (particle - lane * blocks) * kLanes + lane;
    }
    std::uint32_t particle_in(std::uint32_t slot) const { return slot % kLanes * blocks + slot / kLanes; }
    /// The first slot after the blocks. It and the next three take what lanes with nothing to do read and write.
    std::uint32_t spare() const { return blocks * kLanes; }
    std::uint32_t size() const { return spare() + kLanes; }

    std::uint32_t particles;
    std::uint32_t blocks;
};

/// A vector for each slot. Loops keep a copy of this at hand, which no store can be thought to change.
struct VectorView {
    float* x;
    float* y;
    float* z;

    LaneVector load(std::uint32_t slot) const { return {load4(x + slot), load4(y + slot), load4(z + slot)}; }
    void store(std::uint32_t slot, const LaneVector& v) const {
        store4(x + slot, v.x);
        store4(y + slot, v.y);
        store4(z + slot, v.z);
    }
    glm::vec3 get(std::uint32_t slot) const { return {x[slot], y[slot], z[slot]}; }
    void set(std::uint32_t slot, const glm::vec3& v) const {
        x[slot] = v.x;
        y[slot] = v.y;
        z[slot] = v.z;
    }
};

class Vectors {
public:
    explicit Vectors(const Slots& slots) : count_(slots.size()), floats_(3 * count_) {}

    VectorView view() { return {floats_.data(), floats_.data() + count_, floats_.data() + 2 * count_}; }
    glm::vec3 get(std::uint32_t slot) const {
        return {floats_[slot], floats_[count_ + slot], floats_[2 * count_ + slot]};
    }
    void turn(const LaneRotation& by) {
        const VectorView all = view();
        for (std::uint32_t slot = 0; slot < count_; slot += kLanes) all.store(slot, by(all.load(slot)));
    }

private:
    std::size_t count_;
    std::vector<float> floats_;
};

}  // namespace crumple::client
