// Values on the heap that are copied, compared and destroyed through a table of functions. So a header that holds one
// needs only the name of its type, and a change to that type recompiles only the code that looks inside.
#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

#include "sim/math/assert.h"
#include "sim/math/reflection.h"

/// As CRUMPLE_DECLARE_TYPE and CRUMPLE_DEFINE_TYPE, for what a Boxed or a HeapVariant holds. The type may be incomplete
/// where it is declared.
#define CRUMPLE_DECLARE_BOXED(T) \
    CRUMPLE_DECLARE_TYPE(T);     \
    extern template const crumple::sim::BoxFunctions& crumple::sim::box_functions<T>()
#define CRUMPLE_DEFINE_BOXED(T) \
    CRUMPLE_DEFINE_TYPE(T);     \
    template const crumple::sim::BoxFunctions& crumple::sim::box_functions<T>()

namespace crumple::sim {

struct BoxFunctions {
    reflection::TypeLink type;
    void* (*create)();
    void* (*copy)(const void* value);
    void (*destroy)(void* value);
};

template <class T>
const BoxFunctions& box_functions() {
    static constexpr BoxFunctions kFunctions{
        reflection::type_of<T>, []() -> void* { return new T{}; },
        [](const void* value) -> void* { return new T(*static_cast<const T*>(value)); },
        [](void* value) { delete static_cast<T*>(value); }};
    return kFunctions;
}

/// A T that compares, hashes and is stored as a plain one is. One that was moved from may only be assigned to.
template <class T>
class Boxed {
public:
    Boxed() : value_(box_functions<T>().create()) {}
    template <std::same_as<T> Value>
    Boxed(Value value) : value_(new T(std::move(value))) {}
    Boxed(const Boxed& other) : value_(box_functions<T>().copy(other.value_)) {}
    Boxed(Boxed&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
    Boxed& operator=(Boxed other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    ~Boxed() { box_functions<T>().destroy(value_); }

    const T& operator*() const { return *static_cast<const T*>(value_); }
    const T* operator->() const { return static_cast<const T*>(value_); }

    bool operator==(const Boxed& other) const { return equal(reflection::type_of<T>(), value_, other.value_); }

private:
    /// Member::in() counts on this being all that there is.
    void* value_;
};

/// A std::variant for alternatives of very different sizes: it takes only the room of the one that it holds.
/// It copies, compares, hashes and is stored exactly as a std::variant is. One that was moved from holds nothing, and
/// may only be assigned to.
template <class First, class... Others>
class HeapVariant {
public:
    static constexpr std::size_t kAlternatives = 1 + sizeof...(Others);

    HeapVariant() : value_(functions(0).create()) {}

    template <class T>
        requires(std::same_as<T, First> || ... || std::same_as<T, Others>)
    HeapVariant(T value) : value_(new T(std::move(value))), index_(index_of<T>()) {}

    HeapVariant(const HeapVariant& other) : value_(functions(other.index_).copy(other.value_)), index_(other.index_) {}
    HeapVariant(HeapVariant&& other) noexcept : value_(std::exchange(other.value_, nullptr)), index_(other.index_) {}
    HeapVariant& operator=(HeapVariant other) noexcept {
        std::swap(value_, other.value_);
        std::swap(index_, other.index_);
        return *this;
    }
    ~HeapVariant() { functions(index_).destroy(value_); }

    std::size_t index() const { return index_; }

    template <class T>
    bool holds() const {
        return index_ == index_of<T>();
    }

    /// Null if it holds another alternative.
    template <class T>
    const T* get_if() const {
        return holds<T>() ? &get<T>() : nullptr;
    }
    template <class T>
    T* get_if() {
        return holds<T>() ? &get<T>() : nullptr;
    }

    /// It must hold this alternative.
    template <class T>
    const T& get() const {
        CRUMPLE_ASSERT(holds<T>());
        return *static_cast<const T*>(value_);
    }
    template <class T>
    T& get() {
        CRUMPLE_ASSERT(holds<T>());
        return *static_cast<T*>(value_);
    }

    template <class Visitor>
    decltype(auto) visit(Visitor&& visitor) const {
        return visit_among<Visitor, First, Others...>(visitor);
    }

    reflection::Contents contents() const { return {value_, index_}; }

    /// Makes it the default of the alternative with this index, which is under kAlternatives, and returns where that
    /// is.
    void* reset_to(std::size_t index) {
        CRUMPLE_ASSERT(index < kAlternatives);
        void* fresh = functions(index).create();
        functions(index_).destroy(value_);
        index_ = static_cast<std::uint8_t>(index);
        return value_ = fresh;
    }

    bool operator==(const HeapVariant& other) const {
        return index_ == other.index_ && equal(functions(index_).type(), value_, other.value_);
    }

private:
    static const BoxFunctions& functions(std::size_t index) {
        static constexpr const BoxFunctions& (*kOfEach[])() = {box_functions<First>, box_functions<Others>...};
        return kOfEach[index]();
    }

    template <class T>
    static consteval std::uint8_t index_of() {
        static_assert((std::same_as<T, First> || ... || std::same_as<T, Others>));
        std::uint8_t index = 0;
        static_cast<void>((std::same_as<T, First> || ... || (++index, std::same_as<T, Others>)));
        return index;
    }

    template <class Visitor, class T, class... Rest>
    decltype(auto) visit_among(Visitor& visitor) const {
        if constexpr (sizeof...(Rest) > 0) {
            if (!holds<T>()) return visit_among<Visitor, Rest...>(visitor);
        }
        return visitor(get<T>());
    }

    void* value_;
    std::uint8_t index_ = 0;
};

}  // namespace crumple::sim
