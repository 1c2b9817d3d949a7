#include "sim/collision/mesh_contacts.h"

#include <algorithm>

#include "sim/collision/coarse_points.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// A corner that is deeper under a triangle than this may belong to something that reaches round the mesh's edge.
constexpr Length kShallow = 0.01_m;

InlineVector<Offset, limits::kHullVertices> vertices_in(const Transform& placement, const ConvexView& piece) {
    InlineVector<Offset, limits::kHullVertices> vertices;
    for (const Offset& vertex : piece.vertices) vertices.push_back(placement.apply(vertex));
    return vertices;
}

}  // namespace

// A triangle whose plane the piece comes near.
struct MeshContacts::Near {
    Near(const Triangle& near, const FacingFace& facing_face) : triangle(near), facing(facing_face) {}

    Triangle triangle;
    Rim rim;
    /// The face that the piece's centre is over.
    std::uint16_t face = 0;
    /// The vertex that is lowest over that face.
    std::size_t lowest = 0;
    /// The greatest height that gives a contact.
    Length reach;
    std::array<Triangle::Fold, 3> folds{};
    FacingFace facing;

    const HullFace& top() const { return triangle.faces[face]; }
    Triangle::Fold sharpest() const { return std::max({folds[0], folds[1], folds[2]}); }
    /// A gentle fold is left to one of its two triangles.
    bool speaks_for(int side) const {
        return folds[side] == Triangle::Fold::kSharp ||
               (folds[side] == Triangle::Fold::kGentle && rim[side] < triangle.vertices[(side + 2) % 3]);
    }
    /// Whether a point is over it, or may be at some time in its travel.
    bool is_under(const Offset& point, const Offset& travel = {}) const {
        for (int side = 0; side < 3; ++side) {
            const Direction& outward = triangle.outwards[side];
            if (dot(point - triangle.vertices[side], outward) > std::max(-dot(travel, outward), Length{}) + Length{8})
                return false;
        }
        return true;
    }
    /// Brings a point of its plane inside it, or nearly.
    Offset taken_in(Offset point) const {
        for (int side = 0; side < 3; ++side) {
            const Direction& outward = triangle.outwards[side];
            const Length excess = dot(point - triangle.vertices[side], outward);
            if (excess > Length{}) point -= along(outward, excess);
        }
        const Aabb bounds = bounds_of(triangle.vertices);
        return sim::lowest(highest(point, bounds.low), bounds.high);
    }
};

MeshContacts::MeshContacts(const Shape& mesh, const ConvexView& piece, const Transform& placement, const Offset& travel,
                           Length margin)
    : mesh_(mesh),
      piece_(piece),
      placement_(placement),
      travel_(travel),
      margin_(margin),
      skin_(piece.is_cylinder() ? piece.capsule->radius / 100 : piece.radius),
      centre_(placement.apply(piece.centre)),
      vertices_(vertices_in(placement, piece)),
      own_travel_(unrotate(placement.basis, travel)) {}

void MeshContacts::list_triangles(std::vector<std::uint32_t>& found) {
    mesh_.list_pieces(bounds_of(vertices_).swept(travel_).inflated(skin_ + margin_), found);
    if (found.empty()) return;
    mesh_.prefetch_triangles(found);
    const CoarsePoints coarse(vertices_, centre_);
    std::size_t count = 0;
    Direction first_normal;
    bool has_opposites = false;
    for (const std::uint32_t triangle : found) {
        Plane plane = mesh_.plane_of(triangle);
        if (plane.height_of(centre_) < Length{}) plane = {-plane.normal, -plane.offset};
        if (coarse.lowest_along(plane.normal) - plane.offset - skin_ > reach_along(plane.normal)) continue;
        if (count == 0) first_normal = plane.normal;
        has_opposites |= dot(plane.normal, first_normal) < Ratio{};
        found[count++] = triangle;
    }
    found.resize(count);
    if (has_opposites) find_footing(found);
}

void MeshContacts::find_footing(std::span<const std::uint32_t> triangles) {
    Length least = kMaxOffset;
    for (const std::uint32_t triangle : triangles) {
        const Near near(mesh_.triangle(triangle), {});
        const HullFace& front = near.triangle.faces[0];
        const Length height = front.height_of(centre_);
        if (abs(height) >= least || !near.is_under(centre_)) continue;
        least = abs(height);
        footing_ = height < Length{} ? -front.normal : front.normal;
    }
}

