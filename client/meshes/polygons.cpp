#include "client/meshes/polygons.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "client/math/dent_field.h"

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

/// Whether the polygon stays flat, convex and evenly mapped with one more corner.
bool can_extend(const Polygon& polygon, const Vertex& corner) {
    const Vertex& first = polygon.corners.front();
    const glm::vec3 last = polygon.corners.back().position;
    const auto is_like = [&](const Vertex& other) {
        return other.normal == corner.normal && other.colour == corner.colour;
    };
    const auto turns_left = [&](const glm::vec3& a, const glm::vec3& b, const glm::vec3& c) {
        return dot(cross(b - a, c - b), corner.normal) > 0;
    };
    return std::ranges::all_of(polygon.corners, is_like) &&
           std::abs(dot(corner.position - first.position, corner.normal)) < 10 * kOnPlane &&
           turns_left(polygon.corners.end()[-2].position, last, corner.position) &&
           turns_left(last, corner.position, first.position) &&
           turns_left(corner.position, first.position, polygon.corners[1].position) &&
           distance(polygon.uv_at(corner.position), corner.uv) < 1e-3F;
}

/// Cuts the polygons at evenly spaced planes across one axis. `room` counts down the triangles that may yet be added.
Polygons sliced_across(Polygons polygons, int axis, float origin, float spacing, std::uint32_t cells,
                       std::ptrdiff_t& room) {
    Polygons slices;
    HalfSpace above;
    above.normal[axis] = -1;
    for (Polygon& polygon : polygons) {
        const Box bounds = polygon.bounds();
        const float below = std::clamp((bounds.low[axis] - origin) / spacing, 0.0F, static_cast<float>(cells));
        for (auto plane = static_cast<std::uint32_t>(below) + 1; plane < cells && room > 0; ++plane) {
            above.offset = -(origin + spacing * static_cast<float>(plane));
            if (-above.offset >= bounds.high[axis] || polygon.corners.empty()) break;
            clip(polygon, above, slices);
            room -= 2;
        }
        if (!polygon.corners.empty()) slices.push_back(std::move(polygon));
    }
    return slices;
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

glm::vec2 Polygon::uv_at(const glm::vec3& point) const {
    const Vertex& a = corners[0];
    const Vertex& b = corners[corners.size() / 3];
    const Vertex& c = corners[2 * corners.size() / 3];
    const glm::vec3 whole = cross(b.position - a.position, c.position - a.position);
    if (!(dot(whole, whole) > 0)) return a.uv;
    const auto share = [&](const glm::vec3& first, const glm::vec3& second) {
        return dot(cross(first - a.position, second - a.position), whole) / dot(whole, whole);
    };
    return a.uv + (b.uv - a.uv) * share(point, c.position) + (c.uv - a.uv) * share(b.position, point);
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

Region prism_of(const Polygon& polygon, const glm::vec3& normal) {
    Region region;
    for (std::size_t i = 0; i < polygon.corners.size(); ++i) {
        const glm::vec3& from = polygon.corners[i].position;
        const glm::vec3 out =
            direction_of(cross(polygon.corners[(i + 1) % polygon.corners.size()].position - from, normal), {});
        if (out != glm::vec3{}) region.push_back({out, dot(out, from)});
    }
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

Polygons Geometry::faces(std::uint32_t material, const LookPart& part) const {
    Polygons polygons;
    for (std::size_t i = 0; i < indices.size(); i += 3) {
        const auto corner = [&](std::size_t k) { return vertex_of(vertices[indices[i + k]]); };
        const bool is_in_fan = i > 0 && indices[i] == indices[i - 3] && indices[i + 1] == indices[i - 1];
        if (is_in_fan && can_extend(polygons.back(), corner(2))) {
            polygons.back().corners.push_back(corner(2));
        } else {
            polygons.push_back({{corner(0), corner(1), corner(2)}, material, part});
        }
    }
    return polygons;
}

Geometry sliced_for_folds(const Geometry& coarse, const DentLattice& lattice) {
    Polygons polygons = coarse.faces(0, {});
    std::ptrdiff_t room = std::ptrdiff_t{kMaxDentedTriangles} - std::ssize(coarse.indices) / 3;
    for (int axis = 0; axis < 3; ++axis) {
        polygons = sliced_across(std::move(polygons), axis, lattice.origin[axis],
                                 lattice.cell_size[axis] / static_cast<float>(kFoldsInCell),
                                 lattice.cells[axis] * kFoldsInCell, room);
    }
    Geometry fine;
    for (const Polygon& polygon : polygons) {
        for (std::size_t i = 2; i < polygon.corners.size(); ++i) {
            for (const std::size_t corner : {std::size_t{0}, i - 1, i}) {
                fine.indices.push_back(static_cast<std::uint32_t>(fine.vertices.size()));
                fine.vertices.push_back(render_vertex_of(polygon.corners[corner]));
            }
        }
    }
    return fine;
}

}  // namespace crumple::client
