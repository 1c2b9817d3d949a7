#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "protocol/codec/range_coder.h"
#include "protocol/codec/type.h"

namespace crumple::protocol {

/// Codes any described value as its differences from another that both sides know.
///
/// Each place in the value has a model of its own, named by a hash of the path that leads there. Nothing marks which
/// fields are present, so both sides need the same definitions.
class DifferenceCoder {
public:
    using Path = std::uint64_t;
    using Models = std::unordered_map<Path, NumberModel>;

    /// A coarse one rounds, also the values that it encodes: a Fixed to 1/256, and a Wide to three digits.
    enum class Precision : std::uint8_t { kExact, kCoarse };

    DifferenceCoder(RangeCoder& coder, Models& models, Precision precision = Precision::kExact)
        : coder_(coder), models_(models), is_coarse_(precision == Precision::kCoarse) {}

    /// Encoding leaves `value` as it is. Decoding fills it in, and expects it to start as its default.
    template <class T>
    void code(T& value, const T& reference, Path path) {
        code_value(type_of<T>(), &value, &reference, path);
    }

    /// `reference_for(i)` is called once the elements before i are known, and may code a key to choose by.
    template <class T, class ReferenceFor>
    void code_list(std::vector<T>& list, Path path, const ReferenceFor& reference_for) {
        const std::uint64_t size = code_number(list.size(), 0, path);
        for (std::size_t i = 0; i < size; ++i) {
            // Grown by one at a time, so that a false size runs out of input before it runs out of memory.
            if (i == list.size()) list.emplace_back();
            code(list[i], reference_for(i), branch(path, 1));
        }
    }

    static Path branch(Path path, std::uint64_t index);

private:
    /// A null `reference` stands for the default of the type.
    void code_value(const Type& type, void* value, const void* reference, Path path);
    void code_parts(const Type& type, void* value, const void* reference, Path path);
    void code_wide(void* value, const void* reference, Path path);
    void code_text(std::string& text, const std::string& reference, Path path);
    void code_elements(const Type& type, void* value, const void* reference, Path path);
    void code_choice(const Type& type, void* value, const void* reference, Path path);
    std::uint64_t code_rounded(std::uint64_t value, std::uint64_t reference, int shift, Path path);
    std::uint64_t code_number(std::uint64_t value, std::uint64_t reference, Path path);

    RangeCoder& coder_;
    Models& models_;
    bool is_coarse_;
};

}  // namespace crumple::protocol
