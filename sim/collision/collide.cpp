#include "sim/collision/collide.h"

#include <algorithm>
#include <utility>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// Two convex pieces, in the frame of the first. It is a hull if either is.
struct PiecePair {
    const ConvexView& a;
    const ConvexView& b;
    Transform b_in_a;
    Polar<Length> travel;
    /// Set if A is a triangle.
    const Mesh* mesh = nullptr;
    std::uint32_t triangle = 0;

    Transform after(Length distance) const { return {b_in_a.basis, b_in_a.origin + along(travel.direction, distance)}; }
    Ratio closing_rate(const Direction& normal) const { return -dot(travel.direction, normal); }
    Length closing(const Direction& normal, Length distance) const {
        return std::max(distance * closing_rate(normal), Length{});
    }
};

struct Meeting {
    Separation separation;
    /// How far along the travel.
    Length distance;
};

// How deep a path must go to count as a hit. It is more than a resting body sinks into its floor.
Length graze_depth(const PiecePair& pair) {
    const Length smaller =
        pair.mesh != nullptr ? pair.b.inner_radius : std::min(pair.a.inner_radius, pair.b.inner_radius);
    return std::clamp(smaller / 4, 0.0005_m, 0.005_m);
}

// Distance is convex along a straight path, so Newton's method stops at the first place with the depth asked for,
// or where the rest of the path cannot reach that depth.
Meeting approach(const PiecePair& pair, Meeting meeting, Length depth, Length limit) {
    constexpr int kMostSteps = 12;
    for (int step = 0; step < kMostSteps; ++step) {
        const Length gap = meeting.separation.distance + depth;
        const Ratio rate = pair.closing_rate(meeting.separation.normal);
        if (gap <= depth / 16 + Length{16} || gap > (limit - meeting.distance) * rate) break;
        CRUMPLE_ASSERT(rate != Ratio{});
        meeting.distance += to<Length>(gap / rate);
        meeting.separation = find_separation(pair.a, pair.b, pair.after(meeting.distance), kMaxOffset);
    }
    return meeting;
}

Meeting follow_travel(const PiecePair& pair, const Meeting& start, Length margin) {
    const Separation& now = start.separation;
    const Length depth = graze_depth(pair);
    const Length closing = pair.closing(now.normal, pair.travel.length);
    if (closing <= depth / 8 || closing + 0.002_m <= now.distance) return start;
    const Length limit = pair.travel.length + depth * 4;
    const Meeting deep = approach(pair, start, depth, limit);
    if (now.distance <= margin && dot(now.normal, deep.separation.normal) > 0.9999_ratio) return start;
    // A round shape's normal turns as it goes deeper, so a real hit is taken where it first touches.
    const bool is_hit = deep.separation.distance < -depth / 2;
    return is_hit && !pair.b.is_hull() ? approach(pair, start, {}, limit) : deep;
}

Contact triangle_contact(const PiecePair& pair, const Transform& b_in_a, const Separation& separation, Length margin) {
    CRUMPLE_ASSERT(pair.mesh != nullptr && pair.a.faces.size() == 2);
    const bool is_face = separation.kind == Separation::Kind::kFace && !separation.face_is_of_b;
    if (is_face || pair.mesh->rim_faces(pair.triangle, separation.normal)) {
        return make_contact(pair.a, pair.b, b_in_a, separation, margin);
    }
    const bool is_in_front = pair.a.faces[0].height_of(pair.b_in_a.apply(pair.b.centre)) >= Length{};
    const Contact over_face = make_face_contact(pair.a, pair.a.faces[is_in_front ? 0 : 1], pair.b, b_in_a, margin);
    // What only clips the triangle's rim can reach far below its plane, and must not be lifted all that way.
    const Length deepest = std::min(separation.distance, Length{}) * 2 - 0.02_m;
    Contact contact{over_face.normal};
    for (const ContactPoint& point : over_face.points) {
        if (point.separation >= deepest) contact.points.push_back(point);
    }
    return contact;
}

