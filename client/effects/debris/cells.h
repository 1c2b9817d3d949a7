// Convex polygons in a pane's plane. They have integers only, so that every client cuts them in the same way.
#pragma once

#include <cstdint>
#include <vector>

namespace crumple::client {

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

}  // namespace crumple::client
