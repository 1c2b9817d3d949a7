#include "protocol/replication/frame_extras.h"

#include <algorithm>
#include <iterator>

#include "crumple/error.h"
#include "protocol/replication/difference_coder.h"

namespace crumple::protocol {
namespace {

constexpr std::uint8_t kHasTickTime = 1;
constexpr std::uint8_t kHasInputLead = 2;
constexpr std::uint8_t kHasOwnerState = 4;
constexpr std::uint8_t kHasHits = 8;

void code_owner_state(RangeCoder& coder, OwnerState& owner) {
    DifferenceCoder::Models models;
    DifferenceCoder(coder, models, DifferenceCoder::Precision::kCoarse).code(owner.actors, {}, 0);
    NumberModel gap(4);
    const auto count = static_cast<std::size_t>(coder.bits(6, owner.others.size()));
    static_assert(sim::Vicinity::kMaxLoose + sim::Vicinity::kMaxStatic < 64);
    owner.others.resize(count);
    std::uint32_t next = 0;
    for (std::uint32_t& slot : owner.others) {
        slot = next + static_cast<std::uint32_t>(coder.number(gap, std::int64_t{slot} - next));
        next = slot + 1;
    }
}

Bytes encode_owner_state(OwnerState& owner) {
    for (;; owner.actors.pop_back()) {
        RangeCoder coder;
        code_owner_state(coder, owner);
        if (Bytes bytes = coder.finish(); bytes.size() <= OwnerState::kMaxBytes || owner.actors.empty()) {
            return bytes;
        }
    }
}

}  // namespace

OwnerState owner_state_of(const sim::Vicinity& vicinity) {
    OwnerState owner;
    for (const auto& [body, state, parts] : vicinity.actors) {
        owner.actors.push_back({slot_of(body), state});
        std::ranges::transform(parts, std::back_inserter(owner.actors.back().parts), sim::slot_of);
    }
    for (const sim::BodyId body : vicinity.others) {
        owner.others.push_back(slot_of(body));
    }
    return owner;
}

Bytes write_extras(FrameExtras extras) {
    Bytes bytes{0};
    if (extras.pace) {
        bytes[0] |= kHasTickTime;
        put(bytes, extras.pace->tick_time);
        if (extras.pace->input_lead) {
            bytes[0] |= kHasInputLead;
            put(bytes, *extras.pace->input_lead);
        }
    }
    if (extras.owner) {
        bytes[0] |= kHasOwnerState;
        const Bytes owner = encode_owner_state(*extras.owner);
        put(bytes, static_cast<std::uint16_t>(owner.size()));
        put(bytes, owner);
    }
    if (!extras.hits.empty()) {
        bytes[0] |= kHasHits;
        put(bytes, static_cast<std::uint8_t>(extras.hits.size()));
        put(bytes, extras.hits);
    }
    return bytes;
}

FrameExtras read_extras(WireReader& in) {
    FrameExtras extras;
    const auto flags = in.get<std::uint8_t>();
    if ((flags & kHasTickTime) != 0) {
        extras.pace = Pace{.tick_time = in.get<std::uint16_t>()};
        if ((flags & kHasInputLead) != 0) {
            extras.pace->input_lead = in.get<std::uint16_t>();
        }
    }
    if ((flags & kHasOwnerState) != 0) {
        RangeCoder coder(in.take(in.get<std::uint16_t>()));
        code_owner_state(coder, extras.owner.emplace());
        if (extras.owner->actors.size() > sim::Vicinity::kMaxActors) {
            throw InputError("a frame has too many actors");
        }
    }
    if ((flags & kHasHits) != 0) {
        put(extras.hits, in.take(in.get<std::uint8_t>()));
    }
    if (!in.ok()) {
        throw InputError("a frame is cut short");
    }
    return extras;
}

}  // namespace crumple::protocol
