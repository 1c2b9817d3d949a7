#include <span>

#include <flatbuffers/flatbuffer_builder.h>
#include <fmt/core.h>

#include "crumple/error.h"
#include "protocol/codec/flat.h"
#include "protocol/codec/flat_layout.h"
#include "protocol/codec/reflected.h"

namespace crumple::protocol {
namespace {

using Offset = flatbuffers::Offset<void>;

/// A buffer grows towards its start, so children come before their parents, and elements last to first.
class Writer {
public:
    explicit Writer(Vtables vtables) { builder_.DedupVtables(vtables == Vtables::kShared); }

    Bytes finish(const Reflected& root) {
        builder_.Finish(write(root));
        return {builder_.GetBufferPointer(), builder_.GetBufferPointer() + builder_.GetSize()};
    }

private:
    struct Slot {
        std::size_t id;
        Reflected value;
        Offset child;
    };

    Offset write(const Reflected& value) {
        if (value.kind() == Kind::kText) {
            require_room(value.text().size());
            return builder_.CreateString(value.text()).Union();
        }
        if (value.kind() == Kind::kList) return write_list(value);

        const std::size_t first = slots_.size();
        if (value.kind() == Kind::kTable) {
            const Reflected defaults(value.type(), value.type().defaults);
            for (std::size_t id = 0; id < value.size(); ++id) {
                if (value[id] != defaults[id]) add_slot(id, value[id]);
            }
        } else if (const auto chosen = value.chosen()) {
            add_slot(value.index(), *chosen);
        }
        return write_table(first);
    }

    void add_slot(std::size_t id, const Reflected& value) {
        const Offset child = is_inline(value.type()) ? Offset{} : write(value);
        slots_.push_back({id, value, child});
    }

    /// Makes a table of the slots from `first` on, the widest first so that it needs no padding.
    Offset write_table(std::size_t first) {
        require_room(0);
        const flatbuffers::uoffset_t start = builder_.StartTable();
        for (std::size_t alignment = sizeof(std::int64_t); alignment > 0; alignment /= 2) {
            for (const Slot& slot : std::span(slots_).subspan(first)) {
                if (slot_alignment(slot.value.type()) != alignment) continue;
                if (slot.child.IsNull()) {
                    push_inline(slot.value);
                } else {
                    builder_.PushElement(slot.child);
                }
                const auto id = static_cast<flatbuffers::voffset_t>(slot.id);
                builder_.TrackField(flatbuffers::FieldIndexToOffset(id), builder_.GetSize());
            }
        }
        slots_.erase(slots_.begin() + static_cast<std::ptrdiff_t>(first), slots_.end());
        return builder_.EndTable(start);
    }

    Offset write_list(const Reflected& list) {
        const Type& element = list.type().element();
        const std::size_t count = list.size();
        std::vector<Offset> children(is_inline(element) ? 0 : count);
        for (std::size_t i = children.size(); i-- > 0;) {
            children[i] = is_boxed_in_list(element) ? write_boxed(list[i]) : write(list[i]);
        }
        require_room(count * slot_size(element));
        if (!is_inline(element)) return builder_.CreateVector(children).Union();
        if (is_plain_byte(element) && count > 0) {
            const auto* bytes = static_cast<const std::uint8_t*>(list.elements());
            return builder_.CreateVector(bytes, count).Union();
        }

        const std::size_t alignment = slot_alignment(element);
        builder_.StartVector(count * element.size / alignment, alignment);
        for (std::size_t i = count; i-- > 0;) push_inline(list[i]);
        return builder_.EndVector(count);
    }

    Offset write_boxed(const Reflected& value) {
        add_slot(0, value);
        return write_table(slots_.size() - 1);
    }

    void push_inline(const Reflected& value) {
        if (value.kind() == Kind::kTuple) {
            for (std::size_t i = value.size(); i-- > 0;) push_inline(value[i]);
        } else if (value.kind() == Kind::kWide) {
            builder_.PushElement(value.wide().exponent());
            builder_.PushElement(value.wide().mantissa());
        } else if (value.type().size == 1) {
            builder_.PushElement(static_cast<std::uint8_t>(value.bits()));
        } else if (value.type().size == 2) {
            builder_.PushElement(static_cast<std::uint16_t>(value.bits()));
        } else if (value.type().size == 4) {
            builder_.PushElement(static_cast<std::uint32_t>(value.bits()));
        } else {
            builder_.PushElement(value.bits());
        }
    }

    void require_room(std::size_t bytes) const {
        constexpr std::size_t kLargestTable = 1 << 17;
        if (builder_.GetSize() + bytes + kLargestTable > kMaxBufferBytes) {
            throw InputError(fmt::format("the data is larger than the limit of {} MiB", kMaxBufferBytes >> 20));
        }
    }

    flatbuffers::FlatBufferBuilder builder_;
    /// A stack: the fields of every table that has been begun.
    std::vector<Slot> slots_;
};

}  // namespace

Bytes encode_table(const Type& type, const void* value, Vtables vtables) {
    return Writer(vtables).finish({type, value});
}

}  // namespace crumple::protocol
