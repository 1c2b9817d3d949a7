#pragma once

#include <map>
#include <optional>
#include <string>

#include "protocol/assets/look_set.h"

namespace crumple::client {

/// The looks that have come for one scene, still packed, and who has which.
class LookLibrary {
public:
    void add(protocol::LookSet looks);
    void forget(sim::EntityId entity) { bindings_.erase(entity); }
    /// Only one whose blob is here. `type_name` is that of a type that a command added.
    std::optional<protocol::Digest> look_for(sim::EntityId entity, sim::AssetId asset,
                                             const std::string& type_name) const;
    std::optional<protocol::Rgb> colour_for(sim::EntityId entity) const;

    /// For a digest that `look_for` gave. A damaged look has nothing in it.
    protocol::Look unpack(const protocol::Digest& digest) const;
    /// Null if it has not come.
    const protocol::Blob* find(const protocol::Digest& digest) const;

private:
    using Subject = decltype(protocol::LookBinding::subject);

    std::map<Subject, protocol::LookBinding> bindings_;
    std::map<protocol::Digest, protocol::Blob> blobs_;
};

}  // namespace crumple::client
