#pragma once

#include <span>
#include <variant>

#include "protocol/assets/look.h"
#include "protocol/codec/type.h"
#include "sim/core/ids.h"

namespace crumple::protocol {

/// sRGB red, green and blue.
using Rgb = std::array<std::uint8_t, 3>;

/// Says what something looks like.
struct LookBinding {
    /// An entity; or every entity of an asset, or of the added type so named, that has no look of its own.
    std::variant<sim::EntityId, sim::AssetId, std::string> subject;
    /// The blob of a Look.
    std::optional<Digest> look;
    /// Only for an entity.
    std::optional<Rgb> colour;

    CRUMPLE_FIELDS(LookBinding, subject, look, colour)
};

/// The looks of a scene, or of what a command adds, packed for a client or a log.
struct LookSet {
    /// The first for a subject holds.
    std::vector<LookBinding> bindings;
    /// The looks and their images, each once.
    std::vector<Blob> blobs;

    bool empty() const { return bindings.empty() && blobs.empty(); }
    /// Returns the name by which to bind it. Throws InputError for a look that is not valid.
    Digest add(Look look);
    /// Adds the other's bindings after these, and the blobs that this lacks.
    void merge(const LookSet& other);
    /// Removes the bindings of these, which are in order.
    void forget(std::span<const sim::EntityId> entities);

    CRUMPLE_FIELDS(LookSet, bindings, blobs)
};

/// Paint that tells sixteen seats apart, and then repeats.
Rgb seat_colour(std::size_t seat);

}  // namespace crumple::protocol

CRUMPLE_DECLARE_TYPE(crumple::protocol::LookSet);