// The patch is in A's frame, but for on_b, which is measured from B's origin.
ContactPatch collide_pieces(const PiecePair& pair, const Meeting& start, const ShapePair& shapes) {
    const Meeting meeting = shapes.follow_travel ? follow_travel(pair, start, shapes.margin) : start;

    const Transform b_in_a = pair.after(meeting.distance);
    const Length margin =
        shapes.margin + pair.closing(meeting.separation.normal, pair.travel.length - meeting.distance);
    if (meeting.separation.distance > margin) return {};
    const Contact contact = pair.mesh != nullptr ? triangle_contact(pair, b_in_a, meeting.separation, margin)
                                                 : make_contact(pair.a, pair.b, b_in_a, meeting.separation, margin);
    ContactPatch patch{contact.normal};
    const Length closed = pair.closing(contact.normal, meeting.distance);
    for (const ContactPoint& point : contact.points) {
        Length separation = point.separation + closed;
        // An overlap further on must not push the two apart now.
        if (meeting.distance > Length{})
            separation = std::max(separation, std::min(start.separation.distance, Length{}));
        patch.points.push_back(
            {point.on_a, point.on_a + along(contact.normal, point.separation) - b_in_a.origin, separation});
    }
    return patch;
}

void turn(ContactPatch& patch, const Basis& basis) {
    patch.normal = rotate(basis, patch.normal);
    for (PatchPoint& point : patch.points) {
        point.on_a = rotate(basis, point.on_a);
        point.on_b = rotate(basis, point.on_b);
    }
}

void exchange_sides(ContactPatch& patch) {
    patch.normal = -patch.normal;
    std::swap(patch.part_a, patch.part_b);
    for (PatchPoint& point : patch.points) std::swap(point.on_a, point.on_b);
}

// Triangles of one floor, or children of one part, give the solver one patch between them.
void merge(const ContactPatch& patch, std::vector<ContactPatch>& patches) {
    CRUMPLE_ASSERT(!patch.points.empty());
    const auto similar = std::ranges::find_if(patches, [&](const ContactPatch& other) {
        return other.part_a == patch.part_a && other.part_b == patch.part_b &&
               dot(other.normal, patch.normal) > 0.9995_ratio;
    });
    if (similar == patches.end()) {
        patches.push_back(patch);
        return;
    }
    InlineVector<PatchPoint, 2 * kMaxContactPoints> all;
    InlineVector<ContactPoint, 2 * kMaxContactPoints> places;
    for (const ContactPatch* source : {&std::as_const(*similar), &patch}) {
        for (const PatchPoint& point : source->points) {
            all.push_back(point);
            places.push_back({point.on_b, point.separation});
        }
    }
    const auto chosen = choose_points(places, patch.normal);
    if (chosen[0] >= similar->points.size()) similar->normal = patch.normal;
    similar->points.clear();
    for (const std::size_t index : chosen) similar->points.push_back(all[index]);
}

// B is no mesh, and is the smaller of the two: the search takes each of its children to A.
class OrderedCollision {
public:
    OrderedCollision(const ShapePair& pair, std::vector<ContactPatch>& patches)
        : pair_(pair),
          patches_(patches),
          b_in_a_{inverse(pair.basis_a) * pair.basis_b, unrotate(pair.basis_a, pair.offset)},
          travel_(unrotate(pair.basis_a, pair.travel)),
          path_(polar(travel_)) {}

    Length run() {
        CRUMPLE_ASSERT(!pair_.b.is_mesh());
        if (!pair_.b.is_convex()) {
            const Aabb reach = pair_.a.bounds().swept(-travel_).inflated(pair_.margin).transformed(inverse(b_in_a_));
            pair_.b.for_each_piece([&](const Aabb& box) { return box.overlaps(reach); },
                                   [&](const ConvexView& b, PartIndex part, std::uint32_t index) {
                                       add_piece_of_b({b, part, index}, bounds_in_a(b, index));
                                   });
            return {};
        }
        const Piece b{pair_.b.core(), pair_.b.children().front().part};
        if (!pair_.a.is_convex()) {
            add_piece_of_b(b, pair_.b.bounds().transformed(b_in_a_));
            return {};
        }
        return std::max(add_pieces(pair_.a.core(), pair_.a.children().front().part, 0, b), Length{});
    }

private:
    struct Piece {
        const ConvexView& convex;
        PartIndex part;
        std::uint32_t index = 0;
    };