std::optional<MeshContacts::FacingFace> MeshContacts::face_towards(const std::array<Offset, 3>& corners) {
    FacingFace facing;
    if (!piece_.is_hull()) return facing;
    const std::array own{placement_.unapply(corners[0]), placement_.unapply(corners[1]),
                         placement_.unapply(corners[2])};
    const auto gap_over = [&](const HullFace& face) {
        return std::min({face.height_of(own[0]), face.height_of(own[1]), face.height_of(own[2])});
    };
    const auto keeps_out = [&](const HullFace& face, Length gap) {
        return gap - skin_ > margin_ + std::max(dot(own_travel_, face.normal), Length{});
    };
    if (keeps_out(piece_.faces[shield_], gap_over(piece_.faces[shield_]))) return std::nullopt;
    for (std::size_t index = 0; index < piece_.faces.size(); ++index) {
        const HullFace& face = piece_.faces[index];
        const Length first = face.height_of(own[0]);
        facing.outside = std::max(facing.outside, first);
        const Length gap = std::min({first, face.height_of(own[1]), face.height_of(own[2])});
        facing.face = gap > facing.gap ? static_cast<std::uint16_t>(index) : facing.face;
        facing.gap = std::max(facing.gap, gap);
    }
    if (!keeps_out(piece_.faces[facing.face], facing.gap)) return facing;
    shield_ = facing.face;
    return std::nullopt;
}

void MeshContacts::collide(std::uint32_t triangle, ContactPatch& patch) {
    const std::optional<FacingFace> facing = face_towards(mesh_.corners_of(triangle));
    if (!facing) return;
    Near near(mesh_.triangle(triangle), *facing);
    if (is_beside(near.triangle)) return;
    near.face = near.triangle.faces[0].height_of(centre_) < Length{} ? 1 : 0;
    // A slab that lies over a crest has its centre behind the plane of the far slope, but is on top of it all the same.
    // Only a true search tells that from a ceiling, and in a deep overlap it is taken for the same ground.
    std::optional<Separation> searched;
    if (dot(near.top().normal, footing_) < -0.5_ratio && !near.is_under(centre_)) {
        searched = find_separation(near.triangle.view(), piece_, placement_, margin_ + component_sum(travel_));
        if (searched->distance < -kShallow || dot(searched->normal, near.top().normal) < Ratio{}) near.face ^= 1;
    }
    const HullFace& plane = near.top();
    std::size_t lowest = 0;
    heights_.clear();
    for (std::size_t vertex = 0; vertex < vertices_.size(); ++vertex) {
        heights_.push_back(plane.height_of(vertices_[vertex]) - skin_);
        lowest = heights_[vertex] < heights_[lowest] ? vertex : lowest;
    }
    near.lowest = lowest;
    near.reach = reach_along(plane.normal);
    if (heights_[lowest] > near.reach) return;

    near.rim = mesh_.rim_of(triangle);
    for (int side = 0; side < 3; ++side) near.folds[side] = near.triangle.fold_of(near.rim, side, plane.normal);
    if (searched) return add_contact(near, *searched, patch);
    if (near.sharpest() == Triangle::Fold::kSeam && heights_[lowest] >= -kShallow && !piece_.is_cylinder())
        return add_corners(near, patch);

    Separation now;
    const Verdict verdict = look_at_folds(near, now);
    if (verdict == Verdict::kApart) return;
    if (verdict == Verdict::kOnlyCorners)
        return lies_along() ? add_over_face(near, -kShallow, patch) : add_corners(near, patch);
    if (verdict == Verdict::kUnknown)
        now = find_separation(near.triangle.view(), piece_, placement_, margin_ + component_sum(travel_));
    add_contact(near, now, patch);
}

bool MeshContacts::is_beside(const Triangle& triangle) const {
    for (int side = 0; side < 3; ++side) {
        const Direction& outward = triangle.outwards[side];
        const Length limit = dot(triangle.vertices[side], outward) + skin_ + reach_along(outward);
        if (dot(centre_, outward) > limit &&
            std::ranges::all_of(vertices_, [&](const Offset& vertex) { return dot(vertex, outward) > limit; }))
            return true;
    }
    return false;
}

