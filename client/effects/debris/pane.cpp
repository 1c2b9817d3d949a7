#include "client/effects/debris/pane.h"

#include <algorithm>
#include <utility>

#include "client/effects/common/random_floats.h"

namespace crumple::client {
namespace {

glm::vec3 as_floats(PanePoint point) { return glm::vec3{static_cast<float>(point.x), static_cast<float>(point.y), 0}; }

float square_metres(const Cell& cell) {
    return static_cast<float>(area_of(cell)) / static_cast<float>(kPaneUnitsPerMetre * kPaneUnitsPerMetre);
}

bool follows_from(const PaneDamage& later, const PaneDamage& earlier) {
    const bool keeps_hits = later.hits.size() >= earlier.hits.size() &&
                            std::equal(earlier.hits.begin(), earlier.hits.end(), later.hits.begin());
    return keeps_hits && (!earlier.is_open || (later.is_open && (later.held_sides & ~earlier.held_sides) == 0));
}

}  // namespace

Pane::Pane(std::uint32_t entity, PaneShape shape, const GlassType& type, std::uint64_t seed)
    : entity_(entity),
      shape_(std::move(shape)),
      type_(type),
      seed_(seed),
      middle_(middle_of(shape_.outline)),
      area_(square_metres(shape_.outline)) {
    for (const CellCorner& corner : shape_.outline) bounds_.include(as_floats(corner.point));
}

void Pane::set_damage(PaneDamage damage, bool is_new) {
    // What breaks without a hit breaks from its middle.
    if (damage.hits.empty()) damage.hits.push_back({middle_});
    if (damage == wanted_) return;
    if (!is_new || !follows_from(damage, shown_)) {
        shown_ = damage;
        recycle();
    }
    wanted_ = std::move(damage);
}

void Pane::add_hits(const PaneDamage& damage, std::size_t first) {
    for (const GlassHit& hit : std::span(damage.hits).subspan(first)) pattern_->add(hit);
}

void Pane::crack(Fragments& fragments) {
    if (!pattern_) {
        pattern_.emplace(shape_.outline, type_.rules, seed_);
        add_hits(shown_, 0);
        for (CrackPattern::Shard& shard : pattern_->shards()) {
            shard.has_fallen = !pattern_->stays(shard, shown_.is_open, shown_.held_sides);
        }
    }
    add_hits(wanted_, shown_.hits.size());
    std::uint64_t seed = seed_;
    for (CrackPattern::Shard& shard : pattern_->shards()) {
        const bool falls = !pattern_->stays(shard, wanted_.is_open, wanted_.held_sides);
        if (falls && !shard.has_fallen) drop(shard.cell, ++seed, fragments);
        shard.has_fallen = falls;
    }
    shown_ = wanted_;
    redraw();
}

void Pane::skip_cracking() {
    shown_ = wanted_;
    recycle();
}

void Pane::recycle() {
    pattern_.reset();
    redraw();
}

void Pane::redraw() {
    glass_revision_ = {};
    crack_revision_ = {};
}

void Pane::drop(const Cell& cell, std::uint64_t seed, Fragments& fragments) const {
    constexpr float kGlassDensity = 2'500;
    RandomFloats floats(sim::scramble(seed));
    const GlassHit& hit = wanted_.hits.back();
    const glm::vec3 away = shape_.place_of(middle_of(cell)) - shape_.place_of(hit.point);
    const glm::vec3 through = hit.is_from_front ? -shape_.normal() : shape_.normal();
    // Without a new hit, it only drops out.
    const float blow = wanted_.hits.size() == shown_.hits.size() ? 0.7F : hit.is_blast ? 8 : 3;
    const float speed = blow * floats.between(0.6F, 1.2F) / (1 + length(away) * (hit.is_blast ? 0.5F : 2));
    const glm::vec3 velocity = through * speed + direction_of(away) * (speed / 4) + floats.vector(0.2F);

    // It starts clear of what is left of the pane, which may still be solid.
    Fragment shard{.material = EffectMaterial::kShard,
                   .entity = entity_,
                   .colour = type_.colour,
                   .frame = mount.frame.nested(through * (shape_.thickness / 2 + 0.005F), kNoRotation),
                   .velocity = mount.velocity + mount.frame.rotation * velocity,
                   .spin = floats.vector(2 + 3 * speed),
                   .mass = kGlassDensity * shape_.thickness * square_metres(cell)};
    // Broken edges catch the light, so a shard shows more than the pane did.
    shard.colour[3] = static_cast<std::uint8_t>((type_.colour[3] + 255) / 2);
    for (const CellCorner& corner : cell) {
        shard.corners.push_back({dented_place_of(corner.point), shape_.normal(), uv_of(corner.point)});
    }
    shard.close_face(0);
    fragments.add(shard);
}

glm::vec3 Pane::dented_place_of(PanePoint point) const {
    const glm::vec3 rest = shape_.place_of(point);
    return mount.dents == nullptr ? rest : rest + mount.dents->offset_at(rest);
}

std::array<float, 2> Pane::uv_of(PanePoint point) const {
    const glm::vec3 uv = (as_floats(point) - bounds_.low) / max(bounds_.high - bounds_.low, glm::vec3(1));
    return {uv[0], uv[1]};
}

void Pane::draw_glass(FrameBuilder& builder, std::span<const CellCorner> cell, bool is_shard) const {
    // Each shard sits at a slight angle of its own, which breaks up reflections.
    RandomFloats floats(sim::scramble(static_cast<std::uint64_t>(cell[0].point.x * 31 + cell[1].point.y)));
    const glm::vec3 normal = direction_of(shape_.normal() + floats.vector(is_shard ? 0.05F : 0));
    const glm::quat rotation = mount.frame.rotation;
    const std::span<EffectVertex> vertices = builder.add_polygon(cell.size());
    for (std::size_t i = 0; i < cell.size(); ++i) {
        write_vertex(vertices[i], rotation * dented_place_of(cell[i].point), rotation * normal, uv_of(cell[i].point),
                     type_.colour);
    }
}

void Pane::draw_crack(FrameBuilder& builder, PanePoint from, PanePoint to, float width) const {
    constexpr Colour kCrackColour = {250, 253, 255, 235};
    constexpr float kLift = 0.001F;
    const glm::quat rotation = mount.frame.rotation;
    const glm::vec3 normal = rotation * shape_.normal();
    const glm::vec3 start = rotation * dented_place_of(from) + normal * kLift;
    const glm::vec3 end = rotation * dented_place_of(to) + normal * kLift;
    const glm::vec3 inward = direction_of(cross(normal, end - start)) * std::min(width, length(end - start) / 4);
    const std::span<EffectVertex> vertices = builder.add_polygon(4);
    write_vertex(vertices[0], start, normal, {0, 0}, kCrackColour);
    write_vertex(vertices[1], end, normal, {1, 0}, kCrackColour);
    write_vertex(vertices[2], end + inward, normal, {1, 1}, kCrackColour);
    write_vertex(vertices[3], start + inward, normal, {0, 1}, kCrackColour);
}

// A pane that stands is a fan around its first hit. One that is open has teeth along the sides that are held.
template <class Visit>
void Pane::for_each_stand_in(const Visit& visit) const {
    constexpr int kPiecesEachSide = 4;
    const Cell& outline = shape_.outline;
    const bool stands = !shown_.is_open || (type_.rules.is_reinforced && shown_.held_sides != 0);
    const PanePoint hit = encloses(outline, shown_.hits[0].point) ? shown_.hits[0].point : middle_;
    sim::Random random{seed_};
    for (std::size_t side = 0; side < outline.size(); ++side) {
        const PanePoint start = outline[side].point;
        const PanePoint along = outline[(side + 1) % outline.size()].point - start;
        for (int piece = 0; piece < kPiecesEachSide && (stands || (shown_.held_sides >> side & 1) != 0); ++piece) {
            const PanePoint from = start + along.scaled(piece, kPiecesEachSide);
            const PanePoint to = start + along.scaled(piece + 1, kPiecesEachSide);
            const PanePoint root = (from + to).scaled(1, 2);
            const PanePoint tip = stands ? hit : root + (middle_ - root).scaled(5 + random.below(35), 100);
            visit(std::array<CellCorner, 3>{{{from, static_cast<int>(side)}, {to}, {tip}}});
        }
    }
}

template <class Visit>
void Pane::for_each_cell(const Visit& visit) const {
    if (!pattern_) return for_each_stand_in(visit);
    for (const CrackPattern::Shard& shard : pattern_->shards()) {
        if (!shard.has_fallen) visit(shard.cell);
    }
}

void Pane::draw(FrameBuilder& builder, float distance, bool with_cracks) const {
    const float width = std::clamp(distance * 0.0007F, 0.0015F, 0.008F);
    const Appearance now{mount.frame.rotation, mount.dent_revision, width};
    if (std::exchange(appearance_, now) != now) {
        glass_revision_.move();
        crack_revision_.move();
    }
    builder.begin_mesh(EffectMaterial::kGlass, entity_, mount.frame.position);
    builder.add_revision(glass_revision_, [&] {
        if (shown_.hits.empty()) return draw_glass(builder, shape_.outline, false);
        for_each_cell([&](std::span<const CellCorner> cell) { draw_glass(builder, cell, true); });
    });
    if (shown_.hits.empty() || !with_cracks) return;

    builder.begin_mesh(EffectMaterial::kCrack, entity_, mount.frame.position);
    builder.add_revision(crack_revision_, [&] {
        for_each_cell([&](std::span<const CellCorner> cell) {
            for (std::size_t i = 0; i < cell.size(); ++i) {
                const PanePoint next = cell[(i + 1) % cell.size()].point;
                if (cell[i].side == CellCorner::kCrack) draw_crack(builder, cell[i].point, next, width);
            }
        });
    });
}

}  // namespace crumple::client
