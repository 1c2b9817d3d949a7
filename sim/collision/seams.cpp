#include "sim/collision/seams.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

using PatchGroup = std::span<ContactPatch* const>;

// A ball at 30 m/s would be thrown up by a normal that leant even a degree.
constexpr Ratio kUpright = 0.9999999_ratio;

// Within 20 degrees.
constexpr Ratio kNearNormal = 0.94_ratio;

// Whether no patch of the group could be hidden by another, which is so for nearly all.
bool is_seamless(PatchGroup group) {
    bool is_level = group.front()->feature != Contact::Feature::kPoints;
    bool is_rolling = true;
    for (const ContactPatch* patch : group) {
        const Ratio alignment = dot(patch->normal, group.front()->normal);
        is_level &= alignment > (patch->feature == Contact::Feature::kPoints ? kUpright : kSameNormal);
        is_rolling &= alignment > 0.87_ratio && patch->seam != ContactPatch::Seam::kPossible;
    }
    return is_level || is_rolling;
}

// For the patches of one piece of B. Places have the world's orientation, and are measured from B's origin.
class SeamHider {
public:
    SeamHider(std::span<const ShapePair> pairs, const ConvexView& mover, const Basis& basis)
        : pairs_(pairs),
          mover_(mover),
          basis_(basis),
          tolerance_(mover.faces.size() == 2 ? kMostTolerance
                                             : std::clamp(mover.inner_radius / 4, 0.0005_m, kMostTolerance)) {}

    // On a curve, each piece's face hides the seam with the next, so it can take a round for each piece.
    void run(PatchGroup group) {
        constexpr int kMostRounds = 12;
        for (const ContactPatch* patch : group) sunk_ = std::min(sunk_, patch->separation());
        for (int round = 0; round < kMostRounds; ++round) {
            // A buried face must hide nothing itself, so the doubtful patches are set aside first.
            floors_ = stand_ins_;
            for (const ContactPatch* patch : group) add_floor(*patch);
            InlineVector<ContactPatch*, kMostDoubtful> doubtful;
            for (ContactPatch* patch : group) {
                const auto covers = [&](const Floor& floor) { return casts_doubt(floor, *patch); };
                if (std::ranges::any_of(floors_, covers)) doubtful.push_back_or_drop(patch);
            }
            if (doubtful.empty()) return;
            floors_ = stand_ins_;
            for (const ContactPatch* patch : group) {
                if (std::ranges::find(doubtful, patch) == doubtful.end()) add_floor(*patch);
            }
            bool has_changed = false;
            for (ContactPatch* patch : doubtful) has_changed |= hide(*patch);
            if (!has_changed) return;
        }
    }

private:
    static constexpr Length kMostTolerance = 0.003_m;
    static constexpr std::size_t kMostDoubtful = 256;
    static constexpr std::size_t kMostFloors = 32;

    // A face that the mover is in front of, but for what it has sunk in.
    struct Floor {
        Plane plane;
        const ContactPatch* source = nullptr;
    };

    // One piece of the surface.
    struct Placed {
        const ConvexView& piece;
        const ShapePair& pair;

        Plane plane_of(const HullFace& face) const {
            const Direction normal = rotate(pair.basis_a, face.normal);
            return {normal, face.offset - dot(pair.offset, normal)};
        }
        Length extent(const Direction& direction) const {
            return piece.extent(unrotate(pair.basis_a, direction)) - dot(pair.offset, direction);
        }
        bool rises_above(const HullFace& face, const Plane& plane, Length tolerance) const {
            const Plane local{unrotate(pair.basis_a, plane.normal), plane.offset + dot(pair.offset, plane.normal)};
            return std::ranges::any_of(piece.corners_of(face), [&](HullCorner corner) {
                return local.height_of(piece.vertices[corner.vertex]) > tolerance;
            });
        }
    };

    template <class Visit>
    void visit_surface(const ContactPatch& patch, const Visit& visit) const {
        const ShapePair& pair = pairs_[patch.pair];
        pair.a.visit_piece(patch.piece_a,
                           [&](const ConvexView& piece, PartIndex, std::uint32_t) { visit(Placed{piece, pair}); });
    }

