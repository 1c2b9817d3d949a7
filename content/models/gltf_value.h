#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "content/text/value.h"

namespace crumple::content {

/// A place in a glTF file's JSON, which may be absent. A getter that meets the wrong thing throws InputError with the
/// path to it, such as "meshes[2].primitives[0].indices".
class GltfValue {
public:
    explicit GltfValue(const Value& root) : value_(&root) {}
    // Out of line, since readers have hundreds of these as temporaries, and each inlined destructor is slow to compile.
    GltfValue(const GltfValue& other);
    GltfValue(GltfValue&& other) noexcept;
    GltfValue& operator=(const GltfValue& other);
    GltfValue& operator=(GltfValue&& other) noexcept;
    ~GltfValue();

    explicit operator bool() const { return value_ != nullptr; }
    /// Null if it is absent.
    const Value* value() const { return value_; }
    const std::string& path() const { return path_; }
    [[noreturn]] void fail(std::string_view cause) const;

    GltfValue operator[](std::string_view key) const;
    /// The length of a list, or 0 if it is absent.
    std::size_t size() const;
    GltfValue item(std::size_t index) const;
    /// The item of this list that `reference` holds the index of.
    GltfValue item(const GltfValue& reference) const;
    /// This as an index into `list`.
    std::size_t index_into(const GltfValue& list) const;

    /// A whole number from 0 to 2^31 - 1.
    std::size_t count() const;
    std::size_t count_or(std::size_t fallback) const { return *this ? count() : fallback; }
    double number_or(double fallback) const;
    bool is_true() const;
    /// Empty unless this is text.
    std::string_view text() const;

    template <std::size_t N>
    std::array<double, N> numbers_or(std::array<double, N> fallback) const {
        if (*this) read_numbers(fallback);
        return fallback;
    }

private:
    GltfValue(const Value* value, std::string path);
    void read_numbers(std::span<double> numbers) const;
    [[noreturn]] void expected(std::string_view what) const;

    const Value* value_;
    std::string path_;
};

}  // namespace crumple::content
