#include "sim/collision/seams.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

using PatchGroup = std::span<ContactPatch* const>;

// Whether no patch of the group could be hidden by another, which is so for nearly all.
bool is_seamless(PatchGroup group) {
    bool is_level = true;
    bool is_rolling = true;
    for (const ContactPatch* patch : group) {
        const Ratio alignment = dot(patch->normal, group.front()->normal);
        is_level &= alignment > kSameNormal;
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

    void run(PatchGroup group) {
        // A buried face must hide nothing itself, so the doubtful patches are set aside first.
        for (const ContactPatch* patch : group) add_floor(*patch);
        InlineVector<ContactPatch*, kMostDoubtful> doubtful;
        for (ContactPatch* patch : group) {
            if (floor_over(*patch) != nullptr) doubtful.push_back_or_drop(patch);
        }
        if (doubtful.empty()) return;
        floors_.clear();
        for (const ContactPatch* patch : group) {
            if (std::ranges::find(doubtful, patch) == doubtful.end()) add_floor(*patch);
        }
        // On a curve, each piece's face hides the seam with the next.
        for (bool has_changed = true; has_changed;) {
            has_changed = false;
            for (ContactPatch*& patch : doubtful) {
                const Floor* floor = patch == nullptr ? nullptr : floor_over(*patch);
                if (floor == nullptr) continue;
                hide(*patch, *floor);
                add_floor(*patch);
                patch = nullptr;
                has_changed = true;
            }
        }
    }

private:
    static constexpr Length kMostTolerance = 0.003_m;
    static constexpr std::size_t kMostDoubtful = 256;
    static constexpr std::size_t kMostFloors = 32;

    // A face that the mover is in front of, but for what it has sunk in.
    struct Floor {
        Plane plane;
        Length sunk;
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

    void add_floor(const ContactPatch& patch) {
        if (patch.points.empty() || patch.seam == ContactPatch::Seam::kNotToBeJudged) return;
        std::optional<Plane> plane;
        if (patch.feature == Contact::Feature::kFaceOfA) {
            plane = {patch.normal, dot(patch.points[0].on_a - pairs_[patch.pair].offset, patch.normal)};
        } else if (patch.feature == Contact::Feature::kFaceOfB || mover_.is_hull()) {
            visit_surface(patch, [&](const Placed& surface) {
                const Direction local = unrotate(surface.pair.basis_a, patch.normal);
                for (const HullFace& face : surface.piece.faces) {
                    if (dot(face.normal, local) > kSameNormal) plane = surface.plane_of(face);
                }
            });
        }
        const auto is_known = [&](const Floor& floor) {
            return dot(floor.plane.normal, plane->normal) > 0.999999_ratio &&
                   abs(floor.plane.offset - plane->offset) < 0.0002_m;
        };
        if (!plane || std::ranges::any_of(floors_, is_known)) return;
        const Length sunk = std::min(patch.separation(), Length{});
        if (height_over(*plane) >= sunk - tolerance_) floors_.push_back_or_drop({*plane, sunk});
    }

    const Floor* floor_over(const ContactPatch& patch) const {
        if (patch.points.empty() || patch.seam == ContactPatch::Seam::kNotToBeJudged) return nullptr;
        const Ratio most_alignment = patch.seam == ContactPatch::Seam::kPossible ? kSameNormal : 0.5_ratio;
        const Floor* best = nullptr;
        Length best_depth = kMaxOffset;
        for (const Floor& floor : floors_) {
            const Ratio alignment = dot(floor.plane.normal, patch.normal);
            if (alignment > most_alignment || alignment < -0.95_ratio) continue;
            Length depth = kMaxOffset;
            for (const PatchPoint& point : patch.points)
                depth = std::min(depth, -floor.plane.height_of(point.on_a - pairs_[patch.pair].offset));
            // The plane that passes nearest is the neighbour's.
            if (depth < -tolerance_ || depth >= best_depth) continue;
            best = &floor;
            best_depth = depth;
        }
        return best;
    }

    void hide(ContactPatch& patch, const Floor& floor) const {
        std::optional<Plane> exposed;
        visit_surface(patch, [&](const Placed& surface) {
            const Length top = surface.extent(floor.plane.normal);
            if (top <= floor.plane.offset + tolerance_) {
                exposed = {floor.plane.normal, std::min(top, floor.plane.offset)};
            } else if (!surface.piece.is_cylinder()) {
                exposed = rising_face(surface, floor);
            }
        });
        if (!exposed || dot(exposed->normal, patch.normal) > kSameNormal) return;

        const ShapePair& pair = pairs_[patch.pair];
        const Length deepest = std::min(floor.sunk, patch.separation()) - tolerance_;
        const Length reach = pair.margin + std::max(-dot(pair.travel, exposed->normal), Length{}) +
                             pair.spin_b.radius * component_sum(pair.spin_b.turn);
        const ContactPatch old = patch;
        patch.normal = exposed->normal;
        patch.feature = Contact::Feature::kFaceOfA;
        patch.points.clear();
        for (const PatchPoint& point : old.points) {
            const Offset on_b = point.on_b + along(old.normal - patch.normal, mover_.radius);
            const Length height = exposed->height_of(on_b);
            const Offset on_a = point.on_a - along(patch.normal, exposed->height_of(point.on_a - pair.offset));
            if (height <= reach) patch.points.push_back({on_a, on_b, std::max(height, deepest)});
        }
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
    InlineVector<Floor, kMostFloors> floors_;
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
