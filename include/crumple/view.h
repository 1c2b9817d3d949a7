#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "crumple/character_view.h"
#include "crumple/client_types.h"
#include "crumple/effects.h"
#include "crumple/view_types.h"

namespace crumple {

namespace client {
class Presentation;
}

/// A world at one moment, for a game to draw. A client and a log's playback each hand one out, which lives as long as
/// they do, and which only the thread that is using them may use.
///
/// Spans, pointers and text are good until that owner next moves on. Each list is made when it is first asked for, so
/// one that is never read costs nothing. After that it costs only what has changed.
///
/// After a change of scene it shows the new one alone. Ids of entities and bodies then start again, but those of
/// meshes, materials and images go on, so copies that a game keeps by them stay right.
class View {
public:
    explicit View(client::Presentation& source) : source_(&source) {}

    /// The server's tick that is shown, with its fraction, and how many make a second.
    double tick() const;
    int tick_rate() const;

    /// In no particular order.
    std::span<const Entity> entities() const;
    std::span<const Body> bodies() const;
    std::span<const Flag> flags() const;
    std::span<const Hit> hits() const;
    /// Null if there is none with this id.
    const Entity* find_entity(std::uint32_t id) const;
    const Body* find_body(std::uint32_t id) const;
    /// It looks through them all, so keep the id.
    const Entity* find_entity_named(std::string_view name) const;
    /// The one that is no part or limb. Of a breakable's, it is the oldest.
    const Body* main_body_of(std::uint32_t entity) const;
    /// Nothing unless the entity is a character in a vehicle. Unlike characters(), it animates nobody.
    std::optional<Seating> seating_of(std::uint32_t entity) const;

    /// Cloth, glass, rope, debris and dust. The flags are among them. Unlike the rest, another thread may read these.
    Effects effects() const;

    /// Empty if the key is not set.
    std::string data(const std::string& key) const;
    /// In order of key.
    std::span<const DataItem> all_data() const;

    /// Every body, piece, part and wheel, in order of mesh, so that each run is one instanced draw.
    /// Terrain is tiles, whose meshes come and go so that the finest are at the effects' viewpoint, or else the
    /// client's, or else its seat.
    std::span<const Drawable> drawables() const;
    /// The collision shapes, in the same form, for an overlay.
    std::span<const Drawable> colliders() const;
    /// For an id that those lists or a material gave. Null once it is gone, when a copy on the GPU can go too.
    const RenderMesh* find_mesh(std::uint32_t id) const;
    const RenderMaterial* find_material(std::uint32_t id) const;
    const RenderImage* find_image(std::uint32_t id) const;

    /// The first thing along a ray, as it is shown. A character's limbs are those that the server judges shots by. It
    /// passes shattered windows, but goes by undented shapes, and meets no wheel.
    std::optional<RayHit> cast_ray(const Ray& ray) const;
    /// The same for a ball whose centre takes the path, as a camera needs. `distance` is how far it can go. It
    /// may leave what it starts in. To a ball, a character on its feet is a capsule, and no vehicle's window is open.
    /// Both throw InputError for a radius outside Sphere's range.
    std::optional<RayHit> sweep_sphere(const Ray& path, double radius) const;
    /// The bodies that a ball touches, in order of id. They are good until the next call.
    std::span<const Overlap> overlap_sphere(const Sphere& sphere) const;

    /// In order of body, as the rest are.
    std::span<const VehicleView> vehicles() const;
    std::span<const CharacterView> characters() const;
    /// Of every body that can dent, and of the parts that came off one.
    std::span<const DentLattice> lattices() const;
    std::span<const ZoneState> zones() const;
    std::span<const PaneState> panes() const;
    /// A broken lamp's state is kOpen.
    std::span<const PaneState> lamps() const;
    std::span<const BondLine> bonds() const;
    /// For a designer's overlay, and not for a game's own frames: it solves each structure that has changed, at once.
    std::span<const StressLine> stresses() const;
    /// For a game that draws water itself, in place of its drawable.
    std::span<const WaterView> waters() const;

private:
    friend class Changes;

    client::Presentation* source_;
};

}  // namespace crumple
