#pragma once

#include "client/drawing/cast.h"

namespace crumple::client::drawing {

/// Drawables, of which only the poses change from frame to frame.
class DrawList {
public:
    void clear() { entries_.clear(); }
    void add(const Figure& figure, const LookPart& part, const SharedMesh& mesh, const Float3& tint = {1, 1, 1},
             std::optional<Drawable::Kind> kind = std::nullopt);
    /// One that stays where it is, and whose mesh the caller keeps.
    void add(const Drawable& drawable) { entries_.push_back({drawable}); }
    /// After the last `add`.
    void sort();
    /// The figures that were added must not have changed since.
    void place(const ShownWorld& world);
    std::span<const Drawable> drawables() const { return drawables_; }

private:
    struct Entry {
        Drawable drawable;
        const Figure* figure = nullptr;
        SharedMesh mesh;
    };

    std::vector<Entry> entries_;
    std::vector<Drawable> drawables_;
};

/// Adds what every body looks like.
void list_looks(Cast& cast, const ShownWorld& world, DrawList& list);

/// Keeps the outlined meshes of collision shapes.
class Colliders {
public:
    /// The switches are the world's.
    void list(Cast& cast, const sim::DentSwitches& switches, DrawList& list);
    void clear() { meshes_.clear(); }

private:
    SharedMesh undented_mesh(const Mould& mould, const LookPart& part, Store& store);

    std::map<std::tuple<const Mould*, LookPart::Kind, std::uint32_t>, SharedMesh> meshes_;
};

}  // namespace crumple::client::drawing
