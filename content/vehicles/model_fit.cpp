#include "content/vehicles/model_fit.h"

#include <fmt/core.h>

#include "content/decompose/decompose.h"
#include "content/reading/settings.h"
#include "content/reading/shapes.h"
#include "content/text/text.h"
#include "content/vehicles/model_survey.h"
#include "content/vehicles/vehicle_look.h"
#include "sim/collision/shape.h"

namespace crumple::content {
namespace {

constexpr Range kLength{0.2, 60, "m"};
constexpr int kDefaultBodyHulls = 3;
constexpr int kMaxBodyHulls = 32;
constexpr std::size_t kMaxParts = 32;
constexpr Affine3d kQuarterTurn{.x = {0, 0, 1}, .z = {-1, 0, 0}};

sim::Length metres(double value) { return from_double<sim::Length>(value); }

Bounds3d fitted_bounds_of(const sim::ShapeDef& shape) {
    const sim::Aabb box = sim::Shape(shape).bounds();
    return {to_double(box.low), to_double(box.high)};
}

std::optional<std::vector<std::string>> read_patterns(const Field& list, const Model& model) {
    if (!list) return std::nullopt;
    std::vector<std::string> patterns;
    for (const Field& item : list.is<std::string>() ? std::vector{list} : list.items()) {
        if (!has_node_like(model, item.name()))
            item.fail(
                fmt::format("no node is named like {}; crumple check --names lists them", in_quotes(item.text())));
        patterns.push_back(item.text());
    }
    return patterns;
}

// The survey of a model as it stands in the vehicle's frame, and how it got there.
struct Placed {
    Survey survey;
    double scale = 1;
    /// Degrees about Y.
    int turn = 0;
    Vec3d shift;
    Model model;
};

// A tank, boat or plane takes only its body from a model.
bool keeps_own_gear(const sim::VehicleType& type) { return type.tracks || !type.propellers.empty(); }

Placed place_model(const Field& table, const sim::VehicleType& type, SceneBuilder& builder) {
    Model model = builder.model(table["mesh"], read_model_options(table));
    SurveyHints hints{read_patterns(table["wheels"], model), read_patterns(table["doors"], model),
                      read_patterns(table["body"], model)};
    if (keeps_own_gear(type)) {
        if (table["wheels"]) table["wheels"].fail("is not for a type with tracks or a propeller, which keeps its own");
        hints.wheels.emplace();
    }
    const bool has_wings =
        std::ranges::count(type.foils, sim::Medium::kAir, &sim::Foil::medium) > 0 && keeps_own_gear(type);
    Placed placed;
    const auto turn = [&] {
        model.transform(kQuarterTurn);
        placed.turn -= 90;
    };
    if (!table["forward"]) {
        if (!has_wings && model.bounds().size().x > model.bounds().size().z) turn();
        if (survey_vehicle(model, hints).faces_backward) {
            turn();
            turn();
        }
    }
    const double length = model.bounds().size().z;
    if (length <= 0) table["mesh"].fail("has no length");
    if (table["length"]) {
        placed.scale = table["length"].number(kLength) / length;
    } else if (length < kLength.min || length > kLength.max) {
        table["length"].fail(fmt::format("is needed, since the model is {:g} m long", length));
    }
    model.transform(Affine3d::compose({}, {0, 0, 0, 1}, Vec3d{1, 1, 1} * placed.scale));
    const std::vector<FoundAxle> axles = survey_vehicle(model, hints).axles;
    const Bounds3d whole = model.bounds();
    const Vec3d middle =
        axles.size() < 2 ? whole.centre() : (axles.front().bounds.centre() + axles.back().bounds.centre()) / 2;
    placed.shift = {-middle.x, -whole.min.y, -middle.z};
    model.transform({.origin = placed.shift});
    placed.survey = survey_vehicle(model, hints);
    if (placed.survey.body.triangles.empty())
        table["mesh"].fail("has nothing but wheels; name those with wheels = [...]");
    placed.model = std::move(model);
    return placed;
}

// The same place in another box.
Vec3d remapped(Vec3d point, const Bounds3d& from, const Bounds3d& onto) {
    const auto on = [&](int axis) {
        return onto.min[axis] + (point[axis] - from.min[axis]) / from.size()[axis] * onto.size()[axis];
    };
    return {on(0), on(1), on(2)};
}

// Two wheels of a car's proportions at each end of the body.
std::vector<FoundAxle> invent_axles(const Bounds3d& body) {
    const double radius = body.size().z / 14;
    std::vector<FoundAxle> axles;
    for (const double z : {0.3 * body.size().z, -0.3 * body.size().z}) {
        axles.push_back({{{body.min.x, 0, z - radius}, {body.max.x, 2 * radius, z + radius}},
                         std::min(0.7 * radius, body.size().x / 4)});
    }
    return axles;
}

// Front axles take after the type's first, and the rest after its last. Gears and brakes follow the wheels' size.
void fit_axles(const std::vector<FoundAxle>& found, const Bounds3d& body, sim::VehicleType& type) {
    const std::vector<sim::Axle> patterns = std::exchange(type.axles, {});
    double growth = 0;
    for (const FoundAxle& each : found) {
        const double z = each.bounds.centre().z;
        sim::Axle axle = found.size() == patterns.size() ? patterns[type.axles.size()]
                         : z > 0                         ? patterns.front()
                                                         : patterns.back();
        const double ratio = each.bounds.size().y / 2 / to_double(axle.radius);
        const auto factor = from_double<sim::Number>(ratio);
        growth += ratio / static_cast<double>(found.size());
        axle.position = metres(z);
        axle.radius = metres(each.bounds.size().y / 2);
        axle.width = metres(std::max(each.width, 0.01));
        // A lone wheel, as on a trike or a motorbike, becomes a pair that keeps the vehicle upright.
        const double track = each.bounds.size().x - each.width;
        axle.track = metres(std::max(track < body.size().x / 4 ? 0.7 * body.size().x : track, 0.05));
        axle.brake = axle.brake * factor;
        axle.handbrake = axle.handbrake * factor;
        axle.suspension.bump = std::min(axle.suspension.bump, axle.radius / 2);
        type.axles.push_back(axle);
    }
    type.gearbox.final_drive = type.gearbox.final_drive * from_double<sim::Tuning>(growth);
}

sim::CompoundDef fit_shape(ModelMesh body, const std::vector<FoundAxle>& axles, double clearance, int max_hulls) {
    for (ModelVertex& vertex : body.vertices) vertex.position.y = std::max(vertex.position.y, clearance);
    const Bounds3d bounds = body.bounds();
    sim::CompoundDef compound;
    for (sim::HullDef& hull : decompose(body, max_hulls)) {
        // Every face is sliced at each rebuild, so small ones are not worth keeping.
        if (const sim::SharedConvex simple = sim::try_make_hull(hull.points, metres(bounds.size().z / 100))) {
            hull.points.assign(simple->view().vertices.begin(), simple->view().vertices.end());
        }
        compound.children.push_back({.convex = std::move(hull)});
    }
    for (const FoundAxle& axle : axles) {
        // Wheels meet only the ground, so those that stand out from the body get a box to meet walls with.
        const Vec3d size = axle.bounds.size();
        if (size.x < 1.1 * bounds.size().x) continue;
        compound.children.push_back({sim::BoxDef{from_double<sim::Length>(Vec3d{size.x, size.y / 2, 0.7 * size.z})},
                                     from_double<sim::Length>(axle.bounds.centre() + Vec3d{0, size.y / 6, 0})});
    }
    return compound;
}

sim::BodyPart fit_part(const FoundPanel& panel, const Bounds3d& body, double vehicle_mass) {
    const Vec3d centre = panel.bounds.centre();
    const Vec3d size = panel.bounds.size();
    const Vec3d from_middle = centre - body.centre();
    const bool is_side = size.x < size.z;
    const Vec3d outward = panel.kind == PanelKind::kLid ? Vec3d{0, 1, 0}
                          : is_side                     ? Vec3d{std::copysign(1.0, from_middle.x), 0, 0}
                                                        : Vec3d{0, 0, std::copysign(1.0, from_middle.z)};
    const double unit = body.size().z / 4.5;
    sim::BodyPart part{.mass = from_double<sim::Mass>(std::max(vehicle_mass / 80, 0.01)),
                       .unlatch_depth = metres(0.2 * unit),
                       .tear_depth = metres(0.55 * unit)};
    // The box takes in the collision's skin, which may be a little outside the mesh.
    Bounds3d box = panel.bounds;
    box.add(centre + outward * (std::abs(dot(size, outward)) / 2 + 0.15 * unit));
    box.add(centre - outward * (0.06 * unit));
    const Vec3d margin = Vec3d{1, 1, 1} * (0.002 * unit);
    part.box = {from_double<sim::Length>(box.min - margin), from_double<sim::Length>(box.max + margin)};
    if (panel.kind == PanelKind::kWindow) {
        part.kind = sim::PartKind::kWindow;
        part.tear_depth = metres(0.08 * unit);
    } else if (panel.kind != PanelKind::kBumper) {
        // A lid hangs from its edge by the cabin, a side door from its front edge, and an end door from its outer one.
        const Vec3d to_hinge = panel.kind == PanelKind::kLid ? Vec3d{0, size.y, -std::copysign(size.z, from_middle.z)}
                               : is_side                     ? Vec3d{0, 0, size.z}
                                                             : Vec3d{std::copysign(size.x, from_middle.x), 0, 0};
        part.kind = sim::PartKind::kHinged;
        part.hinge.position = from_double<sim::Length>(centre + to_hinge / 2);
        if (const Vec3d axis = cross(outward, to_hinge); axis != Vec3d{})
            part.hinge.axis = from_double<sim::Ratio>(normalised(axis));
    }
    return part;
}

void fit_dents(const Survey& survey, const Bounds3d& before, const Bounds3d& after, sim::VehicleType& type) {
    sim::DentProfile& dents = type.dents;
    const auto growth = from_double<sim::Tuning>(after.size().z / before.size().z);
    for (sim::DamageZone& zone : dents.zones) {
        for (sim::Offset* corner : {&zone.box.low, &zone.box.high})
            *corner = from_double<sim::Length>(remapped(to_double(*corner), before, after));
        for (sim::Length& level : zone.levels) level = level * growth;
    }
    for (sim::Length* size : {&dents.radius, &dents.max_depth, &type.damage.wheel_depth}) *size = *size * growth;
    dents.rigid.clear();
    dents.parts.clear();
    for (const FoundPanel& panel : survey.panels) {
        if (dents.parts.size() == kMaxParts) break;
        sim::BodyPart part = fit_part(panel, after, to_double(type.mass));
        for (const char letter : panel.name.substr(0, 48))
            part.name += std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' ? letter : '_';
        while (part.name.empty() || std::ranges::count(dents.parts, part.name, &sim::BodyPart::name) != 0)
            part.name += std::to_string(dents.parts.size() + 1);
        dents.parts.push_back(std::move(part));
    }
}

std::string describe(const Placed& placed, const sim::VehicleType& type, std::string_view how) {
    std::vector<std::string> axles;
    axles.reserve(type.axles.size());
    for (const sim::Axle& axle : type.axles) {
        axles.push_back(fmt::format("z {:.2f}, radius {:.2f}, track {:.2f}", to_double(axle.position),
                                    to_double(axle.radius), to_double(axle.track)));
    }
    std::vector<std::string> parts;
    parts.reserve(type.dents.parts.size());
    for (const sim::BodyPart& part : type.dents.parts) parts.push_back(part.name);
    if (axles.empty()) axles.emplace_back("none");
    if (parts.empty()) parts.emplace_back("none");
    return fmt::format(
        "{} wheels {} ({}); parts: {}; draw it turned {} degrees about Y, scaled by {:.6g}, then moved by [{:.4f}, "
        "{:.4f}, {:.4f}]",
        type.wheel_count(), how, joined(axles, "; "), joined(parts, ", "), placed.turn, placed.scale,
        placed.shift.x + 0.0, placed.shift.y + 0.0, placed.shift.z + 0.0);
}

// Returns how the wheels were found.
std::string_view fit_car(const Field& model, Survey& survey, int max_hulls, sim::VehicleType& type,
                         SceneBuilder& builder) {
    std::string_view how = survey.wheels_are_named ? "found by name" : "found by shape";
    if (survey.axles.size() < 2) {
        if (model["wheels"]) model["wheels"].fail("must name the wheels of at least two axles, standing on the ground");
        builder.warn(
            model, "no wheels were found, so four are assumed; name them with wheels = [...], or check up and forward");
        survey.axles = invent_axles(survey.body.bounds());
        for (MeshComponent& component : survey.components) component.is_wheel = false;
        how = "assumed";
    }
    if (!model["doors"]) assume_doors(survey);
    const Bounds3d before = fitted_bounds_of(type.shape);
    const double balance =
        to_double(type.centre_of_mass.z) / to_double(type.axles.front().position - type.axles.back().position);
    double clearance = Bounds3d::kFar;
    for (const FoundAxle& axle : survey.axles) clearance = std::min(clearance, 0.33 * axle.bounds.size().y);
    type.shape = model["mesh"].blame([&] { return fit_shape(survey.body, survey.axles, clearance, max_hulls); });
    const Bounds3d after = fitted_bounds_of(type.shape);
    fit_axles(survey.axles, after, type);
    fit_dents(survey, before, after, type);
    // Toy proportions are tall and narrow, and would roll over in the first bend.
    const double height =
        std::min(remapped(to_double(type.centre_of_mass), before, after).y, 0.33 * to_double(type.axles.front().track));
    type.centre_of_mass = {
        {}, metres(height), metres(balance * to_double(type.axles.front().position - type.axles.back().position))};
    return how;
}

// The type's wheels, foils and propellers are stretched to the model's proportions.
std::string_view fit_craft(const Field& model, const Survey& survey, int max_hulls, sim::VehicleType& type) {
    const Bounds3d before = fitted_bounds_of(type.shape);
    Bounds3d from = before;
    from.min.y = 0;
    const Bounds3d onto = survey.body.bounds();
    const auto stretch = [&](sim::Offset& place) {
        place = from_double<sim::Length>(remapped(to_double(place), from, onto));
    };
    const double clearance = remapped(before.min, from, onto).y;
    type.shape = model["mesh"].blame([&] { return fit_shape(survey.body, {}, clearance, max_hulls); });
    const auto growth = [&](int axis) { return from_double<sim::Tuning>(onto.size()[axis] / from.size()[axis]); };
    for (sim::Axle& axle : type.axles) {
        axle.position = metres(remapped({0, 0, to_double(axle.position)}, from, onto).z);
        axle.track = std::max(axle.track * growth(0), metres(0.05));
        for (sim::Length* size : {&axle.radius, &axle.raised}) *size = *size * growth(1);
    }
    for (sim::Foil& foil : type.foils) stretch(foil.position);
    for (sim::Propeller& propeller : type.propellers) stretch(propeller.position);
    stretch(type.centre_of_mass);
    fit_dents(survey, before, fitted_bounds_of(type.shape), type);
    return "kept from the type";
}

}  // namespace

void fit_to_model(const Field& model, sim::VehicleType& type, SceneBuilder& builder) {
    model.allow_keys({"mesh", "length", "scale", "up", "forward", "scene", "wheels", "doors", "body", "hulls"});
    int max_hulls = kDefaultBodyHulls;
    model["hulls"].read(max_hulls, 1, kMaxBodyHulls);
    Placed placed = place_model(model, type, builder);
    Survey& survey = placed.survey;
    const std::string_view how = keeps_own_gear(type) ? fit_craft(model, survey, max_hulls, type)
                                                      : fit_car(model, survey, max_hulls, type, builder);
    model.blame([&] { validate(type); });
    builder.looks().give(vehicle_look(placed.model, survey, type.dents.parts.size()));
    builder.note(model, describe(placed, type, how));
}

}  // namespace crumple::content
