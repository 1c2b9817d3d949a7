#include "content/vehicles/model_front.h"

namespace crumple::content {
namespace {

// Each of these gives a number that is positive for +Z, negative for -Z, and 0 if it cannot tell.

double front_by_wheel_names(const Model& model, const Survey& survey) {
    const double middle = bounds_of(survey.mesh, survey.wheels).centre().z;
    const auto end_of = [&](const NamePatterns& words, const NamePatterns& initials) {
        NamePatterns patterns = words;
        for (const std::string& letters : initials) {
            for (const char* gap : {"_", ".", "-", " "})
                patterns.insert(patterns.end(),
                                {"*" + (gap + letters), letters + gap + "*", "*" + (gap + letters) + gap + "*"});
            patterns.push_back("*wheel" + letters);
        }
        const auto named = nodes_named(model, patterns);
        Bounds3d bounds;
        for (const std::uint32_t triangle : survey.wheels) {
            if (named[survey.node_of[triangle]]) bounds.add(survey.middle_of(triangle));
        }
        return bounds.empty() ? 0 : bounds.min.z > middle ? 1 : bounds.max.z < middle ? -1 : 0;
    };
    return end_of({"*front*"}, {"fl", "fr", "lf", "rf", "f", "ft"}) -
           end_of({"*rear*", "*back*"}, {"rl", "rr", "bl", "br", "lr", "bk"});
}

/// Each node and material that is named for one end has a vote, which counts more the further out it is.
double front_by_other_names(const Model& model, const Survey& survey) {
    const NamePatterns nose{"*front*", "*headl*", "*head_l*", "*bonnet*", "*hood*", "*grill*"};
    const NamePatterns tail{"*rear*", "*tail*", "*trunk*", "*boot*", "*exhaust*", "*spoiler*", "*brakel*", "*brake_l*"};
    const NamePatterns not_tail{"*detail*", "*view*"};
    const Bounds3d whole = survey.mesh.bounds();
    double votes = 0;
    const auto vote = [&](const Bounds3d& bounds, bool is_nose, bool is_tail) {
        if (!bounds.empty() && is_nose != is_tail) votes += (bounds.centre().z - whole.centre().z) * (is_nose ? 1 : -1);
    };
    const auto nose_nodes = nodes_named(model, nose);
    const auto tail_nodes = nodes_named(model, tail, not_tail);
    for (std::size_t node = 0; node < model.nodes.size(); ++node)
        vote(model.nodes[node].mesh.bounds(), nose_nodes[node].has_value(), tail_nodes[node].has_value());

    std::vector<Bounds3d> painted(model.materials.size());
    for (const std::uint32_t triangle : survey.bodywork)
        painted[survey.mesh.triangles[triangle].material].add(survey.middle_of(triangle));
    const std::vector<bool> nose_materials = materials_named(model, nose);
    const std::vector<bool> tail_materials = materials_named(model, tail, not_tail);
    for (std::size_t material = 0; material < painted.size(); ++material)
        vote(painted[material], nose_materials[material], tail_materials[material]);
    return std::abs(votes) > 0.2 * whole.size().z ? votes : 0;
}

/// A windscreen is raked more than a rear window, and a bonnet puts the roof behind the middle. A fastback belies the
/// first and a pick-up the second, so both must agree.
double front_by_shape(const Survey& survey) {
    const Bounds3d body = bounds_of(survey.mesh, survey.bodywork);
    // Areas as seen from above.
    double raked_forward = 0;
    double raked_backward = 0;
    double roof = 0;
    double roof_moment = 0;
    for (const std::uint32_t triangle : survey.bodywork) {
        const Vec3d area = area_vector(survey.mesh, triangle);
        const Vec3d normal = normalised(area);
        const Vec3d middle = survey.middle_of(triangle);
        const double height = middle.y - body.min.y;
        if (height < 0.55 * body.size().y || normal.y < 0.15) continue;
        if (std::abs(normal.z) > 0.3) {
            (normal.z > 0 ? raked_forward : raked_backward) += area.y;
        } else if (height > 0.85 * body.size().y) {
            roof += area.y;
            roof_moment += area.y * (middle.z - body.centre().z);
        }
    }
    const double least_offset = 0.02 * body.size().z * roof;
    if (raked_forward > 1.3 * raked_backward && roof_moment < -least_offset) return 1;
    return raked_backward > 1.3 * raked_forward && roof_moment > least_offset ? -1 : 0;
}

}  // namespace

FoundFront find_front(const Model& model, const Survey& survey, bool is_car) {
    using Evidence = FoundFront::Evidence;
    if (const double end = front_by_wheel_names(model, survey); end != 0) return {end < 0, Evidence::kNames};
    if (const double end = front_by_other_names(model, survey); end != 0) return {end < 0, Evidence::kNames};
    if (const double end = is_car ? front_by_shape(survey) : 0; end != 0) return {end < 0, Evidence::kShape};
    return {};
}

}  // namespace crumple::content
