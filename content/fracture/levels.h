#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "content/fracture/pieces.h"

namespace crumple::content {

/// A piece, or a chunk of those below it.
struct ChunkNode {
    /// An earlier one.
    std::size_t parent = 0;
    std::optional<std::size_t> piece;
};

/// A tree of the pieces, which are connected, with the whole first. Each level divides the chunks of the one above into
/// much the same number of connected cells.
std::vector<ChunkNode> nest_pieces(std::span<const Piece> pieces, int levels);

}  // namespace crumple::content