    // A block has few vertices, and the box around them is much tighter than its own box turned.
    Aabb bounds_in_a(const ConvexView& b, std::uint32_t index) const {
        if (index < pair_.b.children().size()) return pair_.b.bounds_of_piece(index).transformed(b_in_a_);
        const Offset first = b_in_a_.apply(b.vertices.front());
        Aabb bounds{first, first};
        for (const Offset& vertex : b.vertices.subspan(1)) bounds = bounds.including(b_in_a_.apply(vertex));
        return bounds;
    }

    void add_piece_of_b(const Piece& b, const Aabb& bounds) {
        const Aabb reach = bounds.swept(travel_).inflated(pair_.margin);
        pair_.a.for_each_piece(
            [&](const Aabb& box) { return box.overlaps(reach); },
            [&](const ConvexView& a, PartIndex part, std::uint32_t index) { add_pieces(a, part, index, b); });
    }

    Separation separation_of(const PiecePair& pieces, std::uint32_t index_a, std::uint32_t index_b) const {
        const Length reach = pair_.margin + path_.length;
        // A triangle's contact depends on whether its own face was the best.
        if (pair_.hints == nullptr || !pieces.b.is_hull() || pieces.mesh != nullptr)
            return find_separation(pieces.a, pieces.b, pieces.b_in_a, reach);
        AxisHintPlace place(*pair_.hints, index_a, index_b);
        AxisHint hint = place.read();
        const Separation separation = find_separation(pieces.a, pieces.b, pieces.b_in_a, reach, hint);
        place.write(hint);
        return separation;
    }

    Length add_pieces(const ConvexView& a, PartIndex part, std::uint32_t index, const Piece& piece) {
        const ConvexView& b = piece.convex;
        const bool in_order = a.is_hull() || !b.is_hull();
        const PiecePair pieces =
            in_order ? PiecePair{a, b, b_in_a_, path_, pair_.a.is_mesh() ? &pair_.a.mesh() : nullptr, index}
                     : PiecePair{b, a, inverse(b_in_a_), {path_.length, -unrotate(b_in_a_.basis, path_.direction)}};
        CRUMPLE_ASSERT(pieces.a.is_hull() || !pieces.b.is_hull());
        const Separation now = separation_of(pieces, index, piece.index);
        if (now.distance > pair_.margin + pieces.closing(now.normal, path_.length)) return now.distance;

        ContactPatch patch = collide_pieces(pieces, {now}, pair_);
        if (patch.points.empty()) return now.distance;
        turn(patch, in_order ? pair_.basis_a : pair_.basis_b);
        if (!in_order) exchange_sides(patch);
        patch.part_a = part;
        patch.part_b = piece.part;
        merge(patch, patches_);
        return now.distance;
    }

    const ShapePair& pair_;
    std::vector<ContactPatch>& patches_;
    Transform b_in_a_;
    Offset travel_;
    Polar<Length> path_;
};

}  // namespace

Length collide(const ShapePair& pair, std::vector<ContactPatch>& patches) {
    CRUMPLE_ASSERT(pair.margin >= Length{});
    patches.clear();
    if (pair.a.is_mesh() && pair.b.is_mesh()) return {};
    if (component_sum(pair.offset) > kMaxOffset && length(pair.offset) > kMaxOffset) return {};
    const auto rank = [](const Shape& shape) {
        return std::pair{shape.is_mesh(), component_sum(shape.bounds().size())};
    };
    if (rank(pair.a) >= rank(pair.b)) return OrderedCollision(pair, patches).run();

    const ShapePair exchanged{pair.b,       pair.a,      pair.basis_b,       pair.basis_a, -pair.offset,
                              -pair.travel, pair.margin, pair.follow_travel, pair.hints};
    const Length gap = OrderedCollision(exchanged, patches).run();
    for (ContactPatch& patch : patches) exchange_sides(patch);
    return gap;
}

}  // namespace crumple::sim
