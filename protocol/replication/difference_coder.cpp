#include "protocol/replication/difference_coder.h"

#include <cstring>

#include "crumple/error.h"
#include "sim/math/hash.h"

namespace crumple::protocol {
namespace {

constexpr int kCoarseFractionBits = 8;
constexpr int kCoarseMantissaShift = 20;
constexpr std::size_t kQuatNumbers = 4;

/// The default of a type that is not a list or a choice. Those stay null, and contents_or_default() reads them.
const void* default_of(const Type& type) {
    static constexpr std::array<std::int64_t, 3> kZeros{};
    static constexpr sim::Quat kNoRotation;
    static const std::string no_text;
    if (type.is_numeric()) return type.fixed_count == kQuatNumbers ? static_cast<const void*>(&kNoRotation) : &kZeros;
    return type.kind == Kind::kText ? &no_text : type.defaults;
}

Contents contents_or_default(const Type& type, const void* value) {
    if (value != nullptr) return type.contents(value);
    if (type.kind == Kind::kList) return {nullptr, type.fixed_count.value_or(0)};
    return {nullptr, type.may_be_empty ? type.members.size() : 0};
}

/// Null if `first` is.
void* element_at(const Type& element, const void* first, std::size_t index) {
    if (first == nullptr) return nullptr;
    return static_cast<std::byte*>(const_cast<void*>(first)) + index * element.size;
}

bool matches_reference(const Type& type, const void* value, const void* reference) {
    if (reference == nullptr) reference = default_of(type);
    if (reference != nullptr || type.kind == Kind::kTable) return equal(type, value, reference);
    const auto [held, number] = type.contents(value);
    if (number != contents_or_default(type, nullptr).number) return false;
    if (type.kind == Kind::kChoice) return held == nullptr || matches_reference(type.members[0].type(), held, nullptr);
    for (std::size_t i = 0; i < number; ++i) {
        if (!matches_reference(type.element(), element_at(type.element(), held, i), nullptr)) return false;
    }
    return true;
}

void copy_reference(const Type& type, void* value, const void* reference) {
    if (reference == nullptr) reference = default_of(type);
    if (type.is_numeric()) {
        std::memcpy(value, reference, type.size);
    } else if (type.kind == Kind::kText) {
        *static_cast<std::string*>(value) = *static_cast<const std::string*>(reference);
    } else if (type.kind == Kind::kTable) {
        for (const Member& field : type.members) copy_reference(field.type(), field.in(value), field.in(reference));
    } else {
        const auto [source, number] = contents_or_default(type, reference);
        void* target = type.prepare(value, number);
        if (type.kind == Kind::kChoice) {
            if (target != nullptr) copy_reference(type.members[number].type(), target, source);
            return;
        }
        const Type& element = type.element();
        for (std::size_t i = 0; i < number; ++i) {
            copy_reference(element, element_at(element, target, i), element_at(element, source, i));
        }
    }
}

}  // namespace

DifferenceCoder::Path DifferenceCoder::branch(Path path, std::uint64_t index) {
    return sim::scramble(path + index + 1);
}

void DifferenceCoder::code_value(const Type& type, void* value, const void* reference, Path path) {
    if (reference == nullptr) reference = default_of(type);
    if (type.kind == Kind::kBool || type.kind == Kind::kInteger) {
        std::uint64_t coded = code_rounded(load_bits(type, value), load_bits(type, reference),
                                           type.fraction_bits - kCoarseFractionBits, path);
        if (type.kind == Kind::kBool) coded = coded != 0 ? 1 : 0;
        if (coded > type.last) throw InputError("a field has an unknown value");
        return store_bits(type, value, coded);
    }
    const bool differs = !matches_reference(type, value, reference);
    if (coder_.flag(models_[path].nonzero, differs)) {
        code_parts(type, value, reference, branch(path, 0));
    } else if (differs) {
        copy_reference(type, value, reference);
    }
}

void DifferenceCoder::code_parts(const Type& type, void* value, const void* reference, Path path) {
    switch (type.kind) {
        case Kind::kWide:
            return code_wide(value, reference, path);
        case Kind::kTuple:
            // A vector's axes are alike, so they share a model. A quaternion's numbers are not.
            for (std::size_t i = 0; i < *type.fixed_count; ++i) {
                const Type& number = type.element();
                code_value(number, element_at(number, value, i), element_at(number, reference, i),
                           type.fixed_count == kQuatNumbers ? branch(path, i) : path);
            }
            return;
        case Kind::kText:
            return code_text(*static_cast<std::string*>(value), *static_cast<const std::string*>(reference), path);
        case Kind::kList:
            return code_elements(type, value, reference, path);
        case Kind::kChoice:
            return code_choice(type, value, reference, path);
        default:
            for (std::size_t id = 0; id < type.members.size(); ++id) {
                const Member& field = type.members[id];
                code_value(field.type(), field.in(value), field.in(reference), branch(path, id));
            }
    }
}

void DifferenceCoder::code_wide(void* value, const void* reference, Path path) {
    // Every Wide has the same layout, whatever its dimension.
    sim::Number number;
    sim::Number known;
    std::memcpy(static_cast<void*>(&number), value, sizeof number);
    std::memcpy(static_cast<void*>(&known), reference, sizeof known);
    const auto mantissa = code_rounded(number.mantissa(), known.mantissa(), kCoarseMantissaShift, branch(path, 0));
    const auto exponent = code_number(number.exponent(), known.exponent(), branch(path, 1));
    number = sim::Number::scaled(static_cast<std::int32_t>(mantissa), static_cast<std::int32_t>(exponent));
    std::memcpy(value, &number, sizeof number);
}

void DifferenceCoder::code_text(std::string& text, const std::string& reference, Path path) {
    const std::uint64_t size = code_number(text.size(), reference.size(), path);
    for (std::size_t i = 0; i < size; ++i) {
        if (i == text.size()) text.push_back('\0');
        const char known = i < reference.size() ? reference[i] : i > 0 ? text[i - 1] : '\0';
        // Whether a plain char is signed depends on the machine.
        text[i] = static_cast<char>(
            code_number(static_cast<unsigned char>(text[i]), static_cast<unsigned char>(known), branch(path, 1)));
    }
    text.resize(static_cast<std::size_t>(size));
}

void DifferenceCoder::code_elements(const Type& type, void* value, const void* reference, Path path) {
    const Type& element = type.element();
    const Contents known = contents_or_default(type, reference);
    Contents own = type.contents(value);
    const std::uint64_t size = type.fixed_count ? own.number : code_number(own.number, known.number, path);
    for (std::size_t i = 0; i < size; ++i) {
        // Grown by one at a time, so that a false size runs out of input before it runs out of memory.
        if (i == own.number) own = {type.prepare(value, i + 1), i + 1};
        const void* before = i > 0 ? element_at(element, own.data, i - 1) : nullptr;
        code_value(element, element_at(element, own.data, i),
                   i < known.number ? element_at(element, known.data, i) : before,
                   type.fixed_count ? path : branch(path, 1));
    }
    if (own.number > size) type.prepare(value, static_cast<std::size_t>(size));
}

void DifferenceCoder::code_choice(const Type& type, void* value, const void* reference, Path path) {
    const Contents known = contents_or_default(type, reference);
    Contents own = type.contents(value);
    std::size_t index = 0;
    if (type.may_be_empty) {
        index = code_number(own.data != nullptr ? 1 : 0, 1, path) != 0 ? 0 : 1;
    } else {
        const std::uint64_t coded = code_number(own.number, known.number, path);
        if (coded >= type.members.size()) throw InputError("a field has an unknown kind");
        index = static_cast<std::size_t>(coded);
    }
    if (index != own.number) own.data = type.prepare(value, index);
    if (own.data == nullptr) return;
    code_value(type.members[index].type(), const_cast<void*>(own.data), index == known.number ? known.data : nullptr,
               branch(path, index));
}

std::uint64_t DifferenceCoder::code_rounded(std::uint64_t value, std::uint64_t reference, int shift, Path path) {
    if (!is_coarse_ || shift <= 0) return code_number(value, reference, path);
    const auto steps_of = [shift](std::uint64_t raw) {
        return ((static_cast<std::int64_t>(raw) >> (shift - 1)) + 1) >> 1;
    };
    return code_number(steps_of(value), steps_of(reference), path) << shift;
}

std::uint64_t DifferenceCoder::code_number(std::uint64_t value, std::uint64_t reference, Path path) {
    return reference + coder_.number(models_[path], static_cast<std::int64_t>(value - reference));
}

}  // namespace crumple::protocol
