#include "content/vehicles/model_fit.h"

#include <fmt/core.h>

#include "content/decompose/decompose.h"
#include "content/reading/settings.h"
#include "content/reading/shapes.h"
#include "content/text/text.h"
#include "content/vehicles/fitted_dents.h"
#include "content/vehicles/model_front.h"
#include "content/vehicles/model_panels.h"
#include "content/vehicles/vehicle_look.h"
#include "sim/collision/shape.h"

namespace crumple::content {
namespace {

constexpr Range kLength{0.2, 60, "m"};
constexpr int kDefaultBodyHulls = 3;
constexpr int kMaxBodyHulls = 32;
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
        if (std::ranges::none_of(model.nodes,
                                 [&](const ModelNode& node) { return name_fits(node.name, {item.name()}); }))
            item.fail(
                fmt::format("no node is named like {}; crumple check --names lists them", in_quotes(item.text())));
        patterns.push_back(item.text());
    }
    return patterns;
}

// The survey of a model as it stands in the vehicle's frame, and how it got there.
struct Placed {
    SurveyHints hints;
    Survey survey;
    /// Nothing, if the scene said.
    std::optional<FoundFront> front;
    double scale = 1;
    /// Degrees about Y.
    int turn = 0;
    Vec3d shift;
    Model model;
};

// A tank, boat or plane takes only its body from a model.
bool keeps_own_gear(const sim::VehicleType& type) { return type.tracks || !type.propellers.empty(); }

