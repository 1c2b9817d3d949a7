#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>

#include "protocol/bytes.h"

namespace crumple::protocol {

/// Appends `value` in little-endian order, as its lowest `size` bytes.
template <std::unsigned_integral T>
void put(Bytes& out, T value, std::size_t size = sizeof(T)) {
    for (std::size_t i = 0; i < size; ++i) {
        out.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
    }
}

inline void put(Bytes& out, ByteView bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); }

/// Reads little-endian fields. Past the end it yields zeros and stops being `ok`, so a caller checks once, at the end.
/// It does not throw, because junk datagrams are routine and must be cheap.
class WireReader {
public:
    explicit WireReader(ByteView bytes) : rest_(bytes) {}

    ByteView take(std::size_t size) {
        if (size > rest_.size()) {
            ok_ = false;
            rest_ = {};
            return {};
        }
        const ByteView taken = rest_.first(size);
        rest_ = rest_.subspan(size);
        return taken;
    }

    template <std::unsigned_integral T>
    T get(std::size_t size = sizeof(T)) {
        std::uint64_t value = 0;
        const ByteView bytes = take(size);
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            value |= std::uint64_t{bytes[i]} << (8 * i);
        }
        return static_cast<T>(value);
    }

    template <std::size_t kSize>
    void fill(std::array<std::uint8_t, kSize>& out) {
        std::ranges::copy(take(kSize), out.begin());
    }

    ByteView rest() const { return rest_; }
    bool ok() const { return ok_; }

private:
    ByteView rest_;
    bool ok_ = true;
};

}  // namespace crumple::protocol
