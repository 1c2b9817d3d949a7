#include "content/fracture/pieces.h"

#include <algorithm>
#include <utility>

namespace crumple::content {
namespace {

// A piece with less than this share of the mean volume is a sliver.
constexpr double kSliverShare = 0.04;

// Pieces that are being joined. One that has joined another stays in its place, empty.
class Assembly {
public:
    explicit Assembly(const Cutting& cutting) : parts_(cutting.parts) {
        for (const CutPart& part : parts_) pieces_.push_back({{pieces_.size()}, part.volume, part.bounds});
        for (const Seam& seam : cutting.seams) {
            pieces_[seam.first].neighbours[seam.second] = pieces_[seam.second].neighbours[seam.first] = seam.area;
        }
    }

    void join_within_cells() {
        for (std::size_t index = pieces_.size(); index-- > 0;) {
            for (const auto& [other, area] : pieces_[index].neighbours) {
                if (parts_[other].cell != parts_[index].cell) continue;
                join(index, other);
                break;
            }
        }
    }

    // Grows the connected set by the nearest piece outside it.
    void tie_loose_parts() {
        std::vector<bool> reached(pieces_.size());
        std::vector<std::size_t> outside = living();
        // For each piece, the distance to the nearest of those reached, and which that is.
        std::vector<std::pair<double, std::size_t>> nearest(pieces_.size(), {Bounds3d::kFar, 0});
        for (std::size_t next = outside[0];;) {
            const std::vector<std::size_t> found = flood(next, reached);
            std::erase_if(outside, [&](std::size_t index) -> bool { return reached[index]; });
            if (outside.empty()) return;
            for (const std::size_t a : outside) {
                for (const std::size_t b : found)
                    nearest[a] = std::min(nearest[a], {remoteness(pieces_[a].bounds, pieces_[b].bounds), b});
            }
            next = std::ranges::min(outside, {}, [&](std::size_t index) { return nearest[index].first; });
            tie(next, nearest[next].second);
        }
    }

    void join_slivers() {
        double total = 0;
        double count = 0;
        for (const Piece& piece : pieces_) {
            total += piece.volume;
            count += piece.parts.empty() ? 0 : 1;
        }
        for (bool joined = true; joined;) {
            joined = false;
            for (std::size_t index = 0; index < pieces_.size(); ++index) {
                const Piece& piece = pieces_[index];
                const bool small = piece.volume < kSliverShare * total / count ||
                                   largest_component(piece.bounds.size()) < kShortestPiece;
                if (!small || piece.neighbours.empty()) continue;
                join_neighbour(index);
                joined = true;
            }
        }
    }

    // A cell that covers separate parts of the shape has given a piece for each.
    void join_smallest(int most) {
        for (std::vector<std::size_t> left = living(); std::ssize(left) > most;) {
            const auto smallest = std::ranges::min_element(left, {}, [&](std::size_t i) { return pieces_[i].volume; });
            join_neighbour(*smallest);
            left.erase(smallest);
        }
    }

    // In order of height, so that neighbours are near each other in the list too, which compresses better.
    std::vector<Piece> finish() && {
        std::vector<std::size_t> order = living();
        std::ranges::stable_sort(order, {}, [&](std::size_t index) { return pieces_[index].bounds.centre().y; });
        std::vector<std::size_t> place(pieces_.size());
        for (std::size_t i = 0; i < order.size(); ++i) place[order[i]] = i;
        std::vector<Piece> result;
        for (const std::size_t index : order) {
            result.push_back({std::move(pieces_[index].parts), pieces_[index].volume, pieces_[index].bounds});
            for (const auto& [other, area] : pieces_[index].neighbours) result.back().neighbours[place[other]] = area;
        }
        return result;
    }

private:
    std::vector<std::size_t> living() const {
        std::vector<std::size_t> found;
        for (std::size_t index = 0; index < pieces_.size(); ++index) {
            if (!pieces_[index].parts.empty()) found.push_back(index);
        }
        return found;
    }

    void join_neighbour(std::size_t index) {
        const auto area = [](const auto& neighbour) { return neighbour.second; };
        join(index, std::ranges::max_element(pieces_[index].neighbours, {}, area)->first);
    }

    void join(std::size_t from, std::size_t into) {
        const Piece source = std::exchange(pieces_[from], {});
        Piece& target = pieces_[into];
        target.parts.insert(target.parts.end(), source.parts.begin(), source.parts.end());
        target.volume += source.volume;
        target.bounds.add(source.bounds);
        for (const auto& [other, area] : source.neighbours) {
            pieces_[other].neighbours.erase(from);
            if (other != into) pieces_[other].neighbours[into] = target.neighbours[other] += area;
        }
    }

    std::vector<std::size_t> flood(std::size_t start, std::vector<bool>& reached) const {
        std::vector<std::size_t> found{start};
        reached[start] = true;
        for (std::size_t at = 0; at < found.size(); ++at) {
            for (const auto& [other, area] : pieces_[found[at]].neighbours) {
                if (!reached[other]) found.push_back(other);
                reached[other] = true;
            }
        }
        return found;
    }

    // As strong as half a cross-section of the smaller piece.
    void tie(std::size_t a, std::size_t b) {
        const auto section = [](const Piece& piece) { return piece.volume / largest_component(piece.bounds.size()); };
        pieces_[a].neighbours[b] = pieces_[b].neighbours[a] = std::min(section(pieces_[a]), section(pieces_[b])) / 2;
    }

    const std::vector<CutPart>& parts_;
    std::vector<Piece> pieces_;
};

// In order, each with its later part first. It sweeps along the axis on which the parts overlap least.
std::vector<std::pair<std::size_t, std::size_t>> near_pairs(std::span<const CutPart> parts, double tolerance) {
    Bounds3d whole;
    Vec3d sizes;
    std::vector<std::pair<Bounds3d, std::size_t>> boxes;
    for (const CutPart& part : parts) {
        whole.add(part.bounds);
        sizes = sizes + part.bounds.size();
        boxes.emplace_back(part.bounds, boxes.size());
    }
    const int axis =
        std::ranges::min({0, 1, 2}, {}, [&](int each) { return (sizes[each] + 1) / (whole.size()[each] + tolerance); });
    std::ranges::sort(boxes, {}, [axis](const auto& box) { return box.first.min[axis]; });
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (auto own = boxes.begin(); own != boxes.end(); ++own) {
        const double end = own->first.max[axis] + tolerance;
        for (auto other = own + 1; other != boxes.end() && other->first.min[axis] <= end; ++other) {
            if (are_near(own->first, other->first, tolerance))
                pairs.emplace_back(std::max(own->second, other->second), std::min(own->second, other->second));
        }
    }
    std::ranges::sort(pairs);
    return pairs;
}

}  // namespace

void Cutting::find_seams(double tolerance,
                         const std::function<std::vector<Triangle3d>(const Polyhedron::Face&)>& cover) {
    for (const auto& [first, second] : near_pairs(parts, tolerance)) {
        const Polyhedron::Face face = shared_face(parts[first].region, parts[second].region, tolerance);
        std::vector<Triangle3d> triangles = cover(face);
        const double area = area_of(triangles);
        if (area > kPlaneTolerance) seams.push_back({first, second, area, face.plane.normal, std::move(triangles)});
    }
}

std::vector<Piece> gather_pieces(const Cutting& cutting, int most) {
    Assembly assembly(cutting);
    assembly.join_within_cells();
    assembly.tie_loose_parts();
    assembly.join_slivers();
    assembly.join_smallest(most);
    return std::move(assembly).finish();
}

}  // namespace crumple::content
