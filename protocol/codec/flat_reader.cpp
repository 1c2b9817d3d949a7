#include <algorithm>
#include <cstring>

#include <flatbuffers/base.h>
#include <flatbuffers/string.h>
#include <flatbuffers/verifier.h>
#include <fmt/core.h>

#include "crumple/error.h"
#include "protocol/codec/flat.h"
#include "protocol/codec/flat_layout.h"
#include "protocol/codec/reflected.h"

namespace crumple::protocol {
namespace {

using flatbuffers::soffset_t;
using flatbuffers::uoffset_t;
using flatbuffers::voffset_t;

template <class T>
void store(void* destination, T value) {
    std::memcpy(destination, &value, sizeof value);
}

/// Verifies each part of a buffer just before reading it. Places are offsets from the buffer's start.
class Reader {
public:
    // A table takes at least four bytes, so a buffer with more of them has shared some.
    Reader(ByteView bytes, const Type& root)
        : bytes_(bytes),
          verifier_(bytes.data(), bytes.size(), kMaxTableDepth, static_cast<uoffset_t>(bytes.size() / 4)),
          memory_left_(std::min<std::uint64_t>(std::uint64_t{bytes.size()} * kMaxDecodedRatio, kMaxDecodedBytes)),
          path_{root.name} {}

    /// Reads the value whose slot, in a table or a list, is at `place`.
    void read(const Type& type, std::size_t place, void* value) {
        if (is_inline(type)) {
            require(verifier_.VerifyAlignment(place, slot_alignment(type)) && verifier_.Verify(place, type.size));
            read_inline(type, place, value);
        } else if (type.kind == Kind::kText) {
            read_text(follow(place), *static_cast<std::string*>(value));
        } else if (type.kind == Kind::kList) {
            read_list(type, follow(place), value);
        } else {
            const Table table = enter(place);
            type.kind == Kind::kTable ? read_fields(type, table, value) : read_choice(type, table, value);
            verifier_.EndTable();
        }
    }

private:
    struct Table {
        std::size_t place;
        std::size_t field_offsets;
        std::size_t field_count;
    };

    [[noreturn]] void refuse(std::string_view cause) const {
        std::string path;
        for (const std::string_view name : path_) path += fmt::format("{}{}", path.empty() ? "" : ".", name);
        throw InputError(fmt::format("{}: {}", path, cause));
    }

    void require(bool verified) const {
        if (!verified) refuse("the data is malformed");
    }

    void reserve(std::uint64_t bytes) {
        if (bytes > memory_left_) refuse("the data would take too much memory for its size");
        memory_left_ -= bytes;
    }

    template <class T>
    T load(std::size_t place) const {
        T value;
        std::memcpy(&value, &bytes_[place], sizeof value);
        return flatbuffers::EndianScalar(value);
    }

    std::size_t follow(std::size_t place) const {
        const uoffset_t offset = verifier_.VerifyOffset(place);
        require(offset != 0);
        return place + offset;
    }

    Table enter(std::size_t slot) {
        const std::size_t place = follow(slot);
        require(verifier_.VerifyTableStart(&bytes_[place]));
        const std::size_t vtable = place - static_cast<std::size_t>(load<soffset_t>(place));
        constexpr std::size_t kHeaderEntries = 2;
        const std::size_t entries = load<voffset_t>(vtable) / sizeof(voffset_t);
        require(entries >= kHeaderEntries);
        return {place, vtable + kHeaderEntries * sizeof(voffset_t), entries - kHeaderEntries};
    }

    std::optional<std::size_t> find_field(const Table& table, std::size_t id) const {
        if (id >= table.field_count) return std::nullopt;
        const auto offset = load<voffset_t>(table.field_offsets + id * sizeof(voffset_t));
        return offset == 0 ? std::nullopt : std::optional(table.place + offset);
    }

