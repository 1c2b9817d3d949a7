#pragma once

#include <cstdint>
#include <iterator>
#include <type_traits>

#include "sim/math/reflection.h"

namespace crumple::sim {

/// A bijection that spreads every bit over the whole word: the finaliser of SplitMix64.
constexpr std::uint64_t scramble(std::uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

/// Hashes values, never memory, so the result is the same for any byte order and padding. It is not cryptographic.
///
/// Of a struct it takes the id and the value of each field that is not at its default. So appending a field changes no
/// hash until something sets it, and the logs that users have go on verifying.
class Hasher {
public:
    template <class... Values>
    Hasher& add(const Values&... values) {
        (add_one(values), ...);
        return *this;
    }

    /// The same as add(), for a value of any described type.
    void add_described(const reflection::Type& type, const void* value);

    std::uint64_t result() const { return scramble(state_); }

private:
    template <class T>
    void add_one(const T& value) {
        if constexpr (std::is_same_v<T, char>) {
            add_one(static_cast<unsigned char>(value));
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            state_ = (state_ ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
            state_ ^= state_ >> 29;
        } else if constexpr (FixedPoint<T>) {
            add_one(value.raw);
        } else if constexpr (WideNumber<T>) {
            add(value.mantissa(), value.exponent());
        } else if constexpr (!HasFields<T> && requires { std::begin(value); }) {
            add_one(std::size(value));
            for (const auto& element : value) add_one(element);
        } else {
            add_described(reflection::type_of<T>(), &value);
        }
    }
    template <class T>
    void add_one(const Vec3<T>& v) {
        add(v.x, v.y, v.z);
    }
    void add_one(const Quat& q) { add(q.x, q.y, q.z, q.w); }

    void add_fields(const reflection::Type& table, const void* value);
    void add_elements(const reflection::Type& element, const void* first, std::size_t count);

    std::uint64_t state_ = 0x243f6a8885a308d3;
};

/// The same as hash_of(), for a value of any described type.
std::uint64_t hash_described(const reflection::Type& type, const void* value);

template <class... Values>
std::uint64_t hash_of(const Values&... values) {
    return Hasher{}.add(values...).result();
}

}  // namespace crumple::sim
