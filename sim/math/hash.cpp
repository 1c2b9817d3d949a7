#include "sim/math/hash.h"

#include <cstring>

namespace crumple::sim {

std::uint64_t hash_described(const reflection::Type& type, const void* value) {
    Hasher hasher;
    hasher.add_described(type, value);
    return hasher.result();
}

void Hasher::add_fields(const reflection::Type& table, const void* value) {
    for (std::size_t id = 0; id < table.members.size(); ++id) {
        const reflection::Member& field = table.members[id];
        if (!field.is_hashed) continue;
        // Comparing hashes, not values, also passes over a struct that differs only in what is not hashed.
        const std::uint64_t hash = hash_described(field.type(), field.in(value));
        if (hash != field.default_hash) add(id + 1, hash);
    }
    // No id is 0, so this marks the end: the next struct's fields cannot pass for this one's.
    add(0);
}

void Hasher::add_elements(const reflection::Type& element, const void* first, std::size_t count) {
    // The same result as below, without a dispatch for each of a height field's millions.
    if (element.kind == reflection::Kind::kInteger && element.size == 1 && !element.is_signed) {
        // Bytes may alias the state, which would then be stored after each.
        Hasher copy = *this;
        for (std::size_t index = 0; index < count; ++index)
            copy.add_one(static_cast<const std::uint8_t*>(first)[index]);
        *this = copy;
        return;
    }
    // Nor for each coordinate of a lattice, which a crash hashes on every tick.
    if (element.kind == reflection::Kind::kTuple && element.element().kind == reflection::Kind::kInteger &&
        element.element().size == sizeof(std::uint64_t)) {
        Hasher copy = *this;
        for (std::size_t at = 0; at < count * element.size; at += sizeof(std::uint64_t)) {
            std::uint64_t word = 0;
            std::memcpy(&word, static_cast<const std::byte*>(first) + at, sizeof word);
            copy.add_one(word);
        }
        *this = copy;
        return;
    }
    for (std::size_t index = 0; index < count; ++index) {
        add_described(element, static_cast<const std::byte*>(first) + index * element.size);
    }
}

void Hasher::add_described(const reflection::Type& type, const void* value) {
    using reflection::Kind;
    switch (type.kind) {
        case Kind::kBool:
        case Kind::kInteger:
            return add_one(load_bits(type, value));
        case Kind::kWide: {
            // Every Wide has the same layout, whatever its dimension.
            Number number;
            std::memcpy(static_cast<void*>(&number), value, sizeof number);
            return add_one(number);
        }
        case Kind::kTuple:
            return add_elements(type.element(), value, *type.fixed_count);
        case Kind::kText:
            return add_one(*static_cast<const std::string*>(value));
        case Kind::kList: {
            const auto [elements, count] = type.contents(value);
            add_one(count);
            // A list of a struct's own type is empty in its defaults, which are hashed before that type is whole.
            if (count > 0) add_elements(type.element(), elements, count);
            return;
        }
        case Kind::kChoice: {
            const auto [chosen, index] = type.contents(value);
            add_one(type.may_be_empty ? std::size_t{chosen != nullptr} : index);
            if (chosen != nullptr) add_described(type.members[index].type(), chosen);
            return;
        }
        case Kind::kTable:
            return add_fields(type, value);
    }
}

}  // namespace crumple::sim
