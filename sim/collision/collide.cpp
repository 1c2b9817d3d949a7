#include "sim/collision/collide.h"

#include <algorithm>
#include <utility>

#include "sim/collision/mesh_contacts.h"
#include "sim/collision/seams.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

void turn(ContactPatch& patch, const Basis& basis) {
    patch.normal = rotate(basis, patch.normal);
    for (PatchPoint& point : patch.points) {
        point.on_a = rotate(basis, point.on_a);
        point.on_b = rotate(basis, point.on_b);
    }
}

void add_points(ContactPatch& patch, const ContactPatch& other) {
    InlineVector<PatchPoint, 2 * kMaxContactPoints> all;
    InlineVector<ContactPoint, 2 * kMaxContactPoints> places;
    for (const ContactPatch* source : {&std::as_const(patch), &other}) {
        for (const PatchPoint& point : source->points) {
            all.push_back(point);
            places.push_back({point.on_b, point.separation});
        }
    }
    const auto chosen = choose_points(places, other.normal);
    if (chosen[0] >= patch.points.size()) patch.normal = other.normal;
    patch.points.clear();
    for (const std::size_t index : chosen) patch.points.push_back(all[index]);
}

Length gap_between(const Aabb& a, const Aabb& b) {
    const Offset gaps = highest(a.low - b.high, b.low - a.high);
    return std::max({gaps.x, gaps.y, gaps.z});
}

// A point that turns by t at a radius r leaves its tangent by r t^2 / 2. The tick is cut into enough stretches to keep
// that under a quarter of what the two shapes are thick.
int stretches_of(const ShapePair& pair) {
    constexpr Angle kSlightTurn = 0.1_rad;
    constexpr int kMostStretches = 16;
    const Angle turn_a = largest_component(pair.spin_a.turn);
    const Angle turn_b = largest_component(pair.spin_b.turn);
    if (std::max(turn_a, turn_b) <= kSlightTurn) return 1;
    const auto thickness_of = [](const Shape& shape) { return shape.is_mesh() ? Length{} : shape.core().inner_radius; };
    const Length thickness = thickness_of(pair.a) + thickness_of(pair.b);
    const Length stray = std::max(pair.spin_a.radius * turn_a * turn_a, pair.spin_b.radius * turn_b * turn_b);
    int stretches = 1;
    while (stretches < kMostStretches && stray * 2 > thickness * (stretches * stretches)) ++stretches;
    return stretches;
}

// The pair as it stands after some of the stretches, with the movement of one.
ShapePair stretch_of(const ShapePair& pair, int index, int count) {
    const auto advanced = [&](const Spin& spin, Basis& basis) {
        const Basis turned = basis_of(rotation_by(spin.turn * index / count));
        basis = turned * basis;
        return Spin{rotate(turned, spin.centre), spin.turn / count, spin.radius};
    };
    ShapePair stretch = pair;
    stretch.spin_a = advanced(pair.spin_a, stretch.basis_a);
    stretch.spin_b = advanced(pair.spin_b, stretch.basis_b);
    stretch.offset += pair.travel * index / count + (pair.spin_b.centre - stretch.spin_b.centre) -
                      (pair.spin_a.centre - stretch.spin_a.centre);
    stretch.travel = pair.travel / count;
    return stretch;
}

Length closing_at(const ShapePair& pair, const PatchPoint& point, const Direction& normal) {
    return -dot(pair.travel + pair.spin_b.movement_of(point.on_b) - pair.spin_a.movement_of(point.on_a), normal);
}

// For a patch whose pieces are known not to touch on their true, curved way: the solver's straight one must not either.
void keep_clear(const ShapePair& pair, ContactPatch& patch) {
    for (PatchPoint& point : patch.points) {
        if (point.separation > Length{})
            point.separation = std::max(point.separation, closing_at(pair, point, patch.normal) + 0.0015_m);
    }
}

}  // namespace