    void read_fields(const Type& type, const Table& table, void* value) {
        type.prepare(value, 0);
        for (std::size_t id = 0; id < type.members.size(); ++id) {
            const std::optional<std::size_t> place = find_field(table, id);
            if (!place) continue;
            const Member& field = type.members[id];
            path_.push_back(field.name);
            read(field.type(), *place, field.in(value));
            path_.pop_back();
        }
        if (type.migrate != nullptr) type.migrate(value);
    }

    void read_choice(const Type& type, const Table& table, void* value) {
        for (std::size_t id = 0; id < type.members.size(); ++id) {
            if (const std::optional<std::size_t> place = find_field(table, id)) {
                read(type.members[id].type(), *place, type.prepare(value, id));
                return;
            }
        }
        if (table.field_count > type.members.size()) {
            refuse(fmt::format("alternative {} is unknown to this version of Crumple", table.field_count - 1));
        }
        require(type.may_be_empty);
        type.prepare(value, type.members.size());
    }

    void read_text(std::size_t place, std::string& text) {
        require(verifier_.Verify<uoffset_t>(place));
        const auto* string = reinterpret_cast<const flatbuffers::String*>(&bytes_[place]);
        require(verifier_.VerifyString(string));
        reserve(string->size());
        text.assign(string->c_str(), string->size());
    }

    void read_list(const Type& type, std::size_t place, void* value) {
        const Type& element = type.element();
        const std::size_t stride = slot_size(element);
        require(verifier_.VerifyVectorOrString(&bytes_[place], stride));
        const std::size_t count = load<uoffset_t>(place);
        if (type.fixed_count && count != *type.fixed_count) {
            refuse(fmt::format("has {} elements, not {}", count, *type.fixed_count));
        }
        reserve(std::uint64_t{count} * element.size);
        // The elements of a default list are not those of the stored one.
        type.prepare(value, 0);
        auto* elements = static_cast<std::byte*>(type.prepare(value, count));
        if (is_plain_byte(element) && count > 0) {
            std::memcpy(elements, &bytes_[place + sizeof(uoffset_t)], count);
            return;
        }
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t slot = place + sizeof(uoffset_t) + i * stride;
            void* destination = elements + i * element.size;
            if (is_boxed_in_list(element)) {
                if (const auto inner = find_field(enter(slot), 0)) read(element, *inner, destination);
                verifier_.EndTable();
            } else {
                read(element, slot, destination);
            }
        }
    }

    void read_inline(const Type& type, std::size_t place, void* value) const {
        if (type.kind == Kind::kTuple) {
            const Type& element = type.element();
            for (std::size_t offset = 0; offset < type.size; offset += element.size) {
                read_inline(element, place + offset, static_cast<std::byte*>(value) + offset);
            }
            return;
        }
        if (type.kind == Kind::kWide) {
            store(value, sim::Number::scaled(load<std::int32_t>(place), load<std::int32_t>(place + 4)));
            return;
        }
        if (type.size == 1) store(value, load<std::uint8_t>(place));
        if (type.size == 2) store(value, load<std::uint16_t>(place));
        if (type.size == 4) store(value, load<std::uint32_t>(place));
        if (type.size == 8) store(value, load<std::uint64_t>(place));
        if (const std::uint64_t bits = Reflected(type, value).bits(); bits > type.last) {
            refuse(fmt::format("value {} is unknown to this version of Crumple", bits));
        }
    }

    ByteView bytes_;
    flatbuffers::Verifier verifier_;
    std::uint64_t memory_left_;
    std::vector<std::string_view> path_;
};

}  // namespace

void decode_table(const Type& type, ByteView bytes, void* value) {
    if (bytes.size() > kMaxBufferBytes) {
        throw InputError(
            fmt::format("{}: the data is larger than the limit of {} MiB", type.name, kMaxBufferBytes >> 20));
    }
    // The verifier loads whole words, and a view into a packet can start anywhere.
    Bytes aligned;
    if (reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(uoffset_t) != 0) {
        aligned.assign(bytes.begin(), bytes.end());
        bytes = aligned;
    }
    Reader(bytes, type).read(type, 0, value);
}

}  // namespace crumple::protocol
