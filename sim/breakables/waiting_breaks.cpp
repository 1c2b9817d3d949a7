#include "sim/breakables/waiting_breaks.h"

#include <algorithm>

#include "sim/breakables/breakable_edit.h"
#include "sim/core/blast.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

// One split serves all that follow the first entry with the same body and cause.
void release_next_batch(BreakableStore& store) {
    BreakQueue& queue = store.queue;
    const WaitingBreak first = queue.pop();
    // It may have been repaired or deleted since.
    if (!store.instance(first.entity)) return;
    const std::optional<Carrier> carrier = store.carrier(store.body_with(first.entity, first.group));
    if (!carrier || !carrier->holds_back(first.group)) return;
    const std::size_t room = queue.room(store.catalogue.cap());
    for (std::size_t taken = 1; taken < room && !queue.entries().empty(); ++taken) {
        const WaitingBreak& next = queue.entries().front();
        if (next.entity != first.entity || next.cause != first.cause || next.blast != first.blast ||
            !carrier->holds_back(next.group))
            break;
        queue.pop();
    }
    const std::vector<BodyId> before = store.core.bodies_of(first.entity);
    BreakableEdit edit(store, *carrier, first.cause);
    edit.split_again();
    edit.commit();
    if (!first.blast) return;
    std::vector<BodyId> released;
    std::ranges::set_difference(store.core.bodies_of(first.entity), before, std::back_inserter(released));
    push_bodies(store.core, *first.blast, released);
}

}  // namespace

void release_waiting_breaks(BreakableStore& store) {
    while (!store.queue.entries().empty() && store.queue.room(store.catalogue.cap()) > 0) release_next_batch(store);
    store.queue.end_tick();
}

void restore_waiting_breaks(BreakableStore& store, std::span<const WaitingBreak> waiting) {
    for (const WaitingBreak& entry : waiting) {
        require(!store.queue.has(entry.entity, entry.group) && entry.cause.kind.size() <= limits::kNameBytes,
                "the snapshot has a breakable with an impossible waiting break");
        if (entry.blast) validate(*entry.blast);
        store.queue.push(entry);
    }
}

}  // namespace crumple::sim