    Length height_over(const Plane& plane) const {
        return -mover_.extent(unrotate(basis_, -plane.normal)) - plane.offset;
    }

    // A surface that will have turned by then is no longer where its planes are now.
    bool can_judge(const ContactPatch& patch) const {
        return !patch.points.empty() && (!patch.is_later || pairs_[patch.pair].spin_a.turn == Vec3<Angle>{});
    }

    // How far the next few ticks would take the mover behind the patch, and then how near it is.
    std::pair<Length, Length> hindrance_of(const ContactPatch& patch) const {
        constexpr int kTicksAhead = 4;
        const Length gap = std::max(patch.separation(), Length{});
        const Length closing = -dot(pairs_[patch.pair].travel, patch.normal) * kTicksAhead;
        return {std::max(closing - gap - tolerance_, Length{}), std::max(gap, tolerance_)};
    }

    // Two faces that meet at an edge can each cover the other's points there. The mover is then in front of both, so
    // either keeps it out, and the one that is less in its way is taken.
    bool casts_doubt(const Floor& floor, const ContactPatch& patch) const {
        if (floor.source == &patch || !depth_under(floor, patch)) return false;
        if (hindrance_of(*floor.source) <= hindrance_of(patch)) return true;
        const std::optional<Plane> own = face_of(patch);
        return !own || (patch.feature != Contact::Feature::kFaceOfA && !is_in_front_of(*own)) ||
               !depth_under({*own, &patch}, *floor.source);
    }

    Plane plane_of(const ContactPatch& patch) const {
        return {patch.normal, dot(patch.points[0].on_a - pairs_[patch.pair].offset, patch.normal)};
    }

    bool is_on_curve(const ContactPatch& patch) const {
        return patch.feature == Contact::Feature::kPoints && (!mover_.is_hull() || mover_.is_cylinder());
    }

    // The face that gave the patch its normal, or one whose edge gave it a normal that is near the face's.
    std::optional<Plane> face_of(const ContactPatch& patch) const {
        if (patch.feature == Contact::Feature::kFaceOfA) return plane_of(patch);
        if (is_on_curve(patch)) return std::nullopt;
        std::optional<Plane> plane;
        Ratio best = kNearNormal;
        visit_surface(patch, [&](const Placed& surface) {
            const Direction local = unrotate(surface.pair.basis_a, patch.normal);
            for (const HullFace& face : surface.piece.faces) {
                if (dot(face.normal, local) <= best) continue;
                best = dot(face.normal, local);
                plane = surface.plane_of(face);
            }
        });
        return plane;
    }

    // A corner that has crossed a seam can be deeper under the surface than any one piece tells.
    bool is_in_front_of(const Plane& plane) const { return height_over(plane) >= (sunk_ - tolerance_) * 2; }

    void add_floor(const ContactPatch& patch) {
        const std::optional<Plane> plane = can_judge(patch) ? face_of(patch) : std::nullopt;
        const auto is_known = [&](const Floor& floor) {
            return dot(floor.plane.normal, plane->normal) > 0.999999_ratio &&
                   abs(floor.plane.offset - plane->offset) < 0.0002_m;
        };
        if (plane && std::ranges::none_of(floors_, is_known) && is_in_front_of(*plane))
            floors_.push_back_or_drop({*plane, &patch});
    }

    // How far the highest of the patch's points is behind the floor, if the floor covers them all.
    std::optional<Length> depth_under(const Floor& floor, const ContactPatch& patch) const {
        if (!can_judge(patch)) return std::nullopt;
        const Ratio most_alignment = patch.seam != ContactPatch::Seam::kPossible ? 0.5_ratio
                                     : is_on_curve(patch)                        ? kUpright
                                                                                 : kSameNormal;
        const Ratio alignment = dot(floor.plane.normal, patch.normal);
        if (alignment > most_alignment || alignment < -0.95_ratio) return std::nullopt;
        // The mover's face meets a ramp first at its buried rim, however much of the ramp lies beyond that.
        const Length furthest =
            patch.feature == Contact::Feature::kFaceOfB ? patch.separation() + tolerance_ * 4 : kMaxOffset;
        Length depth = kMaxOffset;
        for (const PatchPoint& point : patch.points) {
            if (point.separation <= furthest)
                depth = std::min(depth, -floor.plane.height_of(point.on_a - pairs_[patch.pair].offset));
        }
        // A fast path leads far past the last floor that is within reach, and a curve may have risen a little by there.
        const Length rise = alignment < 0.5_ratio ? std::max(patch.separation(), Length{}) / 16 : Length{};
        return depth >= -tolerance_ - rise ? std::optional(depth) : std::nullopt;
    }