void ContactPatch::exchange_sides() {
    normal = -normal;
    std::swap(part_a, part_b);
    std::swap(piece_a, piece_b);
    feature = exchanged(feature);
    for (PatchPoint& point : points) std::swap(point.on_a, point.on_b);
}

// B is no mesh, and is the smaller of the two: the search takes each of its pieces to A.
class Collider::Search {
public:
    Search(const ShapePair& pair, Collider& room)
        : pair_(pair),
          room_(room),
          b_in_a_{inverse(pair.basis_a) * pair.basis_b, unrotate(pair.basis_a, pair.offset)},
          turn_(to<Ratio>(highest(lowest(pair.spin_b.turn - pair.spin_a.turn, kMostTurn), -kMostTurn))) {}

    Length run() {
        CRUMPLE_ASSERT(!pair_.b.is_mesh());
        const Shape& b = pair_.b;
        const Length swing = pair_.spin_b.radius * std::min(length_bound(turn_), Ratio::one());
        Piece whole = moving(pair_.spin_b.centre, swing);
        if (b.is_convex() && !pair_.a.is_convex() && !pair_.a.is_mesh())
            whole.reach = b.bounds().transformed(b_in_a_).swept(whole.travel).inflated(whole.margin);
        if (b.is_convex()) return std::max(add_piece_of_b(b.core(), b.children().front().part, whole), Length{});
        // A gap that is known spares the pair a look in the next ticks.
        const Aabb placed_b = b.bounds().transformed(b_in_a_);
        const Length gap = gap_between(pair_.a.bounds(), placed_b);
        if (gap > whole.margin + largest_component(whole.travel)) return gap;
        Aabb near_a = pair_.a.bounds();
        if (const HeightField* terrain = pair_.a.height_field()) {
            // Its box reaches up to its highest hill, and so holds all the blocks of a car that are clear of the road.
            const Aabb region = placed_b.swept(whole.travel).inflated(whole.margin);
            near_a = {highest(near_a.low, region.low), lowest(near_a.high, region.high)};
            near_a.high.y = std::min(near_a.high.y, terrain->top_within(region));
            if (lowest(near_a.low, near_a.high) != near_a.low) return {};
        }
        const Aabb reach = near_a.swept(-whole.travel).inflated(whole.margin).transformed(inverse(b_in_a_));
        b.list_pieces(reach, room_.pieces_b_);
        const Vec3<Ratio> local_turn = unrotate(pair_.basis_b, turn_);
        for (const std::uint32_t index : room_.pieces_b_) {
            const Aabb box = b.bounds_of_piece(index);
            Piece piece =
                moving(rotate(pair_.basis_b, box.centre()), std::min(swing, swing_within(box.size() / 2, local_turn)));
            piece.index = index;
            piece.reach = box.transformed(b_in_a_).swept(piece.travel).inflated(piece.margin);
            if (!piece.reach.overlaps(near_a)) continue;
            b.visit_piece(index, [&](const ConvexView& convex, PartIndex part, std::uint32_t) {
                add_piece_of_b(convex, part, piece);
            });
        }
        return {};
    }

private:
    static constexpr Vec3<Angle> kMostTurn{1_rad, 1_rad, 1_rad};

    // How one piece of B moves through A's frame.
    struct Piece {
        Offset travel;
        Length margin;
        std::uint32_t index = 0;
        /// Around all that it may touch.
        Aabb reach;
    };

    // Its middle is taken to go straight, and what turning adds to that goes into the margin.
    Piece moving(const Offset& middle, Length swing) const {
        const Offset travel =
            pair_.travel + pair_.spin_b.movement_of(middle) - pair_.spin_a.movement_of(pair_.offset + middle);
        return {unrotate(pair_.basis_a, travel), pair_.margin + swing};
    }

    // A block has few vertices, and the box around them is much tighter than its own box turned.
    Aabb reach_of(const ConvexView& b, const Piece& piece) const {
        if (piece.index < pair_.b.children().size()) return piece.reach;
        const Offset first = b_in_a_.apply(b.vertices.front());
        Aabb bounds{first, first};
        for (const Offset& vertex : b.vertices.subspan(1)) bounds = bounds.including(b_in_a_.apply(vertex));
        return bounds.swept(piece.travel).inflated(piece.margin);
    }

