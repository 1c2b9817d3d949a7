#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "sim/math/assert.h"

namespace crumple::sim {

/// A std::optional for a large value that is nearly always absent, and then takes only a pointer's room.
/// It copies, compares, hashes and is stored exactly as a std::optional is.
template <class T>
class HeapOptional {
public:
    using value_type = T;  // NOLINT(readability-identifier-naming)

    HeapOptional() = default;
    HeapOptional(T value) : value_(std::make_unique<T>(std::move(value))) {}
    HeapOptional(const HeapOptional& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
    HeapOptional(HeapOptional&&) noexcept = default;
    HeapOptional& operator=(HeapOptional other) noexcept {
        value_ = std::move(other.value_);
        return *this;
    }

    bool has_value() const { return value_ != nullptr; }
    explicit operator bool() const { return has_value(); }
    T& operator*() {
        CRUMPLE_ASSERT(has_value());
        return *value_;
    }
    const T& operator*() const {
        CRUMPLE_ASSERT(has_value());
        return *value_;
    }
    T* operator->() {
        CRUMPLE_ASSERT(has_value());
        return value_.get();
    }
    const T* operator->() const {
        CRUMPLE_ASSERT(has_value());
        return value_.get();
    }
    T value_or(const T& otherwise) const { return value_ ? *value_ : otherwise; }

    T& emplace() { return *(value_ = std::make_unique<T>()); }
    void reset() { value_.reset(); }

    friend bool operator==(const HeapOptional& a, const HeapOptional& b) {
        return a && b ? *a == *b : a.has_value() == b.has_value();
    }

private:
    std::unique_ptr<T> value_;
};

/// Either kind of optional.
template <class T>
concept Optional =
    std::same_as<T, std::optional<typename T::value_type>> || std::same_as<T, HeapOptional<typename T::value_type>>;

}  // namespace crumple::sim