    // The face that stands in for what the patch has touched, if that is buried.
    std::optional<Plane> exposed_face(const ContactPatch& patch, const Placed& surface) const {
        const Floor* nearest = nullptr;
        Length least_depth = kMaxOffset;
        for (const Floor& floor : floors_) {
            const std::optional<Length> depth = depth_under(floor, patch);
            if (!depth) continue;
            const Length top = surface.extent(floor.plane.normal);
            if (top <= floor.plane.offset + tolerance_)
                return Plane{floor.plane.normal, std::min(top, floor.plane.offset)};
            if (nearest != nullptr &&
                std::pair{*depth < -tolerance_, abs(*depth)} >= std::pair{least_depth < -tolerance_, abs(least_depth)})
                continue;
            nearest = &floor;
            least_depth = *depth;
        }
        if (nearest == nullptr || surface.piece.is_cylinder()) return std::nullopt;
        if (least_depth < -tolerance_) return continuing_face(surface, *nearest);
        // The patch parts the two as well as that face would, so nothing is gained by a harder blow.
        const std::optional<Plane> ramp = rising_face(surface, *nearest);
        const Offset& travel = pairs_[patch.pair].travel;
        const bool is_harder = ramp && dot(ramp->normal, patch.normal) < 0.5_ratio &&
                               dot(travel, patch.normal) - dot(travel, ramp->normal) > tolerance_;
        return is_harder ? std::nullopt : ramp;
    }

    // A face that carries the floor on, with the mover in front of it.
    std::optional<Plane> continuing_face(const Placed& surface, const Floor& floor) const {
        for (const HullFace& face : surface.piece.faces) {
            const Plane plane = surface.plane_of(face);
            if (dot(plane.normal, floor.plane.normal) > kNearNormal && is_in_front_of(plane)) return plane;
        }
        return std::nullopt;
    }

    // Where the mover touches with a new normal, for a point where it did with another. A hull keeps its points.
    Offset rolled(const Offset& point, const Direction& from, const Direction& up) const {
        if (!mover_.is_cylinder()) return point + along(from, mover_.radius) - along(up, mover_.radius);
        const Segment axis = core_segment(*mover_.capsule, {basis_, {}});
        const Ratio lean = dot(up, axis.direction);
        if (abs(lean) > 0.9_ratio) return point;
        return axis.nearest_to(point) + along(direction_of(along(axis.direction, lean) - up), mover_.capsule->radius);
    }

    // Returns whether it has changed the patch.
    bool hide(ContactPatch& patch) {
        std::optional<Plane> exposed;
        visit_surface(patch, [&](const Placed& surface) { exposed = exposed_face(patch, surface); });
        if (!exposed || dot(exposed->normal, patch.normal) > kUpright) return false;

        const ShapePair& pair = pairs_[patch.pair];
        const Plane& plane = *exposed;
        const Length deepest = sunk_ - tolerance_;
        const Length reach = pair.margin + std::max(-dot(pair.travel, plane.normal), Length{}) +
                             pair.spin_b.radius * component_sum(pair.spin_b.turn);
        const ContactPatch old = patch;
        patch.normal = plane.normal;
        patch.feature = Contact::Feature::kFaceOfA;
        patch.points.clear();
        for (const PatchPoint& point : old.points) {
            const Offset on_b = rolled(point.on_b, old.normal, plane.normal);
            const Length height = plane.height_of(on_b);
            const Offset on_a = point.on_a - along(plane.normal, plane.height_of(point.on_a - pair.offset));
            if (height <= reach) patch.points.push_back({on_a, on_b, std::max(height, deepest)});
        }
        if (patch.points.empty() && stand_ins_.size() < kMostFloors / 2 && is_in_front_of(plane))
            stand_ins_.push_back({plane, &patch});
        return true;
    }

