#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/random.h"

namespace crumple::sim::glass {

// Convex polygons in a pane's plane. The world and every client cut them in the same way.

inline constexpr std::int64_t kPaneUnitsPerMetre = 1 << 16;
/// From the origin on each axis. It keeps every product within 64 bits.
inline constexpr std::int64_t kPaneReach = 1 << 22;

struct PanePoint {
    std::int64_t x = 0;
    std::int64_t y = 0;

    friend bool operator==(const PanePoint&, const PanePoint&) = default;
    friend PanePoint operator+(PanePoint a, PanePoint b) { return {a.x + b.x, a.y + b.y}; }
    friend PanePoint operator-(PanePoint a, PanePoint b) { return {a.x - b.x, a.y - b.y}; }
    PanePoint scaled(std::int64_t times, std::int64_t over) const { return {x * times / over, y * times / over}; }
};

/// Positive if `b` points to the left of `a`.
inline std::int64_t turn_of(PanePoint a, PanePoint b) { return a.x * b.y - a.y * b.x; }
inline std::int64_t squared_length(PanePoint v) { return v.x * v.x + v.y * v.y; }
/// Rounded down.
std::int64_t whole_root(std::int64_t square);

struct CellCorner {
    static constexpr int kCrack = -1;

    PanePoint point;
    /// The side of the pane that the edge from here to the next corner lies along, or kCrack.
    int side = kCrack;

    friend bool operator==(const CellCorner&, const CellCorner&) = default;
};

/// Anticlockwise. One with no area is empty.
using Cell = std::vector<CellCorner>;

std::int64_t area_of(const Cell& cell);
/// The mean of the corners.
PanePoint middle_of(const Cell& cell);
bool encloses(const Cell& cell, PanePoint point);

struct CellHalves {
    Cell left;
    Cell right;
};

/// Along the line through a point.
CellHalves cut(const Cell& cell, PanePoint through, PanePoint direction);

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
    Random random_;
    std::vector<GlassHit> hits_;
    std::vector<Shard> shards_;
    std::size_t knocked_out_ = 0;
};

}  // namespace crumple::sim::glass
