#include "client/effects/debris/pane_set.h"

namespace crumple::client {
namespace {

/// How large it looks, and much more so just after a break.
float importance_of(const PaneSet::Entry& entry) {
    return entry.pane.area() / (4 + entry.distance * entry.distance) * (1 + 10 / (1 + entry.seconds_since_break));
}

struct Ranking {
    struct Choice {
        PaneSet::Entry* entry = nullptr;
        float importance = 0;
    };

    /// The most important with new damage, the most important with no pattern, and the least important with one.
    Choice newly_hit;
    Choice plain;
    Choice least;
    std::uint32_t patterns = 0;

    explicit Ranking(PaneSet& pane_set) {
        for (auto& [key, entry] : pane_set.panes) {
            const Choice choice{&entry, importance_of(entry)};
            const auto consider = [&](Choice& best, float sign) {
                if (best.entry == nullptr || sign * choice.importance > sign * best.importance) best = choice;
            };
            if (entry.pane.has_new_damage()) consider(newly_hit, 1);
            if (entry.pane.pattern()) {
                ++patterns;
                consider(least, -1);
            } else if (!entry.is_far) {
                consider(plain, 1);
            }
        }
    }
};

}  // namespace

void PaneSet::update(float seconds, const Visibility& visibility, const EffectsSettings& budgets,
                     Fragments& fragments) {
    constexpr float kShardsAcross = 16;
    for (auto& [key, entry] : panes) {
        entry.seconds_since_break += seconds > 0 ? seconds : 0;
        entry.distance = visibility.distance_to(entry.pane.centre());
        entry.is_far = !visibility.resolves(std::sqrt(entry.pane.area()) / kShardsAcross, entry.distance);
        if (entry.is_far && entry.pane.has_new_damage()) entry.pane.skip_cracking();
    }
    for (std::uint32_t breaks = 0;;) {
        const Ranking ranking(*this);
        // A pane takes another's place only by a margin, so that two do not take turns.
        const bool is_worth_a_pattern =
            ranking.patterns < budgets.broken_panes || ranking.plain.importance > 2 * ranking.least.importance;
        if (ranking.patterns > budgets.broken_panes) {
            ranking.least.entry->pane.recycle();
            continue;
        }
        if (breaks++ == budgets.breaks_per_frame) {
            return;
        }
        if (Entry* hit = ranking.newly_hit.entry) {
            hit->seconds_since_break = 0;
            hit->pane.crack(fragments);
        } else if (ranking.plain.entry != nullptr && is_worth_a_pattern) {
            ranking.plain.entry->pane.crack(fragments);
        } else {
            return;
        }
    }
}

void PaneSet::draw(FrameBuilder& builder) const {
    for (const auto& [key, entry] : panes) entry.pane.draw(builder, entry.distance, !entry.is_far);
}

}  // namespace crumple::client