    // Of the faces that rise above the floor, the one that the mover is most clearly in front of.
    std::optional<Plane> rising_face(const Placed& surface, const Floor& floor) const {
        const Offset centre = rotate(basis_, mover_.centre);
        std::optional<Plane> best;
        Length best_height = -kMaxOffset;
        for (const HullFace& face : surface.piece.faces) {
            const Plane plane = surface.plane_of(face);
            if (plane.height_of(centre) <= Length{} || !surface.rises_above(face, floor.plane, tolerance_)) continue;
            const Length height = height_over(plane);
            if (height <= best_height) continue;
            best = plane;
            best_height = height;
        }
        return best;
    }

    std::span<const ShapePair> pairs_;
    const ConvexView& mover_;
    const Basis& basis_;
    /// A step up to this is no step.
    Length tolerance_;
    /// The mover's deepest overlap, or 0. On a curve that can be with another piece than a floor's own.
    Length sunk_;
    InlineVector<Floor, kMostFloors> floors_;
    /// The faces of hidden patches that are out of reach. They still hide the seams beyond them.
    InlineVector<Floor, kMostFloors> stand_ins_;
};

void hide_in_group(std::span<const ShapePair> pairs, PatchGroup group) {
    const ShapePair& pair = pairs[group.front()->pair];
    pair.b.visit_piece(group.front()->piece_b, [&](const ConvexView& mover, PartIndex, std::uint32_t) {
        SeamHider(pairs, mover, pair.basis_b).run(group);
    });
}

// Calls visit(group) for each run of two or more patches with the same key, that may have a seam between them.
template <class Key, class Visit>
void for_each_group(std::span<ContactPatch> patches, std::vector<ContactPatch*>& order, const Key& key_of,
                    const Visit& visit) {
    order.clear();
    for (ContactPatch& patch : patches) order.push_back(&patch);
    const auto is_before = [&](const ContactPatch* a, const ContactPatch* b) {
        return std::pair{key_of(*a), a} < std::pair{key_of(*b), b};
    };
    if (!std::ranges::is_sorted(order, is_before)) std::ranges::sort(order, is_before);
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        while (end < order.size() && key_of(*order[end]) == key_of(*order[first])) ++end;
        const PatchGroup group = std::span(order).subspan(first, end - first);
        if (group.size() > 1 && !is_seamless(group)) visit(group);
    }
}

}  // namespace

void hide_seams(std::span<const ShapePair> pairs, std::span<ContactPatch> patches, std::vector<ContactPatch*>& order) {
    if (patches.size() < 2 || std::ranges::none_of(patches, [&](const ContactPatch& patch) {
            return patch.seam == ContactPatch::Seam::kPossible || dot(patch.normal, patches[0].normal) <= 0.87_ratio;
        }))
        return;
    const auto piece_of_b = [](const ContactPatch& patch) { return patch.piece_b; };
    for_each_group(patches, order, piece_of_b, [&](PatchGroup group) { hide_in_group(pairs, group); });
    if (pairs.front().b.is_convex()) return;

    // B has seams of its own, as a dented car has between its blocks.
    const auto piece_of_a = [](const ContactPatch& patch) { return std::uint64_t{patch.pair} << 32 | patch.piece_a; };
    for_each_group(patches, order, piece_of_a, [&](PatchGroup group) {
        const std::uint32_t pair = group.front()->pair;
        const ShapePair exchanged = pairs[pair].exchanged();
        const auto turn_round = [&](std::uint32_t new_pair) {
            for (ContactPatch* patch : group) {
                patch->exchange_sides();
                patch->pair = new_pair;
            }
        };
        turn_round(0);
        hide_in_group({&exchanged, 1}, group);
        turn_round(pair);
    });
}

}  // namespace crumple::sim