    Length add_piece_of_b(const ConvexView& b, PartIndex part_b, const Piece& piece) {
        const Shape& a = pair_.a;
        if (a.is_mesh()) {
            add_triangles(b, part_b, piece);
            return {};
        }
        if (a.is_convex() && pair_.b.is_convex())
            return add_pieces(a.core(), a.children().front().part, 0, b, part_b, piece);
        a.list_pieces(reach_of(b, piece), room_.pieces_a_);
        for (const std::uint32_t index : room_.pieces_a_) {
            a.visit_piece(index, [&](const ConvexView& convex, PartIndex part, std::uint32_t) {
                add_pieces(convex, part, index, b, part_b, piece);
            });
        }
        return {};
    }

    void add_triangles(const ConvexView& b, PartIndex part_b, const Piece& piece) {
        MeshContacts contacts(pair_.a, b, b_in_a_, piece.travel, piece.margin,
                              unrotate(pair_.basis_a, pair_.last_side));
        contacts.list_triangles(room_.pieces_a_);
        for (const std::uint32_t index : room_.pieces_a_) {
            ContactPatch patch;
            contacts.collide(index, patch);
            if (patch.points.empty()) continue;
            turn(patch, pair_.basis_a);
            keep(patch, pair_.a.part_of_triangle(index), index, part_b, piece.index);
        }
    }

    Separation separation_of(const PiecePair& pieces, std::uint32_t index_a, std::uint32_t index_b) const {
        const Length reach = pieces.margin + component_sum(pieces.travel);
        if (pair_.hints == nullptr || !takes_hints(pieces.a, pieces.b))
            return find_separation(pieces.a, pieces.b, pieces.b_in_a, reach);
        AxisHintPlace place(*pair_.hints, index_a, index_b);
        AxisHint hint = place.read();
        const Separation separation = find_separation(pieces.a, pieces.b, pieces.b_in_a, reach, hint);
        place.write(hint);
        return separation;
    }

    Length add_pieces(const ConvexView& a, PartIndex part_a, std::uint32_t index_a, const ConvexView& b,
                      PartIndex part_b, const Piece& piece) {
        const bool in_order = a.is_hull() || !b.is_hull();
        const Transform placement = in_order ? b_in_a_ : inverse(b_in_a_);
        const PiecePair pieces = in_order
                                     ? PiecePair{a, b, placement, piece.travel, piece.margin}
                                     : PiecePair{b, a, placement, -unrotate(b_in_a_.basis, piece.travel), piece.margin};
        const Separation now = separation_of(pieces, index_a, piece.index);
        if (now.distance > pieces.reach(now.normal)) return now.distance;

        const Meeting meeting = pair_.passes_grazes ? pieces.meet_past_grazes(now) : pieces.meet(now);
        const Length reach = pieces.reach(meeting.separation.normal, meeting.moved);
        if (meeting.separation.distance > reach) return now.distance;
        ContactPatch patch;
        pieces.fill(patch, make_contact(pieces.a, pieces.b, pieces.after(meeting.moved), meeting.separation, reach),
                    meeting.moved, now.distance);
        if (patch.points.empty()) return now.distance;
        turn(patch, in_order ? pair_.basis_a : pair_.basis_b);
        if (!in_order) patch.exchange_sides();
        const bool has_missed = meeting.moved != Offset{} && meeting.separation.distance > 0.002_m;
        if (has_missed && pair_.spin_a.turn != Vec3<Angle>{}) keep_clear(pair_, patch);
        keep(patch, part_a, index_a, part_b, piece.index);
        return now.distance;
    }

