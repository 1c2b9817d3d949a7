#include "sim/breakables/section.h"

#include <algorithm>
#include <vector>

#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

// Bounds the work for two solids of very many hulls.
constexpr int kMostHullPairs = 4'096;

struct SectionTriangle {
    std::array<Offset, 3> corners;
    Vec3<Area> area;
};

Outline outline_of(const ConvexView& hull, const HullFace& face) {
    Outline outline;
    for (const HullCorner& corner : hull.corners_of(face)) outline.push_back(hull.vertices[corner.vertex]);
    return outline;
}

HullFace placed_face(const HullFace& face, const Transform& transform) {
    const Direction normal = rotate(transform.basis, face.normal);
    return {.normal = normal, .offset = face.offset + dot(transform.origin, normal)};
}

// Keeps what is at most `gap` above the face.
void clip_outline(Outline& outline, const HullFace& face, Length gap) {
    if (std::ranges::all_of(outline, [&](const Offset& corner) { return face.height_of(corner) <= gap; })) return;
    Outline kept;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Offset& from = outline[i];
        const Offset& until = outline[(i + 1) % outline.size()];
        const Length before = face.height_of(from) - gap;
        const Length after = face.height_of(until) - gap;
        if (before <= Length{}) kept.push_back(from);
        if ((before <= Length{}) != (after <= Length{}))
            kept.push_back(from + (until - from) * to<Ratio>(before / (before - after)));
    }
    outline = std::move(kept);
}

void add_fan(const Outline& outline, std::vector<SectionTriangle>& triangles) {
    for (std::size_t i = 2; i < outline.size(); ++i) {
        triangles.push_back({{outline[0], outline[i - 1], outline[i]},
                             cross(wide(outline[i - 1] - outline[0]), wide(outline[i] - outline[0])) / 2});
    }
}

// The triangles as seen along the sum of their areas, which leaves out the rim that a gap adds around a face.
std::optional<Section> section_of_triangles(std::span<const SectionTriangle> triangles) {
    Vec3<Area> sum;
    for (const SectionTriangle& triangle : triangles) sum += triangle.area;
    const Polar<Area> whole = polar(sum);
    if (whole.length <= Area{}) return std::nullopt;
    const Offset origin = triangles[0].corners[0];
    const Direction u = perpendicular(whole.direction);
    const Direction v = cross(whole.direction, u);

    // Over a triangle, the integral of p q is A / 12 * (the sum of p q at the corners + the sum of p * the sum of q).
    Area weight;
    Vec3<Volume> first;
    Wide<Dimension<0, 4, 0>> uu;
    Wide<Dimension<0, 4, 0>> uv;
    Wide<Dimension<0, 4, 0>> vv;
    for (const auto& [corners, area] : triangles) {
        const Area seen = dot(area, whole.direction);
        if (seen <= Area{}) continue;
        const Offset total = corners[0] + corners[1] + corners[2] - origin * 3;
        weight += seen;
        first += wide(total) * (seen / 3);
        for (const Offset& point : {corners[0] - origin, corners[1] - origin, corners[2] - origin, total}) {
            uu += seen * dot(point, u) * dot(point, u);
            uv += seen * dot(point, u) * dot(point, v);
            vv += seen * dot(point, v) * dot(point, v);
        }
    }
    const Vec3<Wide<Metres>> middle = first / weight;
    const Area a = uu / (weight * 12) - dot(middle, u) * dot(middle, u);
    const Area b = uv / (weight * 12) - dot(middle, u) * dot(middle, v);
    const Area c = vv / (weight * 12) - dot(middle, v) * dot(middle, v);

    // The eigenvalues of [a b; b c], and the better conditioned of the two forms of the greater one's vector.
    const Area half_gap = square_root((a - c) * (a - c) / 4 + b * b);
    const Area major = (a + c) / 2 + half_gap;
    const Direction axis = direction_of(a > c ? along(u, major - c) + along(v, b) : along(u, b) + along(v, major - a));
    if (major <= Area{}) return std::nullopt;
    return Section{whole.length,    origin + to<Length>(middle),
                   whole.direction, axis == Direction{} ? u : axis,
                   major,           std::max(major - half_gap * 2, major / 1'000'000)};
}

}  // namespace

