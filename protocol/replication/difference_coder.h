#pragma once

#include <optional>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>

#include "crumple/error.h"
#include "protocol/codec/range_coder.h"
#include "sim/math/hash.h"
#include "sim/math/heap_optional.h"
#include "sim/math/heap_variant.h"

namespace crumple::protocol {

/// Codes any struct with CRUMPLE_FIELDS as its differences from another that both sides know.
///
/// Each place in the struct has a model of its own, named by a hash of the path that leads there. Nothing marks which
/// fields are present, so both sides need the same definitions.
class DifferenceCoder {
public:
    using Path = std::uint64_t;

    /// A coarse one rounds, also the values that it encodes: a Fixed to 1/256, and a Wide to three digits.
    enum class Precision : std::uint8_t { kExact, kCoarse };

    explicit DifferenceCoder(RangeCoder& coder, Precision precision = Precision::kExact)
        : coder_(coder), is_coarse_(precision == Precision::kCoarse) {}

    /// Encoding leaves `value` as it is. Decoding fills it in, and expects it to start as its default.
    template <class T>
    [[gnu::noinline]] void code(T& value, const T& reference, Path path) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            code_integer(value, reference, path);
        } else if constexpr (sim::FixedPoint<T>) {
            code_rounded(value.raw, reference.raw, T::kFractionBits - kCoarseFractionBits, path);
        } else if (coder_.flag(models_[path].nonzero, !(value == reference))) {
            code_parts(value, reference, branch(path, 0));
        } else {
            value = reference;
        }
    }

    /// `reference_for(i)` is called once the elements before i are known, and may code a key to choose by.
    template <class List, class ReferenceFor>
    void code_list(List& list, std::size_t reference_size, Path path, const ReferenceFor& reference_for) {
        std::uint64_t size = list.size();
        code_integer(size, std::uint64_t{reference_size}, path);
        for (std::size_t i = 0; i < size; ++i) {
            // Grown by one at a time, so that a false size runs out of input before it runs out of memory.
            if (i == list.size()) {
                list.push_back({});
            }
            code(list[i], reference_for(i), branch(path, 1));
        }
    }

    static Path branch(Path path, std::uint64_t index) { return sim::scramble(path + index + 1); }

private:
    static constexpr int kCoarseFractionBits = 8;
    static constexpr int kCoarseMantissaShift = 20;

    template <class T>
    void code_rounded(T& value, T reference, int shift, Path path) {
        if (!is_coarse_ || shift <= 0) {
            return code_integer(value, reference, path);
        }
        const auto steps_of = [shift](T raw) { return ((std::int64_t{raw} >> (shift - 1)) + 1) >> 1; };
        std::int64_t steps = steps_of(value);
        code_integer(steps, steps_of(reference), path);
        value = static_cast<T>(static_cast<std::uint64_t>(steps) << shift);
    }

    template <class T>
    void code_integer(T& value, T reference, Path path) {
        const std::uint64_t base = widened(reference);
        const std::uint64_t coded =
            base + coder_.number(models_[path], static_cast<std::int64_t>(widened(value) - base));
        if constexpr (sim::BoundedEnum<T>) {
            if (coded > widened(last_value(T{}))) {
                throw InputError("a field has an unknown value");
            }
        }
        value = static_cast<T>(coded);
    }

    /// Whether a plain char is signed depends on the machine.
    template <class T>
    static std::uint64_t widened(T value) {
        return static_cast<std::uint64_t>(
            static_cast<std::conditional_t<std::is_same_v<T, char>, unsigned char, T>>(value));
    }

    template <class Values, class References>
    void code_each(const Values& values, const References& references, Path path) {
        [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
            (code(std::get<kIndex>(values), std::get<kIndex>(references), branch(path, kIndex)), ...);
        }(std::make_index_sequence<std::tuple_size_v<Values>>{});
    }

    template <class T>
    void code_parts(T& value, const T& reference, Path path) {
        if constexpr (sim::HasFields<T>) {
            code_each(value.fields(), reference.fields(), path);
        } else if constexpr (sim::WideNumber<T>) {
            std::int32_t mantissa = value.mantissa();
            std::int32_t exponent = value.exponent();
            code_rounded(mantissa, reference.mantissa(), kCoarseMantissaShift, branch(path, 0));
            code_integer(exponent, reference.exponent(), branch(path, 1));
            value = T::scaled(mantissa, exponent);
        } else {
            const typename T::value_type blank{};
            code_list(value, reference.size(), path, [&](std::size_t i) -> const typename T::value_type& {
                if (i < reference.size()) {
                    return reference[i];
                }
                return i == 0 ? blank : value[i - 1];
            });
        }
    }

    template <class T>
    void code_parts(sim::Vec3<T>& value, const sim::Vec3<T>& reference, Path path) {
        for (int axis = 0; axis < 3; ++axis) {
            code(value[axis], reference[axis], path);
        }
    }

    void code_parts(sim::Quat& q, const sim::Quat& reference, Path path) {
        code_each(std::tie(q.x, q.y, q.z, q.w), std::tie(reference.x, reference.y, reference.z, reference.w), path);
    }

    template <class T, std::size_t kSize>
    void code_parts(std::array<T, kSize>& value, const std::array<T, kSize>& reference, Path path) {
        for (std::size_t i = 0; i < kSize; ++i) {
            code(value[i], reference[i], path);
        }
    }

    template <sim::Optional T>
    void code_parts(T& value, const T& reference, Path path) {
        bool present = value.has_value();
        code_integer(present, true, path);
        if (present) {
            const typename T::value_type blank{};
            code(value ? *value : value.emplace(), reference ? *reference : blank, branch(path, 0));
        }
    }

    template <class... Alternatives>
    void code_parts(std::variant<Alternatives...>& value, const std::variant<Alternatives...>& reference, Path path) {
        const std::uint64_t index = code_index(value.index(), reference.index(), sizeof...(Alternatives), path);
        [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
            ((index == kIndex ? code_alternative<kIndex>(value, reference, branch(path, kIndex)) : void()), ...);
        }(std::index_sequence_for<Alternatives...>{});
    }

    template <class... Alternatives>
    void code_parts(sim::HeapVariant<Alternatives...>& value, const sim::HeapVariant<Alternatives...>& reference,
                    Path path) {
        const std::size_t index = code_index(value.index(), reference.index(), sizeof...(Alternatives), path);
        if (index != value.index()) {
            value.reset_to(index);
        }
        value.visit([&]<class T>(const T& /*held*/) {
            const T blank{};
            const T* known = reference.template get_if<T>();
            code(value.template get<T>(), known != nullptr ? *known : blank, branch(path, index));
        });
    }

    std::size_t code_index(std::uint64_t index, std::uint64_t reference, std::size_t alternatives, Path path) {
        code_integer(index, reference, path);
        if (index >= alternatives) {
            throw InputError("a field has an unknown kind");
        }
        return static_cast<std::size_t>(index);
    }

    template <std::size_t kIndex, class Variant>
    void code_alternative(Variant& value, const Variant& reference, Path path) {
        const std::variant_alternative_t<kIndex, Variant> blank{};
        code(value.index() == kIndex ? std::get<kIndex>(value) : value.template emplace<kIndex>(),
             reference.index() == kIndex ? std::get<kIndex>(reference) : blank, path);
    }

    RangeCoder& coder_;
    bool is_coarse_;
    std::unordered_map<Path, NumberModel> models_;
};

}  // namespace crumple::protocol
