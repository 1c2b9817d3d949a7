// The looks of a type's groups.
#pragma once

#include <optional>
#include <span>

#include "content/fracture/piece_meshes.h"
#include "content/reading/scene_builder.h"
#include "protocol/assets/look.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::content {

struct BakedType {
    sim::BreakableType type;
    /// Only groups that come from a model have meshes. Clients draw the others from their shapes.
    protocol::Look look;
};

const Keys& interior_keys();

/// The look of a model's pieces, one mesh for each group. `fracture` may have the interior keys.
protocol::Look look_of_pieces(const Model& model, std::span<const PieceMesh> meshes, const Field& fracture,
                              const std::string& surface);

/// Adds the meshes of `more`, with `shift` added to the index of each one's group. Materials and images are shared.
void append_look(protocol::Look& look, protocol::Look more, std::size_t shift);

}  // namespace crumple::content
