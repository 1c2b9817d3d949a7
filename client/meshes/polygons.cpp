#include "client/meshes/polygons.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace crumple::client {
namespace {

/// A corner this near a plane counts as on it, so that no sliver is cut.
constexpr float kOnPlane = 1e-4F;

Vertex vertex_of(const RenderVertex& vertex) {
    const auto [red, green, blue, alpha] = vertex.colour;
    return {to_glm(vertex.position), to_glm(vertex.normal), {vertex.uv[0], vertex.uv[1]}, {red, green, blue, alpha}};
}

RenderVertex render_vertex_of(const Vertex& vertex) {
    const glm::vec4& colour = vertex.colour;
    return {to_array(vertex.position),
            to_array(vertex.normal),
            {vertex.uv.x, vertex.uv.y},
            {colour.x, colour.y, colour.z, colour.w}};
}

// Not glm's mix, which would not keep a value that both ends share exactly, and so would bend flat faces.
Vertex mixed(const Vertex& from, const Vertex& until, float share) {
    const auto between = [share](const auto& a, const auto& b) { return a + (b - a) * share; };
    return {between(from.position, until.position), direction_of(between(from.normal, until.normal), from.normal),
            between(from.uv, until.uv), between(from.colour, until.colour)};
}

/// Leaves `polygon` with what is inside, which may be nothing, and adds the rest to `outside`.
void clip(Polygon& polygon, const HalfSpace& space, Polygons& outside) {
    const auto height = [&](const Vertex& corner) {
        const float above = dot(corner.position, space.normal) - space.offset;
        return std::abs(above) < kOnPlane ? 0 : above;
    };
    if (std::ranges::all_of(polygon.corners, [&](const Vertex& corner) { return height(corner) <= 0; })) return;
    const std::vector<Vertex> corners = std::move(polygon.corners);
    polygon.corners.clear();
    Polygon beyond = polygon;
    bool reaches_inside = false;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vertex& next = corners[(i + 1) % corners.size()];
        const float from = height(corners[i]);
        const float until = height(next);
        reaches_inside |= from < 0;
        if (from <= 0) polygon.corners.push_back(corners[i]);
        if (from >= 0) beyond.corners.push_back(corners[i]);
        if (from * until >= 0) continue;
        polygon.corners.push_back(mixed(corners[i], next, from / (from - until)));
        beyond.corners.push_back(polygon.corners.back());
    }
    if (!reaches_inside) polygon.corners.clear();
    outside.push_back(std::move(beyond));
}

}  // namespace

glm::vec3 Polygon::area() const {
    glm::vec3 sum{};
    for (std::size_t i = 2; i < corners.size(); ++i) {
        sum += cross(corners[i - 1].position - corners[0].position, corners[i].position - corners[0].position);
    }
    return sum * 0.5F;
}

Box Polygon::bounds() const {
    Box box;
    for (const Vertex& corner : corners) box.include(corner.position);
    return box;
}

Region region_of(const Box& box) {
    Region region;
    for (const glm::vec3& axis : {kForward, kLeft, kUp}) {
        region.push_back({axis, dot(box.high, axis)});
        region.push_back({-axis, -dot(box.low, axis)});
    }
    return region;
}

Region region_of(const Polygons& faces) {
    Region region;
    for (const Polygon& face : faces) region.push_back({face.normal(), dot(face.normal(), face.corners[0].position)});
    return region;
}

Region grown(Region region, float margin) {
    for (HalfSpace& space : region) space.offset += margin;
    return region;
}

Polygons take_inside(Polygons& polygons, const Region& region) {
    Polygons inside;
    Polygons outside;
    for (Polygon& polygon : polygons) {
        const auto kept = std::ssize(outside);
        Polygon rest = polygon;
        for (auto space = region.begin(); space != region.end() && !rest.corners.empty(); ++space) {
            clip(rest, *space, outside);
        }
        if (rest.corners.empty()) {
            outside.erase(outside.begin() + kept, outside.end());
            outside.push_back(std::move(polygon));
        } else {
            inside.push_back(std::move(rest));
        }
    }
    polygons = std::move(outside);
    return inside;
}

