#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>

namespace crumple::sim {

/// A std::variant for alternatives of very different sizes: it takes only the room of the one that it holds.
/// It copies, compares, hashes and is stored exactly as a std::variant is. One that was moved from holds nothing, and
/// may only be assigned to.
template <class First, class... Others>
class HeapVariant {
public:
    static constexpr std::size_t kAlternatives = 1 + sizeof...(Others);

    HeapVariant() : HeapVariant(First{}) {}

    template <class T>
        requires(std::same_as<T, First> || ... || std::same_as<T, Others>)
    HeapVariant(T value) : box_(new Box<T>(std::move(value))), index_(index_of<T>()) {}

    HeapVariant(const HeapVariant& other) : box_(other.box_->copy()), index_(other.index_) {}
    HeapVariant(HeapVariant&&) noexcept = default;
    HeapVariant& operator=(HeapVariant other) noexcept {
        box_ = std::move(other.box_);
        index_ = other.index_;
        return *this;
    }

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
        return static_cast<const Box<T>&>(*box_).value;
    }
    template <class T>
    T& get() {
        return static_cast<Box<T>&>(*box_).value;
    }

    template <class Visitor>
    decltype(auto) visit(Visitor&& visitor) const {
        return visit_among<Visitor, First, Others...>(visitor);
    }

    /// Makes it the default of the alternative with this index, which is under kAlternatives, and returns where that
    /// is.
    void* reset_to(std::size_t index) {
        void* value = nullptr;
        const auto choose = [&]<class T>(std::type_identity<T>) {
            if (index == index_of<T>()) value = &(*this = T{}).template get<T>();
        };
        (choose(std::type_identity<First>{}), ..., choose(std::type_identity<Others>{}));
        return value;
    }

    template <class Self = HeapVariant>
    bool operator==(const std::type_identity_t<Self>& other) const {
        return index_ == other.index_ &&
               visit([&]<class T>(const T& value) { return value == other.template get<T>(); });
    }

private:
    struct AnyBox {
        virtual ~AnyBox() = default;
        virtual AnyBox* copy() const = 0;
    };

    template <class T>
    struct Box final : AnyBox {
        explicit Box(T initial) : value(std::move(initial)) {}
        AnyBox* copy() const override { return new Box(value); }

        T value;
    };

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

    std::unique_ptr<AnyBox> box_;
    std::uint8_t index_;
};

}  // namespace crumple::sim