// Tries only the axes that the triangle's neighbours allow. If the best of all axes is none of them, the piece is
// nearer to a neighbour, and has only its corners to give here.
MeshContacts::Verdict MeshContacts::look_at_folds(const Near& near, Separation& found) const {
    if (!piece_.is_hull() || piece_.is_cylinder()) return Verdict::kUnknown;
    const Length lowest = heights_[near.lowest];
    if (lowest >= -kShallow && near.is_under(vertices_[near.lowest])) {
        found = {{lowest, near.top().normal}, Separation::Kind::kFace, false, near.face};
        return Verdict::kFound;
    }

    // Further travel could bring it to a fold that it does not face yet.
    const Length short_travel = near.sharpest() == Triangle::Fold::kSharp ? 0.005_m : piece_.inner_radius / 2;
    if (largest_component(travel_) > short_travel || near.facing.outside < -kShallow) return Verdict::kUnknown;
    for (std::size_t vertex = 0; vertex < vertices_.size(); ++vertex) {
        if (heights_[vertex] < -kShallow && near.is_under(vertices_[vertex])) return Verdict::kUnknown;
    }
    // Only an edge that comes near the plane can touch a side. Which do is too hard to predict for a branch on each.
    std::array<std::uint16_t, 3 * limits::kHullVertices> low_edges;
    std::size_t count = 0;
    for (std::size_t index = 0; index < piece_.edges.size(); ++index) {
        low_edges[count] = static_cast<std::uint16_t>(index);
        count +=
            std::min(heights_[piece_.edges[index].from], heights_[piece_.edges[index].until]) <= near.reach ? 1 : 0;
    }
    for (int side = 0; side < 3; ++side) {
        if (!near.speaks_for(side)) continue;
        const Verdict verdict = look_at_side(near, side, std::span(low_edges).first(count), found);
        if (verdict != Verdict::kOnlyCorners) return verdict;
    }
    const auto [face_gap, face, outside] = near.facing;
    if (face_gap < lowest || !near.triangle.rim_faces(near.rim, -rotate(placement_.basis, piece_.faces[face].normal)))
        return Verdict::kOnlyCorners;
    const AxisHint hint{AxisHint::Kind::kFaceOfB, face};
    const std::optional<Separation> at_peak = follow_hint(near.triangle.view(), piece_, placement_, kMaxOffset, hint);
    if (at_peak) found = *at_peak;
    return at_peak ? Verdict::kFound : face_gap < Length{} ? Verdict::kUnknown : Verdict::kOnlyCorners;
}

// The normal of the side and one of the piece's edges lies between those of the fold's two faces only if the edge rises
// against one and falls against the other.
MeshContacts::Verdict MeshContacts::look_at_side(const Near& near, int side, std::span<const std::uint16_t> edges,
                                                 Separation& found) const {
    const Offset& start = near.triangle.vertices[side];
    const Direction& outward = near.triangle.outwards[side];
    const std::optional<Offset>& beyond = near.rim[side];
    const Direction& up = near.top().normal;
    // The neighbour's normal is in the direction of run * up + drop * outward. Only a sign is wanted of it.
    const Length run = beyond ? dot(*beyond - start, outward) : Length{};
    const Length drop = beyond ? dot(start - *beyond, up) : Length{};
    for (const std::size_t index : edges) {
        const HullEdge& edge = piece_.edges[index];
        const Length rise = heights_[edge.until] - heights_[edge.from];
        const Length advance = dot(vertices_[edge.until] - vertices_[edge.from], outward);
        const Int128 other_rise = multiply_exactly(run.raw, rise.raw) + multiply_exactly(drop.raw, advance.raw);
        if (beyond && (rise > Length{}) == (other_rise > Int128{})) continue;
        const std::optional<Separation> crossing = separation_of_edges(near.triangle.view(), piece_, placement_,
                                                                       margin_ + component_sum(travel_), side, index);
        if (!crossing) continue;
        if (crossing->distance > reach_along(crossing->normal)) return Verdict::kApart;
        found = *crossing;
        // In an overlap, the way out that is best nearby may be far from the best of all.
        return crossing->distance < -kShallow ? Verdict::kUnknown : Verdict::kFound;
    }
    return Verdict::kOnlyCorners;
}

// An edge that lies along a triangle touches only the nearer of two folds. But without a point at the other, it would
// rock from one to the other for ever.
bool MeshContacts::lies_along() const {
    constexpr Length kSettling = 0.005_m;
    if (largest_component(travel_) > kSettling) return false;
    return std::ranges::any_of(piece_.edges, [&](const HullEdge& edge) {
        const auto [low, high] = std::minmax(heights_[edge.from], heights_[edge.until]);
        return low <= kSettling && high >= -kSettling &&
               (high - low) * 16 <= largest_component(vertices_[edge.until] - vertices_[edge.from]);
    });
}