    void keep(ContactPatch& patch, PartIndex part_a, std::uint32_t piece_a, PartIndex part_b, std::uint32_t piece_b) {
        patch.part_a = part_a;
        patch.part_b = part_b;
        patch.piece_a = piece_a;
        patch.piece_b = piece_b;
        patch.pair = static_cast<std::uint32_t>(room_.results_.size());
        room_.patches_.push_back(patch);
    }

    const ShapePair& pair_;
    Collider& room_;
    Transform b_in_a_;
    /// Of B against A, in radians.
    Vec3<Ratio> turn_;
};

Length Collider::find_straight(const ShapePair& pair) {
    const auto rank = [](const Shape& shape) {
        return std::pair{shape.is_mesh(), component_sum(shape.bounds().size())};
    };
    if (rank(pair.a) >= rank(pair.b)) return Search(pair, *this).run();
    const std::size_t first = patches_.size();
    const ShapePair exchanged = pair.exchanged();
    const Length gap = Search(exchanged, *this).run();
    for (ContactPatch& patch : std::span(patches_).subspan(first)) patch.exchange_sides();
    return gap;
}

// Keeps the present contacts, and those of the first stretch in which the two hit. The solver takes each point to close
// at one speed for the whole tick, so a later one is given the separation that it would close by then.
void Collider::find_in_stretches(const ShapePair& pair, int stretches) {
    for (int index = 0; index < stretches; ++index) {
        const ShapePair stretch = stretch_of(pair, index, stretches);
        const std::size_t first = patches_.size();
        find_straight(stretch);
        bool hits = false;
        for (ContactPatch& patch : std::span(patches_).subspan(first)) {
            for (PatchPoint& point : patch.points) {
                const Length closing = closing_at(stretch, point, patch.normal);
                hits |= closing > std::max(point.separation, Length{});
                if (index == 0) continue;
                point.separation = std::max(point.separation + std::max(closing, Length{}) * index, Length{});
                point.on_a += pair.spin_a.centre - stretch.spin_a.centre;
                point.on_b += pair.spin_b.centre - stretch.spin_b.centre;
                patch.is_later = true;
            }
        }
        if (hits) return;
        if (index > 0) patches_.resize(first);
        for (ContactPatch& patch : std::span(patches_).subspan(first)) keep_clear(pair, patch);
    }
}

void Collider::collide(std::span<const ShapePair> pairs) {
    patches_.clear();
    results_.clear();
    for (const ShapePair& pair : pairs) {
        CRUMPLE_ASSERT(pair.margin >= Length{} && &pair.b == &pairs.front().b);
        Result result{patches_.size()};
        const bool is_far = component_sum(pair.offset) > kMaxOffset && length(pair.offset) > kMaxOffset;
        if (!is_far && !(pair.a.is_mesh() && pair.b.is_mesh())) {
            const int stretches = stretches_of(pair);
            if (stretches == 1) result.gap = find_straight(pair);
            if (stretches > 1) find_in_stretches(pair, stretches);
        }
        result.patch_count = patches_.size() - result.first_patch;
        results_.push_back(result);
    }
    hide_seams(pairs, patches_, order_);
}

std::span<ContactPatch> merge_patches(std::span<ContactPatch> patches) {
    std::size_t count = 0;
    for (const ContactPatch& patch : patches) {
        if (patch.points.empty()) continue;
        const std::span<ContactPatch> merged = patches.first(count);
        const auto similar = std::ranges::find_if(merged, [&](const ContactPatch& other) {
            return dot(other.normal, patch.normal) > kSameNormal && other.part_a == patch.part_a &&
                   other.part_b == patch.part_b;
        });
        if (similar != merged.end()) {
            add_points(*similar, patch);
        } else if (&patches[count++] != &patch) {
            patches[count - 1] = patch;
        }
    }
    return patches.first(count);
}

std::vector<ContactPatch> collide(const ShapePair& pair) {
    Collider collider;
    collider.collide({&pair, 1});
    const std::span<ContactPatch> merged = merge_patches(collider.patches_of(0));
    return {merged.begin(), merged.end()};
}

}  // namespace crumple::sim
