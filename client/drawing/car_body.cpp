#include "client/drawing/car_body.h"

#include "client/drawing/solids.h"
#include "client/view/floats.h"

namespace crumple::client::drawing {
namespace {

constexpr float kFar = 1000;

/// What lies over a face, and at least `margin` inside its edges.
Region over_face(const Polygon& face, float margin) {
    const Float3 normal = face.normal();
    const float height = dot(normal, face.corners[0].position);
    Region region{{normal, height + 0.002F}, {normal * -1, 0.002F - height}};
    for (std::size_t i = 0; i < face.corners.size(); ++i) {
        const Float3& from = face.corners[i].position;
        const Float3 out = unit_or(cross(face.corners[(i + 1) % face.corners.size()].position - from, normal), {});
        if (out != Float3{}) region.push_back({out, dot(out, from) - margin});
    }
    return region;
}

Region both(Region first, const Region& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

class Coachbuilder {
public:
    Coachbuilder(const sim::VehicleType& type, const sim::Shape& shape, Store& store)
        : type_(type),
          store_(store),
          bounds_(extent_of(shape.bounds())),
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
        }
        for (std::uint32_t index = 0; index < type_.dents.parts.size(); ++index) {
            if (type_.dents.parts[index].kind != sim::PartKind::kWindow) cut_panel(index);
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
        const Float3 hub = floats(type_.hub_of(wheel));
        const auto [radius, width] = float_array(axle.radius, axle.width);
        const Float3 outward = kLeft * (hub[0] > 0 ? 1.0F : -1.0F);
        const LathePoint inner{-0.5F * width - 0.3F * radius, 1.2F * radius};
        constexpr int kSteps = 16;
        Polygons well = lathe(hub, outward, inner, {bounds_.size()[0], inner.radius}, kSteps, 0);
        Region region = region_of(well);
        region.push_back({outward * -1, -dot(hub, outward) - inner.along});
        take_inside(shell_, region);
        append(well, lathe(hub, outward, {inner.along, 0, -1, 0}, {inner.along, inner.radius, -1, 0}, kSteps, 0));
        fit_inside(reversed(well, material("tyre")), 0);
        fit_inside(in_material(std::move(well), material("lining")), 0.01F * unit_);
    }

    /// On the last upright face toward +Z or -Z.
    void add_lights(float direction, const std::string& lamp) {
        const auto reach = [&](const Polygon& face) {
            return face.normal()[2] * direction > 0.8F ? face.extent().centre()[2] * direction : -kFar;
        };
        const auto end = std::ranges::max_element(faces_, {}, reach);
        if (end == faces_.end() || reach(*end) <= 0) return;
        const Extent face = end->extent();
        const auto patch = [&](float from, float until) {
            return both(
                over_face(*end, 0),
                region_of(Extent{
                    {std::lerp(face.low[0], face.high[0], from), std::lerp(face.low[1], face.high[1], 0.52F), -kFar},
                    {std::lerp(face.low[0], face.high[0], until), std::lerp(face.low[1], face.high[1], 0.8F), kFar}}));
        };
        repaint(shell_, patch(0.04F, 0.24F), lamp);
        repaint(shell_, patch(0.76F, 0.96F), lamp);
        repaint(shell_, direction > 0 ? patch(0.28F, 0.72F) : patch(0.38F, 0.62F), direction > 0 ? "trim" : "metal");
    }

    /// In the face that has most inside the box, clear of its edges, which become pillars.
    Polygons glaze(Polygons& polygons, const Extent& box) {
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
            const Region pillar = grown({{kForward, middle}, {kForward * -1, -middle}}, 0.045F * unit_);
            append(polygons, in_material(take_inside(glass, pillar), material("trim")));
        }
        return in_material(std::move(glass), material("glass"));
    }

    void cut_window(std::uint32_t index) {
        const Extent box = extent_of(type_.dents.parts[index].box);
        append(fittings_, labelled(glaze(shell_, box), {LookPart::Kind::kPart, index}));
        if (!windscreen_ || box.centre()[2] > windscreen_->centre()[2]) windscreen_ = box;
    }

    void cut_panel(std::uint32_t index) {
        const sim::BodyPart& part = type_.dents.parts[index];
        Extent box = extent_of(part.box);
        Polygons seam = labelled(take_inside(shell_, region_of(box)), {LookPart::Kind::kPart, index});
        // What is bolted on is all trim, and a panel only at its seam.
        if (part.kind == sim::PartKind::kHinged) {
            Polygons panel = take_inside(seam, grown(region_of(box), -0.007F * unit_));
            const bool is_tall_door = box.size()[0] < box.size()[2] && box.size()[1] > 0.4F * bounds_.size()[1] + 0.2F;
            if (is_tall_door) {
                const Float3 frame = Float3{0, 0.06F, 0.06F} * unit_;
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
            const Float3 foot{0.38F * unit_ * side, windscreen_->low[1] - 0.7F * unit_,
                              windscreen_->low[2] - 0.75F * unit_};
            const auto block = [&](const Float3& low, const Float3& high) {
                fit_inside(polygons_of(Extent{foot + low * unit_, foot + high * unit_}, material("trim")), 0.02F);
            };
            block({-0.24F, 0, 0}, {0.24F, 0.22F, 0.6F});
            block({-0.24F, 0.22F, 0}, {0.24F, 0.78F, 0.12F});
            block({-0.11F, 0.78F, 0.01F}, {0.11F, 0.98F, 0.1F});
        }
    }

    const sim::VehicleType& type_;
    Store& store_;
    Extent bounds_;
    /// Its size against a family car's.
    float unit_;
    /// Of the shape's children, uncut.
    std::vector<Region> solids_;
    Polygons faces_;
    std::optional<Extent> windscreen_;
    /// The first two get a lining.
    Polygons shell_;
    Polygons panels_;
    Polygons fittings_;
};

}  // namespace

Polygons car_body(const sim::VehicleType& type, const sim::Shape& shape, Store& store) {
    return Coachbuilder(type, shape, store).build();
}

}  // namespace crumple::client::drawing
