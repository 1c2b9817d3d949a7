#include "content/fracture/welded_mesh.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <utility>

namespace crumple::content {
namespace {

using PointPair = std::pair<std::uint32_t, std::uint32_t>;

struct EdgeUse {
    /// The lower point first.
    PointPair edge;
    std::uint32_t face = 0;
    bool is_rising = false;

    friend auto operator<=>(const EdgeUse&, const EdgeUse&) = default;
};

// Calls `visit` with all the uses of each edge.
template <class Visit>
void for_each_edge(const WeldedMesh& mesh, const Visit& visit) {
    std::vector<EdgeUse> uses;
    uses.reserve(3 * mesh.faces.size());
    for (std::uint32_t face = 0; face < mesh.faces.size(); ++face) {
        for (int side = 0; side < 3; ++side) {
            const std::uint32_t from = mesh.faces[face].corners[side];
            const std::uint32_t until = mesh.faces[face].corners[(side + 1) % 3];
            uses.push_back({std::minmax(from, until), face, from < until});
        }
    }
    std::ranges::sort(uses);
    for (auto first = uses.begin(); first != uses.end();) {
        const auto last = std::find_if(first, uses.end(), [&](const EdgeUse& use) { return use.edge != first->edge; });
        visit(std::span<const EdgeUse>(first, last));
        first = last;
    }
}

// Those that more faces run along one way than the other, once for each face in excess.
std::vector<PointPair> open_edges(const WeldedMesh& mesh) {
    std::vector<PointPair> open;
    for_each_edge(mesh, [&](std::span<const EdgeUse> uses) {
        const auto [low, high] = uses[0].edge;
        const std::ptrdiff_t excess = 2 * std::ranges::count(uses, true, &EdgeUse::is_rising) - std::ssize(uses);
        open.insert(open.end(), std::abs(excess), excess > 0 ? PointPair{low, high} : PointPair{high, low});
    });
    return open;
}

void turn_faces_alike(WeldedMesh& mesh) {
    // Each face's neighbours across edges that only the two share, and whether they disagree with it.
    std::vector<std::vector<std::pair<std::uint32_t, bool>>> neighbours(mesh.faces.size());
    for_each_edge(mesh, [&](std::span<const EdgeUse> uses) {
        if (uses.size() != 2) return;
        neighbours[uses[0].face].emplace_back(uses[1].face, uses[0].is_rising == uses[1].is_rising);
        neighbours[uses[1].face].emplace_back(uses[0].face, uses[0].is_rising == uses[1].is_rising);
    });
    std::vector<bool> reached(mesh.faces.size());
    for (std::uint32_t start = 0; start < mesh.faces.size(); ++start) {
        if (reached[start]) continue;
        reached[start] = true;
        std::vector<std::pair<std::uint32_t, bool>> patch{{start, false}};
        double agreement = 0;
        for (std::size_t at = 0; at < patch.size(); ++at) {
            const auto [face, differs] = patch[at];
            agreement += length(area_vector(mesh.triangle(mesh.faces[face]))) * (differs ? -1 : 1);
            for (const auto& [other, disagrees] : neighbours[face]) {
                if (!reached[other]) patch.emplace_back(other, differs != disagrees);
                reached[other] = true;
            }
        }
        for (const auto& [index, differs] : patch) {
            WeldedMesh::Face& face = mesh.faces[index];
            face.is_flipped = differs == (agreement >= 0);
            if (face.is_flipped) std::swap(face.corners[1], face.corners[2]);
        }
    }
}

// Faces without area lead each open edge through the points that lie on it, where it meets the edges opposite.
void seal_cracks(WeldedMesh& mesh, double tolerance) {
    const std::vector<PointPair> open = open_edges(mesh);
    std::set<std::pair<double, std::uint32_t>> ends;
    for (const auto& [from, until] : open) ends.emplace(dot(mesh.points[from], kSkewDirection), from);
    // A heap of loose triangles has no cracks worth the search.
    std::int64_t allowance = 50'000'000;
    for (const auto& [from, until] : open) {
        const Vec3d start = mesh.points[from];
        const Vec3d run = mesh.points[until] - start;
        const auto [low, high] = std::minmax({dot(start, kSkewDirection), dot(start + run, kSkewDirection)});
        std::map<double, std::uint32_t> on_edge;
        for (auto end = ends.lower_bound({low - tolerance, 0}); end != ends.end() && end->first <= high + tolerance;
             ++end) {
            if (--allowance < 0) return;
            const Vec3d offset = mesh.points[end->second] - start;
            const double share = dot(offset, run) / dot(run, run);
            if (share > 0 && share < 1 && end->second != until && length(offset - run * share) <= tolerance) {
                on_edge[share] = end->second;
            }
        }
        std::uint32_t previous = from;
        for (const auto& [share, point] : on_edge)
            mesh.faces.push_back({{until, std::exchange(previous, point), point}});
    }
}

}  // namespace

std::vector<WeldedMesh::Rim> WeldedMesh::holes() const {
    std::multimap<std::uint32_t, std::uint32_t> onward;
    for (const PointPair& edge : open_edges(*this)) onward.insert(edge);
    // As many open edges leave a point as reach it, so a walk can end only where it has been before.
    std::vector<Rim> rims;
    std::vector<bool> on_path(points.size());
    while (!onward.empty()) {
        Rim path{onward.begin()->first};
        on_path[path[0]] = true;
        do {
            const std::uint32_t next = onward.extract(onward.lower_bound(path.back())).mapped();
            if (on_path[next]) {
                const auto after = std::find(path.rbegin(), path.rend(), next).base();
                for (const std::uint32_t point : rims.emplace_back(after - 1, path.end())) on_path[point] = false;
                path.erase(after - 1, path.end());
            }
            path.push_back(next);
            on_path[next] = true;
        } while (path.size() > 1);
        on_path[path[0]] = false;
    }
    return rims;
}

std::vector<std::uint32_t> WeldedMesh::components() const {
    std::vector<std::uint32_t> lowest(points.size());
    std::iota(lowest.begin(), lowest.end(), 0U);
    const auto find = [&](std::uint32_t point) {
        while (lowest[point] != point) point = lowest[point] = lowest[lowest[point]];
        return point;
    };
    for (const Face& face : faces) {
        const std::array found{find(face.corners[0]), find(face.corners[1]), find(face.corners[2])};
        for (const std::uint32_t point : found) lowest[point] = std::ranges::min(found);
    }
    for (std::uint32_t point = 0; point < lowest.size(); ++point) lowest[point] = find(point);
    return lowest;
}

WeldedMesh weld(const ModelMesh& mesh, double tolerance) {
    WeldedMesh welded;
    std::map<std::array<long long, 3>, std::uint32_t> places;
    std::vector<std::uint32_t> point_of;
    for (const ModelVertex& vertex : mesh.vertices) {
        const Vec3d steps = vertex.position / tolerance;
        const auto [place, is_new] =
            places.try_emplace({std::llround(steps.x), std::llround(steps.y), std::llround(steps.z)},
                               static_cast<std::uint32_t>(welded.points.size()));
        if (is_new) welded.points.push_back(vertex.position);
        point_of.push_back(place->second);
    }
    std::set<std::array<std::uint32_t, 3>> seen;
    for (std::uint32_t index = 0; index < mesh.triangles.size(); ++index) {
        const auto [a, b, c] = mesh.triangles[index].vertices;
        const std::array corners{point_of[a], point_of[b], point_of[c]};
        std::array sorted = corners;
        std::ranges::sort(sorted);
        if (sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted).second) {
            welded.faces.push_back({corners, index});
        }
    }
    turn_faces_alike(welded);
    seal_cracks(welded, 2 * tolerance);
    return welded;
}

}  // namespace crumple::content
