#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "sim/math/assert.h"

namespace crumple::sim {

/// A list of plain values that neither allocates nor clears its unused places.
template <class T, std::size_t Capacity>
class InlineVector {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    /// There must be room.
    void push_back(const T& value) {
        CRUMPLE_ASSERT(size_ < Capacity);
        push_back_or_drop(value);
    }
    /// For a caller that can do without whatever comes after the first `Capacity` values.
    void push_back_or_drop(const T& value) {
        if (size_ < Capacity) std::construct_at(begin() + size_++, value);
    }
    void clear() { size_ = 0; }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    T* begin() { return storage_.values; }
    T* end() { return begin() + size_; }
    const T* begin() const { return storage_.values; }
    const T* end() const { return begin() + size_; }
    T& operator[](std::size_t index) {
        CRUMPLE_ASSERT(index < size_);
        return begin()[index];
    }
    const T& operator[](std::size_t index) const {
        CRUMPLE_ASSERT(index < size_);
        return begin()[index];
    }

private:
    std::size_t size_ = 0;
    union Storage {
        Storage() {}
        T values[Capacity];
    } storage_;
};

}  // namespace crumple::sim