void MeshContacts::add_corners(const Near& near, ContactPatch& patch) const {
    const Direction& up = near.top().normal;
    InlineVector<ContactPoint, limits::kHullVertices> low;
    for (std::size_t vertex = 0; vertex < vertices_.size(); ++vertex) {
        const Length height = heights_[vertex];
        if (height > near.reach || height < -kShallow) continue;
        // One that is under the plane beside the triangle is on its way up to a crest.
        if (near.is_under(vertices_[vertex], height < -0.001_m ? Offset{} : travel_))
            low.push_back({vertices_[vertex] - along(up, height + skin_), height});
    }
    patch.normal = up;
    patch.feature = Contact::Feature::kFaceOfA;
    patch.seam = ContactPatch::Seam::kOnlyIfBuried;
    for (const std::size_t index : choose_points(low, up)) {
        const auto& [on_mesh, height] = low[index];
        patch.points.push_back({near.taken_in(on_mesh), on_mesh + along(up, height) - placement_.origin, height});
    }
}

void MeshContacts::add_contact(const Near& near, const Separation& now, ContactPatch& patch) const {
    const ConvexView triangle = near.triangle.view();
    const PiecePair pair{triangle, piece_, placement_, travel_, margin_};
    if (now.distance > pair.reach(now.normal)) return;
    const bool is_sharp = near.sharpest() == Triangle::Fold::kSharp;
    // The shorter way out of a surface with no thickness may be through it. A piece belongs on the side of its centre.
    const Ratio alignment = dot(now.normal, near.top().normal);
    const bool is_backward = now.distance < Length{} && alignment < Ratio{};
    const bool is_sunk = now.distance < -std::max(kShallow, piece_.inner_radius) && alignment > kSameNormal;
    if ((is_backward || is_sunk) && near.is_under(centre_)) {
        add_over_face(near, -kMaxOffset, patch);
        return add_core(near, patch);
    }
    if (is_backward && !is_sharp && now.distance < -kShallow) return add_over_face(near, -kMaxOffset, patch);
    const auto is_own_face = [](const Separation& separation) {
        return separation.kind == Separation::Kind::kFace && !separation.face_is_of_b;
    };
    const bool may_pass = is_sharp || (!is_own_face(now) && largest_component(travel_) > piece_.inner_radius / 2);
    const Meeting meeting = may_pass ? pair.meet_past_grazes(now) : pair.meet(now);
    const Separation& met = meeting.separation;
    const Length reach = pair.reach(met.normal, meeting.moved);
    if (met.distance > reach) return;

    if (is_own_face(met) || near.triangle.rim_faces(near.rim, met.normal)) {
        Contact contact = make_contact(triangle, piece_, pair.after(meeting.moved), met, reach);
        if (contact.feature == Contact::Feature::kFaceOfB && dot(contact.normal, met.normal) < kSameNormal) {
            // That face tells the same depth, but its normal is not one that the fold has.
            Separation at_edges = met;
            at_edges.face = Separation::kNoFace;
            contact = make_contact(triangle, piece_, pair.after(meeting.moved), at_edges, reach);
        }
        pair.fill(patch, contact, meeting.moved, now.distance);
        if (!is_sharp || patch.feature == Contact::Feature::kFaceOfA) patch.seam = ContactPatch::Seam::kOnlyIfBuried;
        if (!patch.points.empty() || !is_own_face(met)) return;
    }
    // What only clips the triangle's rim can reach far below its plane, and must not be lifted all that way.
    add_over_face(near, std::min(now.distance, Length{}) * 2 - 0.002_m, patch);
}

// A slab that is held only by its deepest end could swing its centre through.
void MeshContacts::add_core(const Near& near, ContactPatch& patch) const {
    if (!piece_.is_hull()) return;
    const Direction& up = near.top().normal;
    const Length height = near.top().height_of(centre_);
    const PatchPoint core{centre_ - along(up, height), centre_ - along(up, piece_.inner_radius) - placement_.origin,
                          height - piece_.inner_radius};
    if (core.separation > near.reach) return;
    if (patch.points.size() < kMaxContactPoints) return patch.points.push_back(core);
    *std::ranges::max_element(patch.points, {}, &PatchPoint::separation) = core;
}

void MeshContacts::add_over_face(const Near& near, Length deepest, ContactPatch& patch) const {
    const ConvexView triangle = near.triangle.view();
    const Contact over_face = make_face_contact(triangle, near.top(), piece_, placement_, near.reach, travel_);
    Contact contact{over_face.normal, over_face.feature};
    for (const ContactPoint& point : over_face.points) {
        if (point.separation >= deepest) contact.points.push_back(point);
    }
    PiecePair{triangle, piece_, placement_, travel_, margin_}.fill(patch, contact, {}, {});
    for (PatchPoint& point : patch.points) point.on_a = near.taken_in(point.on_a);
    patch.seam = ContactPatch::Seam::kOnlyIfBuried;
}

}  // namespace crumple::sim