double assumed_radius(const Bounds3d& body) { return body.size().z / 14; }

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
        placed.front = find_front(model, survey_vehicle(model, hints), !keeps_own_gear(type));
        if (placed.front->is_backward) {
            turn();
            turn();
        }
    }
    const double length = model.bounds().size().z;
    if (length <= 0) table["mesh"].fail("has no length");
    if (table["length"]) {
        placed.scale = table["length"].number(kLength) / length;
        if (table["scale"]) builder.warn(table["scale"], "does not change the size, which length sets");
    } else if (length < kLength.min || length > kLength.max) {
        table["length"].fail(fmt::format("is needed, since the model is {:g} m long", length));
    }
    model.transform(Affine3d::compose({}, {0, 0, 0, 1}, Vec3d{1, 1, 1} * placed.scale));
    const std::vector<FoundAxle> axles = survey_vehicle(model, hints).axles;
    const Bounds3d whole = model.bounds();
    const Vec3d middle =
        axles.size() < 2 ? whole.centre() : (axles.front().bounds.centre() + axles.back().bounds.centre()) / 2;
    // A body without wheels stands on those that it will be given.
    const double clearance = axles.empty() && !keeps_own_gear(type) ? 0.7 * assumed_radius(whole) : 0;
    placed.shift = {-middle.x, clearance - whole.min.y, -middle.z};
    model.transform({.origin = placed.shift});
    placed.survey = survey_vehicle(model, hints);
    if (placed.survey.body.triangles.empty())
        table["mesh"].fail("has nothing but wheels; name those with wheels = [...]");
    placed.hints = std::move(hints);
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
    const double radius = assumed_radius(body);
    // They stand a little proud, since the body may have no arches.
    const double half_track = body.size().x / 2 + 0.05 * radius;
    std::vector<FoundAxle> axles;
    for (const double z : {0.3 * body.size().z, -0.3 * body.size().z}) {
        axles.push_back({{{-half_track, 0, z - radius}, {half_track, 2 * radius, z + radius}},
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
        axle.radius = metres(std::max(each.bounds.size().y / 2, 0.0201));
        axle.width = metres(std::max(each.width, 0.0101));
        // A lone wheel, as on a trike or a motorbike, becomes a pair that keeps the vehicle upright.
        const double track = each.bounds.size().x - each.width;
        axle.track = metres(std::max(track < body.size().x / 4 ? 0.7 * body.size().x : track, 0.05));
        for (sim::Torque* torque : {&axle.brake, &axle.handbrake, &axle.differential.preload})
            *torque = *torque * factor;
        axle.suspension.bump = std::min(axle.suspension.bump, std::max(axle.radius / 2, metres(0.006)));
        type.axles.push_back(axle);
    }
    scale_setting(type.gearbox.final_drive, growth, 0.101, 100);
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

// From the ground up, since a shape leaves out the wheels.
Bounds3d standing(Bounds3d bounds) {
    bounds.min.y = 0;
    return bounds;
}

Vec3d size_ratio(const Bounds3d& onto, const Bounds3d& from) {
    return {onto.size().x / from.size().x, onto.size().y / from.size().y, onto.size().z / from.size().z};
}

// Along Z it takes each end and each outer axle to its like, so that a zone stays before, between or behind the wheels.
PlaceMap map_by_axles(const Bounds3d& from, const std::vector<sim::Axle>& from_axles, const Bounds3d& onto,
                      const std::vector<sim::Axle>& onto_axles) {
    const auto knots = [](const Bounds3d& box, const std::vector<sim::Axle>& axles) {
        return std::array{box.min.z, to_double(axles.back().position), to_double(axles.front().position), box.max.z};
    };
    const std::array before = knots(from, from_axles);
    const std::array after = knots(onto, onto_axles);
    const auto rises = [](const std::array<double, 4>& each) {
        return each[0] < each[1] && each[1] < each[2] && each[2] < each[3];
    };
    const bool are_within = rises(before) && rises(after);
    return [=](Vec3d place) {
        Vec3d mapped = remapped(place, from, onto);
        const std::size_t at = place.z < before[1] ? 0 : place.z < before[2] ? 1 : 2;
        if (are_within)
            mapped.z = after[at] + (place.z - before[at]) / (before[at + 1] - before[at]) * (after[at + 1] - after[at]);
        return mapped;
    };
}

// Where the model has no wheels, the type's author may say where they are.
void read_own_axles(const TypeLayers& layers, bool has_wheels, sim::VehicleType& type, SceneBuilder& builder) {
    for (const Field& layer : layers.shapeless()) {
        const std::vector<Field> tables = layer["axle"].items();
        if (!tables.empty() && tables.size() != type.axles.size()) {
            builder.warn(
                layer["axle"],
                fmt::format("has {} entries, but the model has {} axles, which take after the first and the last",
                            tables.size(), type.axles.size()));
            continue;
        }
        for (std::size_t index = 0; index < tables.size(); ++index) {
            sim::Axle& axle = type.axles[index];
            read_setting(tables[index]["suspension"]["bump"], axle.suspension.bump);
            for (const Setting& place : {Setting{"position", axle.position},
                                         {"track", axle.track},
                                         {"radius", axle.radius},
                                         {"width", axle.width}}) {
                if (!has_wheels) {
                    place.read_from(tables[index]);
                } else if (const Field given = tables[index][place.key()]) {
                    builder.warn(given, "is left out, since the model's wheels decide it");
                }
            }
        }
    }
}

void fit_car(const Field& model, const TypeLayers& layers, int max_hulls, Placed& placed, FoundPanels& panels,
             sim::VehicleType& type, SceneBuilder& builder) {
    Survey& survey = placed.survey;
    const bool has_wheels = !survey.axles.empty();
    if (!has_wheels) {
        if (model["wheels"]) model["wheels"].fail("must name the wheels of at least two axles, standing on the ground");
        builder.warn(
            model, "no wheels were found, so four are assumed; name them with wheels = [...], or check up and forward");
        survey.axles = invent_axles(survey.body.bounds());
    }
    guess_panels(survey, !model["doors"], panels);
    const Bounds3d before = fitted_bounds_of(type.shape);
    const std::vector<sim::Axle> own_axles = type.axles;
    const auto wheelbase = [&] { return to_double(type.axles.front().position - type.axles.back().position); };
    const double balance = to_double(type.centre_of_mass.z) / wheelbase();
    double clearance = Bounds3d::kFar;
    double widest_axle = 0;
    for (const FoundAxle& axle : survey.axles) {
        clearance = std::min(clearance, 0.33 * axle.bounds.size().y);
        widest_axle = std::max(widest_axle, axle.bounds.size().x);
    }
    type.shape = model["mesh"].blame([&] { return fit_shape(survey.body, survey.axles, clearance, max_hulls); });
    const Bounds3d after = fitted_bounds_of(type.shape);
    Vec3d size = size_ratio(standing(after), standing(before));
    // Mirrors weigh nothing.
    size.x *= std::clamp(1.05 * widest_axle / after.size().x, 0.75, 1.0);
    const Growth growth = scale_type(size, layers, type);
    fit_axles(survey.axles, after, type);
    fit_dents(panels, after, map_by_axles(before, own_axles, after, type.axles), growth, type);
    read_own_axles(layers, has_wheels, type, builder);
    // Toy proportions are tall and narrow, and would roll over in the first bend.
    const double height =
        std::min(remapped(to_double(type.centre_of_mass), before, after).y, 0.33 * to_double(type.axles.front().track));
    const sim::Length middle = (type.axles.front().position + type.axles.back().position) / 2;
    type.centre_of_mass = {{}, metres(height), middle + metres(balance * wheelbase())};
}

// The type's wheels, foils and propellers are stretched to the model's proportions.
void fit_craft(const Field& model, const TypeLayers& layers, int max_hulls, const Survey& survey, FoundPanels& panels,
               sim::VehicleType& type) {
    const Bounds3d before = fitted_bounds_of(type.shape);
    const Bounds3d from = standing(before);
    const Bounds3d onto = survey.body.bounds();
    const auto stretch = [&](sim::Offset& place) {
        place = from_double<sim::Length>(remapped(to_double(place), from, onto));
    };
    const double clearance = remapped(before.min, from, onto).y;
    type.shape = model["mesh"].blame([&] { return fit_shape(survey.body, {}, clearance, max_hulls); });
    // A mast, a turret or a fin says little of a craft's bulk, so that goes by its length alone.
    const Vec3d size = size_ratio(onto, from);
    const Growth growth = scale_type(Vec3d{1, 1, 1} * size.z, layers, type);
    for (sim::Axle& axle : type.axles) {
        axle.position = metres(remapped({0, 0, to_double(axle.position)}, from, onto).z);
        axle.track = std::max(axle.track * from_double<sim::Tuning>(size.x), metres(0.05));
        for (sim::Length* each : {&axle.radius, &axle.raised}) *each = *each * from_double<sim::Tuning>(size.y);
    }
    for (sim::Foil& foil : type.foils) stretch(foil.position);
    for (sim::Propeller& propeller : type.propellers) stretch(propeller.position);
    stretch(type.centre_of_mass);
    const Bounds3d after = fitted_bounds_of(type.shape);
    fit_dents(panels, after, [&](Vec3d place) { return remapped(place, before, after); }, growth, type);
}

void warn_of_front(const Field& model, const Placed& placed, bool is_car, SceneBuilder& builder) {
    using Evidence = FoundFront::Evidence;
    if (!placed.front || placed.front->evidence == Evidence::kNames) return;
    // The warning about its wheels has said to check `forward`.
    if (is_car && placed.survey.evidence == WheelEvidence::kNone) return;
    // The shape only bears out glTF's rule that +Z is the front.
    if (placed.front->evidence == Evidence::kShape && placed.turn == 0) return;
    if (model["up"]) {
        return builder.warn(model,
                            "its front is a guess, since no name tells it; if it drives tail first, give forward");
    }
    // By quarter turns.
    constexpr std::array kFronts{"z", "x", "-z", "-x"};
    const auto turns = static_cast<std::size_t>(-placed.turn / 90);
    builder.warn(model, fmt::format("its front is a guess, since no name tells it; "
                                    R"(give forward = "{}" if that is right, or "{}" if it drives tail first)",
                                    kFronts.at(turns), kFronts.at((turns + 2) % 4)));
}

std::string describe(const Placed& placed, const FoundPanels& panels, const sim::VehicleType& type) {
    std::vector<std::string> axles;
    axles.reserve(type.axles.size());
    for (const sim::Axle& axle : type.axles) {
        axles.push_back(fmt::format("z {:.2f}, radius {:.2f}, track {:.2f}", to_double(axle.position),
                                    to_double(axle.radius), to_double(axle.track)));
    }
    std::vector<std::string> parts;
    std::vector<std::string> guesses;
    for (const sim::BodyPart& part : type.dents.parts) {
        const auto panel = std::ranges::find(panels, part.name, &FoundPanel::name);
        (panel != panels.end() && panel->is_guess ? guesses : parts).push_back(part.name);
    }
    const auto listed = [](const std::vector<std::string>& items, std::string_view gap) {
        return items.empty() ? "none" : joined(items, gap);
    };
    // In the orders of their enums.
    constexpr std::array kWheels{"assumed", "found by name", "found by shape", "found by name and shape"};
    constexpr std::array kFronts{"assumed", "guessed from its shape", "found by name"};
    return fmt::format(
        "{} wheels {} ({}); parts: {}; guessed from its shape: {}; front {}; {:.5g} kg; draw it turned {} degrees "
        "about Y, scaled by {:.6g}, then moved by [{:.4f}, {:.4f}, {:.4f}]",
        type.wheel_count(),
        keeps_own_gear(type) ? "kept from the type" : kWheels.at(static_cast<std::size_t>(placed.survey.evidence)),
        listed(axles, "; "), listed(parts, ", "), listed(guesses, ", "),
        placed.front ? kFronts.at(static_cast<std::size_t>(placed.front->evidence)) : "given", to_double(type.mass),
        placed.turn, placed.scale, placed.shift.x + 0.0, placed.shift.y + 0.0, placed.shift.z + 0.0);
}

// The author may never have written the setting. If the model gave it, then the model's size is what to change.
[[noreturn]] void fail_fit(const Field& model, const TypeLayers& layers, const Placed& placed,
                           const sim::SettingError& error) {
    const std::string_view key = error.setting().substr(0, error.setting().find('.'));
    const std::string_view last = error.setting().substr(error.setting().rfind('.') + 1);
    const bool is_of_wheels =
        key == "axle" && (last == "radius" || last == "width" || last == "track" || last == "position");
    const bool are_found = placed.survey.evidence != WheelEvidence::kNone;
    for (const Field& table : layers.shapeless()) {
        if (table[key] && !(is_of_wheels && are_found)) fail_at_setting(table, error);
    }
    if (!is_of_wheels) model.fail(error.what());
    model["length"].fail(fmt::format("at {:.4g} m long the model's wheels are too large: their {} {} m",
                                     placed.model.bounds().size().z, last, error.cause()));
}

}  // namespace

void fit_to_model(const Field& model, const TypeLayers& layers, sim::VehicleType& type, SceneBuilder& builder) {
    model.allow_keys({"mesh", "length", "scale", "up", "forward", "scene", "wheels", "doors", "body", "hulls"});
    int max_hulls = kDefaultBodyHulls;
    model["hulls"].read(max_hulls, 1, kMaxBodyHulls);
    for (const Field& table : layers.own()) {
        if (table["shape"])
            builder.warn(
                table["shape"],
                "is replaced by the model, and so are the parts, wheel sizes and centre of mass that go with it; "
                "to set those, use a type that is based_on this one");
    }
    Placed placed = place_model(model, type, builder);
    FoundPanels panels = find_named_panels(placed.model, placed.survey, placed.hints);
    if (keeps_own_gear(type)) {
        fit_craft(model, layers, max_hulls, placed.survey, panels, type);
    } else {
        fit_car(model, layers, max_hulls, placed, panels, type, builder);
    }
    warn_of_front(model, placed, !keeps_own_gear(type), builder);
    read_own_dents(layers, panels, type, builder);
    for (const Field& table : layers.shapeless()) read_setting(table["centre_of_mass"], type.centre_of_mass);
    try {
        validate(type);
    } catch (const sim::SettingError& error) {
        fail_fit(model, layers, placed, error);
    } catch (const InputError& error) {
        model.fail(error.what());
    }
    builder.looks().give(vehicle_look(placed.model, placed.survey, panels, type.dents.parts));
    builder.note(model, describe(placed, panels, type));
}

}  // namespace crumple::content
