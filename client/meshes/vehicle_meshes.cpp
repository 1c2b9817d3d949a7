#include "client/meshes/vehicle_meshes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/math/from_fixed.h"
#include "client/meshes/solids.h"
#include "sim/vehicles/vehicle.h"

namespace crumple::client {
namespace {

constexpr float kFar = 1000;

Region both(Region first, const Region& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// What lies over a face, and at least `margin` inside its edges.
Region over_face(const Polygon& face, float margin) {
    const glm::vec3 normal = face.normal();
    const float height = dot(normal, face.corners[0].position);
    return both({{normal, height + 0.002F}, {-normal, 0.002F - height}}, grown(prism_of(face, normal), -margin));
}

class CarBodyBuilder {
public:
    CarBodyBuilder(const sim::VehicleType& type, const sim::Shape& shape, MeshStore& store)
        : type_(type),
          store_(store),
          bounds_(box_of(shape.bounds())),
          unit_(std::min(bounds_.size()[0] / 1.8F, bounds_.size()[1] / 1.2F)) {
        std::vector<Polygons> children;
        for (const sim::ShapeChild& child : shape.children()) {
            children.push_back(polygons_of(child.convex->view(), store.stock_material("paint", {.painted = true})));
            solids_.push_back(region_of(children.back()));
            append(faces_, children.back());
        }
        for (std::size_t own = 0; own < children.size(); ++own) {
            // Of two faces in one plane, the margin keeps exactly one.
            for (std::size_t other = 0; other < children.size(); ++other) {
                if (other != own) take_inside(children[own], grown(solids_[other], other < own ? 0.001F : -0.001F));
            }
            append(shell_, std::move(children[own]));
        }
    }

    Polygons build() && {
        const bool is_for_roads = type_.foils.empty() && type_.propellers.empty();
        if (is_for_roads) shape_for_roads();
        for (std::uint32_t index = 0; index < type_.dents.parts.size(); ++index) {
            if (type_.dents.parts[index].kind == sim::PartKind::kWindow) cut_window(index);
            if (type_.dents.parts[index].kind == sim::PartKind::kLamp) cut_lamp(index);
        }
        for (std::uint32_t index = 0; index < type_.dents.parts.size(); ++index) {
            if (!sim::shatters(type_.dents.parts[index].kind)) cut_panel(index);
        }
        if (is_for_roads) add_seats();
        append(shell_, std::move(panels_));
        append(fittings_, reversed(shell_, material("lining")));
        append(shell_, std::move(fittings_));
        return std::move(shell_);
    }

private:
    std::uint32_t material(const std::string& name) { return store_.stock_material(name); }

    void repaint(Polygons& polygons, const Region& region, const std::string& name) {
        append(polygons, in_material(take_inside(polygons, region), material(name)));
    }

    void fit_inside(Polygons polygons, float margin) {
        for (const Region& solid : solids_) append(fittings_, take_inside(polygons, grown(solid, -margin)));
    }

    void shape_for_roads() {
        for (Polygon& polygon : shell_) {
            if (polygon.normal()[1] < -0.7F) polygon.material = material("trim");
        }
        for (std::size_t wheel = 0; wheel < type_.wheel_count(); ++wheel) cut_arch(wheel);
        if (type_.tracks) return;
        add_lights(1, "headlight");
        add_lights(-1, "tail_light");
    }

    void cut_arch(std::size_t wheel) {
        const sim::Axle& axle = type_.axle_of(wheel);
        const glm::vec3 hub = vec3_of(type_.hub_of(wheel));
        const auto [radius, width] = float_array(axle.radius, axle.width);
        const glm::vec3 outward = kLeft * (hub[0] > 0 ? 1.0F : -1.0F);
        const LathePoint inner{-0.5F * width - 0.3F * radius, 1.2F * radius};
        constexpr int kSteps = 16;
        Polygons well = lathe(hub, outward, inner, {bounds_.size()[0], inner.radius}, kSteps, 0);
        Region region = region_of(well);
        region.push_back({-outward, -dot(hub, outward) - inner.along});
        take_inside(shell_, region);
        append(well, lathe(hub, outward, {inner.along, 0, -1, 0}, {inner.along, inner.radius, -1, 0}, kSteps, 0));
        fit_inside(reversed(well, material("tyre")), 0);
        fit_inside(in_material(std::move(well), material("lining")), 0.01F * unit_);
    }

    /// On the last upright face toward +Z or -Z.
    void add_lights(float direction, const std::string& lamp) {
        const auto reach = [&](const Polygon& face) {
            return face.normal()[2] * direction > 0.8F ? face.bounds().centre()[2] * direction : -kFar;
        };
        const auto end = std::ranges::max_element(faces_, {}, reach);
        if (end == faces_.end() || reach(*end) <= 0) return;
        const Box face = end->bounds();
        const auto patch = [&](float from, float until) {
            return both(
                over_face(*end, 0),
                region_of(Box{
                    {std::lerp(face.low[0], face.high[0], from), std::lerp(face.low[1], face.high[1], 0.52F), -kFar},
                    {std::lerp(face.low[0], face.high[0], until), std::lerp(face.low[1], face.high[1], 0.8F), kFar}}));
        };
        const auto is_lamp_here = [&](const sim::BodyPart& part) {
            return part.kind == sim::PartKind::kLamp && box_of(part.box).centre()[2] * direction > 0;
        };
        if (std::ranges::none_of(type_.dents.parts, is_lamp_here)) {
            repaint(shell_, patch(0.04F, 0.24F), lamp);
            repaint(shell_, patch(0.76F, 0.96F), lamp);
        }
        repaint(shell_, direction > 0 ? patch(0.28F, 0.72F) : patch(0.38F, 0.62F), direction > 0 ? "trim" : "metal");
    }

    /// In the face that has most inside the box, clear of its edges, which become pillars.
    Polygons glaze(Polygons& polygons, const Box& box) {
        const auto area_inside = [&](const Polygon& face) {
            Polygons one{face};
            const Polygons inside = take_inside(one, region_of(box));
            return inside.empty() ? 0 : length(inside.front().area());
        };
        const auto face = std::ranges::max_element(faces_, {}, area_inside);
        if (face == faces_.end()) return {};
        Polygons glass = take_inside(polygons, both(over_face(*face, 0.045F * unit_), region_of(box)));
        if (box.size()[2] > 1.2F * unit_ && std::abs(face->normal()[0]) > 0.7F) {
            const float middle = box.centre()[2] + 0.13F * box.size()[2];
            const Region pillar = grown({{kForward, middle}, {-kForward, -middle}}, 0.045F * unit_);
            append(polygons, in_material(take_inside(glass, pillar), material("trim")));
        }
        return in_material(std::move(glass), material("glass"));
    }

    void cut_window(std::uint32_t index) {
        const Box box = box_of(type_.dents.parts[index].box);
        append(fittings_, labelled(glaze(shell_, box), {LookPart::Kind::kPart, index}));
        if (!windscreen_ || box.centre()[2] > windscreen_->centre()[2]) windscreen_ = box;
    }

    void cut_lamp(std::uint32_t index) {
        const Box box = box_of(type_.dents.parts[index].box);
        Polygons lens = labelled(take_inside(shell_, region_of(box)), {LookPart::Kind::kPart, index});
        append(panels_, in_material(std::move(lens), material(box.centre()[2] > 0 ? "headlight" : "tail_light")));
    }

    void cut_panel(std::uint32_t index) {
        const sim::BodyPart& part = type_.dents.parts[index];
        Box box = box_of(part.box);
        Polygons seam = labelled(take_inside(shell_, region_of(box)), {LookPart::Kind::kPart, index});
        // What is bolted on is all trim, and a panel only at its seam.
        if (part.kind == sim::PartKind::kHinged) {
            Polygons panel = take_inside(seam, grown(region_of(box), -0.007F * unit_));
            const bool is_tall_door = box.size()[0] < box.size()[2] && box.size()[1] > 0.4F * bounds_.size()[1] + 0.2F;
            if (is_tall_door) {
                const glm::vec3 frame = glm::vec3{0, 0.06F, 0.06F} * unit_;
                box.low[1] += 0.4F * box.size()[1];
                append(fittings_, glaze(panel, {box.low + frame, box.high - frame}));
            }
            append(panels_, std::move(panel));
        }
        append(panels_, in_material(std::move(seam), material("trim")));
    }

    void add_seats() {
        if (!windscreen_) return;
        for (const float side : {-1.0F, 1.0F}) {
            const glm::vec3 foot{0.38F * unit_ * side, windscreen_->low[1] - 0.7F * unit_,
                                 windscreen_->low[2] - 0.75F * unit_};
            const auto block = [&](const glm::vec3& low, const glm::vec3& high) {
                fit_inside(polygons_of(Box{foot + low * unit_, foot + high * unit_}, material("trim")), 0.02F);
            };
            block({-0.24F, 0, 0}, {0.24F, 0.22F, 0.6F});
            block({-0.24F, 0.22F, 0}, {0.24F, 0.78F, 0.12F});
            block({-0.11F, 0.78F, 0.01F}, {0.11F, 0.98F, 0.1F});
        }
    }

    const sim::VehicleType& type_;
    MeshStore& store_;
    Box bounds_;
    /// Its size against a family car's.
    float unit_;
    /// Of the shape's children, uncut.
    std::vector<Region> solids_;
    Polygons faces_;
    std::optional<Box> windscreen_;
    /// The first two get a lining.
    Polygons shell_;
    Polygons panels_;
    Polygons fittings_;
};

/// A band round one side's wheels as they stand at rest.
Polygons track_band(const sim::VehicleType& type, std::size_t side, std::uint32_t material) {
    std::vector<sim::Offset> points;
    for (std::size_t wheel = side; wheel < type.wheel_count(); wheel += 2) {
        const sim::Offset hub = type.hub_of(wheel);
        for (const sim::Offset& point : loose_wheel_hull(type, wheel).points)
            points.push_back(point + (point - hub) / 12);
    }
    const sim::SharedConvex hull = sim::try_make_hull(points);
    Polygons band = hull ? polygons_of(hull->view(), material) : Polygons{};
    std::erase_if(band, [](const Polygon& face) { return std::abs(face.normal()[0]) > 0.7F; });
    append(band, reversed(band, material));
    return band;
}

Polygons rod(const glm::vec3& from, const glm::vec3& until, float radius, std::uint32_t material) {
    const glm::vec3 axis = direction_of(until - from, kUp);
    const float reach = length(until - from);
    Polygons polygons = lathe(from, axis, {0, radius}, {reach, radius}, 8, material);
    append(polygons, lathe(from, axis, {0, 0, -1, 0}, {0, radius, -1, 0}, 8, material));
    append(polygons, lathe(from, axis, {reach, radius, 1, 0}, {reach, 0, 1, 0}, 8, material));
    return polygons;
}

}  // namespace

Polygons car_body(const sim::VehicleType& type, const sim::Shape& shape, MeshStore& store) {
    return CarBodyBuilder(type, shape, store).build();
}

Polygons car_wheel(const sim::VehicleType& type, std::uint32_t wheel, MeshStore& store) {
    constexpr int kSteps = 20;
    const glm::vec3 hub = vec3_of(type.hub_of(wheel));
    const std::array size = float_array(type.axle_of(wheel).width, type.axle_of(wheel).radius);
    Polygons polygons;
    for (const glm::vec3& axis : {kLeft, -kLeft}) {
        const auto band = [&](LathePoint from, LathePoint until, const std::string& material) {
            for (LathePoint* point : {&from, &until}) {
                point->along *= size[0] / 2;
                point->radius *= size[1];
            }
            return lathe(hub, axis, from, until, kSteps, store.stock_material(material));
        };
        append(polygons, band({0, 1}, {0.7F, 1}, "tyre"));
        append(polygons, band({0.7F, 1}, {1, 0.9F, 1, 0.3F}, "tyre"));
        append(polygons, band({1, 0.9F, 1, 0.3F}, {1, 0.66F, 1, 0}, "tyre"));
        append(polygons, band({1, 0.66F, 1, 0}, {0.85F, 0.57F, 1, -0.3F}, "metal"));
        append(polygons, band({0.85F, 0.22F, 1, 0.2F}, {1, 0, 1, 0}, "metal"));
        // Spokes show that it turns.
        Polygons spokes = band({0.85F, 0.57F, 1, 0}, {0.85F, 0.22F, 1, 0}, "metal");
        for (std::size_t step = 0; step < spokes.size(); ++step) {
            if (step % 4 >= 2) spokes[step].material = store.stock_material("tyre");
        }
        append(polygons, std::move(spokes));
    }
    return labelled(std::move(polygons), {LookPart::Kind::kWheel, wheel});
}

Polygons running_gear(const sim::VehicleType& type, MeshStore& store) {
    Polygons polygons;
    if (type.tracks) {
        for (const std::size_t side : {0U, 1U}) append(polygons, track_band(type, side, store.stock_material("tyre")));
    }
    const glm::vec3 middle = vec3_of(type.centre_of_mass);
    for (std::size_t wheel = 0; !type.foils.empty() && wheel < type.wheel_count(); ++wheel) {
        const glm::vec3 hub = vec3_of(type.hub_of(wheel));
        append(polygons, rod(hub, {0, middle[1], hub[2]}, hub[1] / 7, store.stock_material("metal")));
    }
    for (const sim::Propeller& propeller : type.propellers) {
        // Blades that would clear the ground, or the keel's line.
        const glm::vec3 hub = vec3_of(propeller.position);
        const float radius = std::max(0.7F * std::abs(hub[1]), 0.15F);
        for (const glm::vec3& blade : {kLeft * radius, kUp * radius}) {
            append(polygons, rod(hub - blade, hub + blade, 0.04F, store.stock_material("trim")));
        }
        if (hub[1] < middle[1] / 2)
            append(polygons, rod(hub, {hub[0], 2 * middle[1], hub[2]}, 0.06F, store.stock_material("trim")));
    }
    return polygons;
}

}  // namespace crumple::client
