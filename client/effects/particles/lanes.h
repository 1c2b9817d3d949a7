// Particles four at a time, with each axis in a register of its own.
#pragma once

#include <cstdint>
#include <vector>

#include "client/effects/float4.h"

namespace crumple::client {

inline constexpr std::uint32_t kLanes = 4;

/// A vector for each of four particles.
struct Triple {
    Float4 x = {};
    Float4 y = {};
    Float4 z = {};

    static Triple all(Float4 v) { return {splat(v[0]), splat(v[1]), splat(v[2])}; }

    friend Triple operator+(const Triple& a, const Triple& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Triple operator-(const Triple& a, const Triple& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Triple operator*(const Triple& a, Float4 factors) { return {a.x * factors, a.y * factors, a.z * factors}; }
    friend Triple operator*(const Triple& a, float factor) { return a * splat(factor); }
};

inline Float4 dots(const Triple& a, const Triple& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

/// What shortens each vector to `most`, or 1 if it is no longer.
inline Float4 limiting_factors(const Triple& v, Float4 most) {
    return lowest(splat(1), most / square_roots(dots(v, v) + 1e-20F));
}

/// A rotation in the form that is quickest for many vectors.
class Turn {
public:
    explicit Turn(Float4 rotation)
        : x_(Triple::all(rotated(Float4{1, 0, 0, 0}, rotation))),
          y_(Triple::all(rotated(Float4{0, 1, 0, 0}, rotation))),
          z_(Triple::all(rotated(Float4{0, 0, 1, 0}, rotation))) {}

    Triple operator()(const Triple& v) const { return x_ * v.x + y_ * v.y + z_ * v.z; }

private:
    Triple x_;
    Triple y_;
    Triple z_;
};

/// Where each particle is kept. The first quarter of them fill lane 0 of every block, the next quarter lane 1, and so
/// on. So the four in a block are far apart, and in a regular mesh their four neighbours are side by side too.
struct Slots {
    explicit Slots(std::size_t count)
        : particles(static_cast<std::uint32_t>(count)), blocks((particles + kLanes - 1) / kLanes) {}

    std::uint32_t of(std::uint32_t particle) const { return particle % blocks * kLanes + particle / blocks; }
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

    Triple load(std::uint32_t slot) const { return {load4(x + slot), load4(y + slot), load4(z + slot)}; }
    void store(std::uint32_t slot, const Triple& v) const {
        store4(x + slot, v.x);
        store4(y + slot, v.y);
        store4(z + slot, v.z);
    }
    Float4 get(std::uint32_t slot) const { return Float4{x[slot], y[slot], z[slot], 0}; }
    void set(std::uint32_t slot, Float4 v) const {
        x[slot] = v[0];
        y[slot] = v[1];
        z[slot] = v[2];
    }
};

class Vectors {
public:
    explicit Vectors(const Slots& slots) : count_(slots.size()), floats_(3 * count_) {}

    VectorView view() { return {floats_.data(), floats_.data() + count_, floats_.data() + 2 * count_}; }
    Float4 get(std::uint32_t slot) const {
        return Float4{floats_[slot], floats_[count_ + slot], floats_[2 * count_ + slot], 0};
    }
    void turn(const Turn& by) {
        const VectorView all = view();
        for (std::uint32_t slot = 0; slot < count_; slot += kLanes) all.store(slot, by(all.load(slot)));
    }

private:
    std::size_t count_;
    std::vector<float> floats_;
};

}  // namespace crumple::client
