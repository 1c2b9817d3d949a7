#pragma once

#include "client/drawing/store.h"
#include "protocol/assets/look_set.h"

namespace crumple::client::drawing {

/// A mesh in the making.
struct Patch {
    LookPart part;
    std::uint32_t material = 0;
    std::string node;
    Geometry geometry;
    std::optional<protocol::RigSkin> skin;
};
using Patches = std::vector<Patch>;

/// One for each part and material.
Patches patches_of(const Polygons& polygons, const std::string& node = {});

/// The looks that have come, still packed, and who has which.
class LookLibrary {
public:
    void add(protocol::LookSet looks);

    /// Only one whose blob is here. `type_name` is that of a type that a command added.
    std::optional<protocol::Digest> look_for(sim::EntityId entity, sim::AssetId asset,
                                             const std::string& type_name) const;
    std::optional<protocol::Rgb> colour_for(sim::EntityId entity) const;

    /// With its materials and images put in the store. A damaged look gives nothing.
    Patches unpack(const protocol::Digest& digest, Store& store, protocol::Rig* rig = nullptr) const;

private:
    using Subject = decltype(protocol::LookBinding::subject);

    std::uint32_t unpack(const protocol::LookImage& image, Store& store) const;

    std::map<Subject, protocol::LookBinding> bindings_;
    std::map<protocol::Digest, protocol::Blob> blobs_;
};

}  // namespace crumple::client::drawing