Section square_section(Area area, const Offset& centre, const Direction& normal) {
    const Direction facing = normal == Direction{} ? kAxisY : normal;
    return {area, centre, facing, perpendicular(facing), area / 12, area / 12};
}

Section transformed(const Section& section, const Transform& transform) {
    return {section.area,
            transform.apply(section.centre),
            rotate(transform.basis, section.normal),
            rotate(transform.basis, section.major_axis),
            section.major_spread,
            section.minor_spread};
}

bool is_possible(const Section& section) {
    const auto is_area = [](Area area) { return area > Area::scaled(1, -80) && area < Area::scaled(1, 30); };
    const auto is_direction = [](const Direction& direction) {
        const Vec3<Number> parts = wide(direction);
        return abs(dot(parts, parts) - 1_number) < 0.01_number;
    };
    return is_area(section.area) && is_area(section.major_spread) && is_area(section.minor_spread) &&
           is_direction(section.normal) && is_direction(section.major_axis) &&
           Aabb{}.inflated(limits::kMaxMovingReach).contains({section.centre, section.centre});
}

std::optional<Section> section_between(std::span<const SharedConvex> first, std::span<const SharedConvex> second,
                                       Length gap, const Transform& second_in_first) {
    std::vector<SectionTriangle> triangles;
    bool is_sheet = true;
    int pairs = 0;
    for (const SharedConvex& own : first) {
        is_sheet = is_sheet && own->view().inner_radius <= gap * 3 / 2;
        for (const SharedConvex& other : second) {
            if (++pairs > kMostHullPairs) return std::nullopt;
            const ConvexView& hull = other->view();
            if (!hull.is_hull() || !own->bounds().inflated(gap).overlaps(other->bounds().transformed(second_in_first)))
                continue;
            for (const HullFace& face : own->view().faces) {
                // A face that the other hull does not come up to is not shared.
                const HullFace seen = placed_face(face, inverse(second_in_first));
                if (hull.extent(seen.normal) < seen.offset + gap) continue;
                Outline outline = outline_of(own->view(), face);
                for (const HullFace& side : hull.faces) clip_outline(outline, placed_face(side, second_in_first), gap);
                add_fan(outline, triangles);
            }
        }
    }
    const std::optional<Section> section = section_of_triangles(triangles);
    // Along an edge, the gap alone gives a strip about as wide as itself. The rim of a pane really is that narrow.
    const bool is_strip = section && section->area * section->area < section->major_spread * gap * gap * 48;
    return is_strip && !is_sheet ? std::nullopt : section;
}

std::vector<Outline> faces_beyond(std::span<const SharedConvex> solid, const Direction& outward, Length level) {
    std::vector<Outline> faces;
    for (const SharedConvex& shape : solid) {
        for (const HullFace& face : shape->view().faces) {
            if (dot(face.normal, outward) <= 0.7_ratio) continue;
            Outline outline = outline_of(shape->view(), face);
            if (std::ranges::all_of(outline, [&](const Offset& corner) { return dot(corner, outward) >= level; }))
                faces.push_back(std::move(outline));
        }
    }
    return faces;
}

Outline part_on(Outline face, const Direction& outward, Length reach, const ConvexView& hull,
                const Transform& hull_in_frame) {
    for (const HullFace& side : hull.faces) {
        const HullFace plane = placed_face(side, hull_in_frame);
        clip_outline(face, plane, reach * abs(dot(plane.normal, outward)));
    }
    return face;
}

std::optional<Section> section_of(std::span<const Outline> faces) {
    std::vector<SectionTriangle> triangles;
    for (const Outline& face : faces) add_fan(face, triangles);
    return section_of_triangles(triangles);
}

}  // namespace crumple::sim
