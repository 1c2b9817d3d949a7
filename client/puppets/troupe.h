#pragma once

#include <map>

#include "client/drawing/cast.h"
#include "client/puppets/puppet.h"

namespace crumple::client::drawing {

/// Keeps a puppet for each character that is shown.
class Troupe {
public:
    explicit Troupe(const ShownWorld& world) : world_(world) {}

    /// Poses them all at the moment shown.
    void update(Cast& cast);
    std::span<const CharacterView> views() const { return views_; }
    void draw(const Store& store, std::vector<Drawable>& drawables) const;
    /// For when the assets are replaced.
    void clear();

private:
    /// Null for a character that cannot be drawn.
    const Costume* costume_for(const sim::EntityRecord& entity, Cast& cast);
    CharacterView describe(const sim::BodyRecord& record) const;

    const ShownWorld& world_;
    double tick_ = 0;
    std::map<std::pair<sim::AssetId, std::optional<protocol::Digest>>, std::unique_ptr<Costume>> costumes_;
    std::map<sim::EntityId, std::unique_ptr<Puppet>> puppets_;
    std::vector<CharacterView> views_;
};

}  // namespace crumple::client::drawing
