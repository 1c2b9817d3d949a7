#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "client/effects/debris/fragments.h"
#include "client/math/dent_field.h"
#include "sim/breakables/pane.h"

namespace crumple::client {

using sim::glass::Cell;
using sim::glass::CellCorner;
using sim::glass::CrackPattern;
using sim::glass::CrackRules;
using sim::glass::GlassHit;
using sim::glass::kPaneUnitsPerMetre;
using sim::glass::PanePoint;

struct GlassType {
    CrackRules rules;
    Colour colour = {190, 215, 220, 70};
};

struct PaneShape {
    /// Corner n begins side n.
    Cell outline;
    /// In the frame of the body that carries it: the outline's origin, and its axes.
    glm::vec3 origin = {};
    glm::vec3 x_axis = {1, 0, 0};
    glm::vec3 y_axis = {0, 1, 0};
    float thickness = 0;

    glm::vec3 normal() const { return cross(x_axis, y_axis); }
    glm::vec3 place_of(PanePoint point) const {
        return origin + (x_axis * static_cast<float>(point.x) + y_axis * static_cast<float>(point.y)) /
                            static_cast<float>(kPaneUnitsPerMetre);
    }
};

/// What the server knows of a pane.
struct PaneDamage {
    std::vector<GlassHit> hits;
    bool is_open = false;
    /// Bit n is set while the frame holds side n.
    std::uint64_t held_sides = 0;

    friend bool operator==(const PaneDamage&, const PaneDamage&) = default;
};

/// How the body that carries a pane stands and moves.
struct PaneMount {
    Frame frame;
    glm::vec3 velocity = {};
    /// Null if it has none.
    const DentField* dents = nullptr;
    std::uint32_t dent_revision = 0;
};

/// One damaged pane. With a pattern it has every crack, and without one it only looks broken.
class Pane {
public:
    Pane(std::uint32_t entity, PaneShape shape, const GlassType& type, std::uint64_t seed);

    /// Damage that is not `is_new` happened before the client looked, so no shards fall from it.
    void set_damage(PaneDamage damage, bool is_new);
    bool has_new_damage() const { return shown_ != wanted_; }
    /// Works out the pattern if it has none, and then any new damage, whose shards fall.
    void crack(Fragments& fragments);
    /// Shows any new damage at once, with no pattern and no shards.
    void skip_cracking();
    void recycle();
    const std::optional<CrackPattern>& pattern() const { return pattern_; }

    /// Cracks are wider at a distance, so that they still show.
    void draw(FrameBuilder& builder, float distance, bool with_cracks = true) const;

    Place centre() const { return mount.frame.to_world(shape_.place_of(middle_)); }
    float area() const { return area_; }

    PaneMount mount;

private:
    /// What its vertices depend on, besides its damage.
    struct Appearance {
        glm::quat rotation = kNoRotation;
        std::uint32_t dent_revision = 0;
        float crack_width = 0;

        friend bool operator==(const Appearance&, const Appearance&) = default;
    };

    void redraw();
    void add_hits(const PaneDamage& damage, std::size_t first);
    void drop(const Cell& cell, std::uint64_t seed, Fragments& fragments) const;
    glm::vec3 dented_place_of(PanePoint point) const;
    std::array<float, 2> uv_of(PanePoint point) const;
    void draw_glass(FrameBuilder& builder, std::span<const CellCorner> cell, bool is_shard) const;
    void draw_crack(FrameBuilder& builder, PanePoint from, PanePoint to, float width) const;
    /// Calls visit(cell) for each piece of the simpler look.
    template <class Visit>
    void for_each_stand_in(const Visit& visit) const;
    /// The same for what is drawn now.
    template <class Visit>
    void for_each_cell(const Visit& visit) const;

    std::uint32_t entity_;
    PaneShape shape_;
    GlassType type_;
    std::uint64_t seed_;
    PanePoint middle_;
    float area_;
    /// Of the outline.
    Box bounds_;
    PaneDamage shown_;
    PaneDamage wanted_;
    std::optional<CrackPattern> pattern_;
    /// As it was last drawn.
    mutable Appearance appearance_;
    mutable Revision glass_revision_;
    mutable Revision crack_revision_;
};

}  // namespace crumple::client
