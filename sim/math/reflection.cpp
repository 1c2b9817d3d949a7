#include "sim/math/reflection.h"

#include <algorithm>
#include <cstring>

#include "sim/math/hash.h"

namespace crumple::sim {

std::string_view take_field_name(std::string_view& names) {
    const std::string_view name = names.substr(0, names.find(','));
    names.remove_prefix(name.size());
    while (names.starts_with(',') || names.starts_with(' ')) names.remove_prefix(1);
    return name;
}

namespace reflection {
namespace {

template <class Signed>
std::uint64_t load_extended(const void* value, bool is_signed) {
    std::make_unsigned_t<Signed> bits;
    std::memcpy(&bits, value, sizeof bits);
    return is_signed ? static_cast<std::uint64_t>(std::int64_t{static_cast<Signed>(bits)}) : bits;
}

template <class Unsigned>
void store_lowest(void* value, std::uint64_t bits) {
    const auto lowest = static_cast<Unsigned>(bits);
    std::memcpy(value, &lowest, sizeof lowest);
}

bool equal_lists(const Type& type, const void* a, const void* b) {
    const Contents first = type.contents(a);
    const Contents second = type.contents(b);
    if (first.number != second.number || first.number == 0) return first.number == second.number;
    const Type& element = type.element();
    const std::size_t bytes = first.number * element.size;
    if (element.is_numeric()) return std::memcmp(first.data, second.data, bytes) == 0;
    for (std::size_t offset = 0; offset < bytes; offset += element.size) {
        const auto at = [offset](const Contents& list) { return static_cast<const std::byte*>(list.data) + offset; };
        if (!equal(element, at(first), at(second))) return false;
    }
    return true;
}

}  // namespace

std::uint64_t load_bits(const Type& type, const void* value) {
    switch (type.size) {
        case 1:
            return load_extended<std::int8_t>(value, type.is_signed);
        case 2:
            return load_extended<std::int16_t>(value, type.is_signed);
        case 4:
            return load_extended<std::int32_t>(value, type.is_signed);
        default:
            return load_extended<std::int64_t>(value, type.is_signed);
    }
}

void store_bits(const Type& type, void* value, std::uint64_t bits) {
    switch (type.size) {
        case 1:
            return store_lowest<std::uint8_t>(value, bits);
        case 2:
            return store_lowest<std::uint16_t>(value, bits);
        case 4:
            return store_lowest<std::uint32_t>(value, bits);
        default:
            return store_lowest<std::uint64_t>(value, bits);
    }
}

bool equal(const Type& type, const void* a, const void* b) {
    switch (type.kind) {
        case Kind::kText:
            return *static_cast<const std::string*>(a) == *static_cast<const std::string*>(b);
        case Kind::kList:
            return equal_lists(type, a, b);
        case Kind::kChoice: {
            const Contents first = type.contents(a);
            const Contents second = type.contents(b);
            return first.number == second.number &&
                   (first.data == nullptr || equal(type.members[first.number].type(), first.data, second.data));
        }
        case Kind::kTable:
            for (const Member& field : type.members) {
                if (!equal(field.type(), field.in(a), field.in(b))) return false;
            }
            return true;
        default:
            return std::memcmp(a, b, type.size) == 0;
    }
}

namespace describing {

Table::Table(const Type& outline, std::string_view names, std::initializer_list<DefaultField> fields,
             std::span<const void* const> unhashed)
    : type_(outline) {
    for (const DefaultField& field : fields) {
        const auto offset =
            static_cast<const std::byte*>(field.address) - static_cast<const std::byte*>(type_.defaults);
        Member member{field.type, take_field_name(names), static_cast<std::size_t>(offset), field.is_boxed};
        member.is_hashed = std::find(unhashed.begin(), unhashed.end(), field.address) == unhashed.end();
        member.default_hash = hash_described(field.type(), member.in(type_.defaults));
        members_.push_back(member);
    }
    type_.members = members_;
}

Table::~Table() = default;

}  // namespace describing
}  // namespace reflection
}  // namespace crumple::sim
