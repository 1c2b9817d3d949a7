#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "client/effects/debris/cells.h"
#include "sim/math/random.h"

namespace crumple::client {

/// How a kind of glass breaks. Lengths are in a pane's units.
struct CrackRules {
    static constexpr std::size_t kMostLostIfReinforced = 8;

    /// Rings and long spokes around the hit, or else small blocks all over.
    bool is_web = true;
    /// Of the largest shards. A pane that is large for it has larger ones.
    std::int64_t shard_size = kPaneUnitsPerMetre * 3 / 10;
    /// How far from the frame a shard can reach and stay.
    std::int64_t hold = kPaneUnitsPerMetre * 3 / 10;
    /// It hangs together as long as any of its frame holds it.
    bool is_reinforced = false;
};

struct GlassHit {
    PanePoint point;
    std::int64_t tick = 0;
    bool is_blast = false;
    /// It came from the side that the pane's normal faces.
    bool is_from_front = false;

    friend bool operator==(const GlassHit&, const GlassHit&) = default;
};

/// The shards that hits make of a pane. The same outline, rules, seed and hits give the same shards on any machine.
class CrackPattern {
public:
    struct Shard {
        Cell cell;
        bool is_knocked_out = false;
        /// For the owner, which has let it fall. It has no effect on the pattern.
        bool has_fallen = false;

        friend bool operator==(const Shard&, const Shard&) = default;
    };

    /// The outline has an area, and is within kPaneReach.
    CrackPattern(const Cell& outline, const CrackRules& rules, std::uint64_t seed);

    /// Returns false, and changes nothing, for a hit that nearly repeats an earlier one.
    bool add(GlassHit hit);
    /// Whether it stays in the pane. An open pane keeps only what is held by the sides whose bits are set.
    bool stays(const Shard& shard, bool is_open, std::uint64_t held_sides) const;

    bool is_cracked() const { return !hits_.empty(); }
    std::span<const Shard> shards() const { return shards_; }
    std::span<Shard> shards() { return shards_; }

private:
    PanePoint onto_pane(PanePoint point) const;
    void crack_around(const Cell& cell, PanePoint centre, int spokes, std::vector<Cell>& cells);
    void dice(const Cell& cell, PanePoint centre, std::vector<Cell>& cells);
    void leave_teeth(std::vector<Cell>& cells);
    void knock_out(const GlassHit& hit);

    Cell outline_;
    CrackRules rules_;
    /// Of a square of the pane's area.
    std::int64_t size_;
    sim::Random random_;
    std::vector<GlassHit> hits_;
    std::vector<Shard> shards_;
    std::size_t knocked_out_ = 0;
};

}  // namespace crumple::client