void append(Polygons& polygons, Polygons more) { std::ranges::move(more, std::back_inserter(polygons)); }

Polygons labelled(Polygons polygons, const LookPart& part) {
    for (Polygon& polygon : polygons) polygon.part = part;
    return polygons;
}

Polygons in_material(Polygons polygons, std::uint32_t material) {
    for (Polygon& polygon : polygons) polygon.material = material;
    return polygons;
}

Polygons reversed(Polygons polygons, std::uint32_t material) {
    for (Polygon& polygon : polygons) {
        polygon.material = material;
        std::ranges::reverse(polygon.corners);
        for (Vertex& corner : polygon.corners) corner.normal = -corner.normal;
    }
    return polygons;
}

void Geometry::add(const Polygon& polygon, bool with_edges) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    const auto count = static_cast<std::uint32_t>(polygon.corners.size());
    for (const Vertex& corner : polygon.corners) vertices.push_back(render_vertex_of(corner));
    for (std::uint32_t i = 2; i < count; ++i) indices.insert(indices.end(), {first, first + i - 1, first + i});
    if (!with_edges) return;
    for (std::uint32_t i = 0; i < count; ++i) edges.insert(edges.end(), {first + i, first + (i + 1) % count});
}

void Geometry::add(const Geometry& other) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
    for (const std::uint32_t index : other.indices) indices.push_back(first + index);
}

Polygons Geometry::triangles(std::uint32_t material, const LookPart& part) const {
    Polygons polygons;
    for (std::size_t i = 0; i < indices.size(); i += 3) {
        const auto corner = [&](std::size_t k) { return vertex_of(vertices[indices[i + k]]); };
        polygons.push_back({{corner(0), corner(1), corner(2)}, material, part});
    }
    return polygons;
}

Polygons sliced(Polygons polygons, const DentLattice& lattice) {
    for (int axis = 0; axis < 3; ++axis) {
        HalfSpace below;
        below.normal[axis] = 1;
        Polygons done;
        for (std::uint32_t plane = 1; plane < lattice.cells[axis]; ++plane) {
            below.offset = lattice.origin[axis] + lattice.cell_size[axis] * static_cast<float>(plane);
            append(done, take_inside(polygons, {below}));
        }
        append(polygons, std::move(done));
    }
    return polygons;
}

Geometry subdivided(const Geometry& coarse, const DentLattice& lattice) {
    using Corners = std::array<std::uint32_t, 3>;
    // A little over the diagonal of a square of half a cell.
    constexpr float kLongest = 0.72F;
    Geometry fine{coarse.vertices};
    // Whether an edge is halved depends on the edge alone, so two triangles that share one never part.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles;
    std::vector<Corners> waiting;
    for (std::size_t i = 0; i < coarse.indices.size(); i += 3) {
        waiting.push_back({coarse.indices[i], coarse.indices[i + 1], coarse.indices[i + 2]});
    }
    while (!waiting.empty()) {
        Corners triangle = waiting.back();
        waiting.pop_back();
        const auto vertex = [&](std::size_t corner) { return vertex_of(fine.vertices[triangle[corner % 3]]); };
        const auto cells_from = [&](std::size_t corner) {
            return length((vertex(corner).position - vertex(corner + 1).position) / to_glm(lattice.cell_size));
        };
        const std::array sides{cells_from(0), cells_from(1), cells_from(2)};
        const auto* const longest = std::ranges::max_element(sides);
        if (!(*longest > kLongest) || waiting.size() + fine.indices.size() / 3 + 1 >= kMaxDentedTriangles) {
            fine.indices.insert(fine.indices.end(), triangle.begin(), triangle.end());
            continue;
        }
        std::ranges::rotate(triangle, triangle.begin() + (longest - sides.data()));
        const auto [middle, is_new] = middles.emplace(std::minmax(triangle[0], triangle[1]), fine.vertices.size());
        if (is_new) fine.vertices.push_back(render_vertex_of(mixed(vertex(0), vertex(1), 0.5F)));
        waiting.push_back({triangle[0], middle->second, triangle[2]});
        waiting.push_back({middle->second, triangle[1], triangle[2]});
    }
    return fine;
}

}  // namespace crumple::client
