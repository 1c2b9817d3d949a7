#include "client/drawing/polygons.h"

#include <iterator>

#include "client/view/floats.h"

namespace crumple::client::drawing {
namespace {

/// A corner this near a plane counts as on it, so that no sliver is cut.
constexpr float kOnPlane = 1e-4F;

/// Leaves `polygon` with what is inside, which may be nothing, and adds the rest to `outside`.
void clip(Polygon& polygon, const HalfSpace& space, Polygons& outside) {
    const auto height = [&](const RenderVertex& corner) {
        const float above = dot(corner.position, space.normal) - space.offset;
        return std::abs(above) < kOnPlane ? 0 : above;
    };
    if (std::ranges::all_of(polygon.corners, [&](const RenderVertex& corner) { return height(corner) <= 0; })) return;
    const std::vector<RenderVertex> corners = std::move(polygon.corners);
    polygon.corners.clear();
    Polygon beyond = polygon;
    bool reaches_inside = false;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const RenderVertex& next = corners[(i + 1) % corners.size()];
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

Float3 Polygon::area() const {
    Float3 sum{};
    for (std::size_t i = 2; i < corners.size(); ++i) {
        sum = sum + cross(corners[i - 1].position - corners[0].position, corners[i].position - corners[0].position);
    }
    return sum * 0.5F;
}

Extent Polygon::extent() const {
    Extent box;
    for (const RenderVertex& corner : corners) box.add(corner.position);
    return box;
}

Extent extent_of(const sim::Aabb& box) { return {floats(box.low), floats(box.high)}; }

Region region_of(const Extent& box) {
    Region region;
    for (const Float3& axis : {kForward, kLeft, kUp}) {
        region.push_back({axis, dot(box.high, axis)});
        region.push_back({axis * -1, -dot(box.low, axis)});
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

RenderVertex mixed(const RenderVertex& from, const RenderVertex& until, float share) {
    return {mixed(from.position, until.position, share), unit_or(mixed(from.normal, until.normal, share), from.normal),
            mixed(from.uv, until.uv, share), mixed(from.colour, until.colour, share)};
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
        for (RenderVertex& corner : polygon.corners) corner.normal = corner.normal * -1;
    }
    return polygons;
}

void Geometry::add(const Polygon& polygon, bool with_edges) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    const auto count = static_cast<std::uint32_t>(polygon.corners.size());
    vertices.insert(vertices.end(), polygon.corners.begin(), polygon.corners.end());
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
        polygons.push_back(
            {{vertices[indices[i]], vertices[indices[i + 1]], vertices[indices[i + 2]]}, material, part});
    }
    return polygons;
}

}  // namespace crumple::client::drawing
