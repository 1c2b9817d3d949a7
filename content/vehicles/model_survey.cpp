#include "content/vehicles/model_survey.h"

namespace crumple::content {
namespace {

/// Triangles of one node that hang together.
struct MeshComponent {
    std::size_t node = 0;
    TriangleList triangles;
    Bounds3d bounds;
    bool is_wheel = false;
};

bool encloses(const Bounds3d& outer, const Bounds3d& inner, double slack) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
        return inner.min[axis] >= outer.min[axis] - slack && inner.max[axis] <= outer.max[axis] + slack;
    });
}

class Surveyor {
public:
    Surveyor(const Model& model, const SurveyHints& hints) : model_(model), hints_(hints), whole_(model.bounds()) {
        survey_.mesh = model.merged();
        for (std::size_t node = 0; node < model.nodes.size(); ++node) {
            const ModelMesh& mesh = model.nodes[node].mesh;
            for (TriangleList& piece : connected_pieces(mesh)) {
                const Bounds3d bounds = bounds_of(mesh, piece);
                for (std::uint32_t& triangle : piece) triangle += static_cast<std::uint32_t>(survey_.node_of.size());
                components_.push_back({node, std::move(piece), bounds});
                if (bounds.size().z > 0.5 * whole_.size().z) shells_.push_back(bounds);
            }
            survey_.node_of.insert(survey_.node_of.end(), mesh.triangles.size(), node);
        }
        // A tyre comes before its hub and nuts, which then join its axle.
        std::ranges::stable_sort(components_, std::greater{},
                                 [](const MeshComponent& component) { return component.bounds.size().z; });
    }

    Survey run() && {
        survey_.evidence = find_wheels();
        if (survey_.axles.size() < 2) {
            find_axles([](const MeshComponent&) { return false; });
            survey_.evidence = WheelEvidence::kNone;
        }
        for (FoundAxle& axle : survey_.axles) balance(axle);
        find_body();
        return std::move(survey_);
    }

private:
    WheelEvidence find_wheels() {
        const auto named = hints_.wheels ? nodes_named(model_, *hints_.wheels)
                                         : nodes_named(model_, {"*wheel*", "*tire*", "*tyre*"},
                                                       {"*steer*", "*spare*", "*arch*", "*well*", "*body*"});
        const auto is_named = [&](const MeshComponent& component) { return named[component.node].has_value(); };
        find_axles(is_named);
        if (hints_.wheels) return WheelEvidence::kNames;

        // Where names give two axles, a piece without one must also be as large as the wheels of one of them.
        const bool has_names = survey_.axles.size() >= 2;
        std::vector<Bounds3d> tyres;
        for (const MeshComponent& component : components_) {
            const auto is_alike = [&](const FoundAxle& axle) {
                return std::abs(component.bounds.size().y / axle.bounds.size().y - 1) < 0.1;
            };
            if (tyres.size() < kMostTyres && !component.is_wheel && looks_like_wheel(component.bounds) &&
                (!has_names || std::ranges::any_of(survey_.axles, is_alike)))
                tyres.push_back(component.bounds);
        }
        if (tyres.empty()) return WheelEvidence::kNames;
        const WheelEvidence evidence = survey_.axles.empty() ? WheelEvidence::kShapes : WheelEvidence::kNamesAndShapes;
        find_axles([&](const MeshComponent& component) {
            return is_named(component) || std::ranges::any_of(tyres, [&](const Bounds3d& tyre) {
                       return encloses(tyre, component.bounds, 0.1 * tyre.size().y);
                   });
        });
        return evidence;
    }

    /// Round from the side, of a wheel's size, on the ground, and not shut inside the body as a seat is.
    bool looks_like_wheel(const Bounds3d& bounds) const {
        const Vec3d size = bounds.size();
        return std::abs(size.y - size.z) < 0.2 * size.y && size.z > 0.04 * whole_.size().z &&
               size.z < 0.45 * whole_.size().z && bounds.min.y < whole_.min.y + 0.15 * size.y &&
               std::ranges::none_of(
                   shells_, [&](const Bounds3d& shell) { return encloses(shell, bounds, 0.02 * size.y); });
    }

    template <class IsCandidate>
    void find_axles(IsCandidate is_candidate) {
        std::vector<FoundAxle>& axles = survey_.axles;
        axles.clear();
        const auto axle_of = [&](const MeshComponent& component) {
            return std::ranges::find_if(axles, [z = component.bounds.centre().z](const FoundAxle& axle) {
                return z >= axle.bounds.min.z && z <= axle.bounds.max.z;
            });
        };
        for (MeshComponent& component : components_) {
            if (!is_candidate(component)) continue;
            if (const auto axle = axle_of(component); axle != axles.end()) {
                if (component.bounds.centre().y < axle->bounds.max.y) axle->bounds.add(component.bounds);
            } else if (component.bounds.min.y < whole_.min.y + 0.25 * component.bounds.size().y &&
                       component.bounds.size().z < 0.5 * whole_.size().z) {
                const Vec3d size = component.bounds.size();
                axles.push_back({component.bounds, size.x < size.y ? size.x : size.y / 3});
            }
        }
        for (MeshComponent& component : components_) {
            const auto axle = axle_of(component);
            component.is_wheel =
                is_candidate(component) && axle != axles.end() && component.bounds.centre().y < axle->bounds.max.y;
        }
        std::ranges::stable_sort(axles, std::greater{}, [](const FoundAxle& axle) { return axle.bounds.centre().z; });
    }

    /// An axle that has a wheel on one side only gets its mirror image, or the car would be centred on that wheel.
    void balance(FoundAxle& axle) const {
        const double middle = whole_.centre().x;
        if (axle.bounds.min.x <= middle && axle.bounds.max.x >= middle) return;
        for (const Vec3d corner : {axle.bounds.min, axle.bounds.max})
            axle.bounds.add(Vec3d{2 * middle - corner.x, corner.y, corner.z});
    }

    void find_body() {
        const auto named = nodes_named(model_, hints_.body.value_or(NamePatterns{"*"}));
        const auto doors = nodes_named(model_, hints_.doors.value_or(NamePatterns{}));
        for (const MeshComponent& component : components_) {
            TriangleList& list = component.is_wheel ? survey_.wheels : survey_.bodywork;
            list.insert(list.end(), component.triangles.begin(), component.triangles.end());
            if (component.is_wheel || (!named[component.node] && !doors[component.node])) continue;
            for (const std::uint32_t index : component.triangles) {
                ModelTriangle triangle = survey_.mesh.triangles[index];
                for (std::uint32_t& vertex : triangle.vertices) {
                    survey_.body.vertices.push_back(survey_.mesh.vertices[vertex]);
                    vertex = static_cast<std::uint32_t>(survey_.body.vertices.size() - 1);
                }
                survey_.body.triangles.push_back(triangle);
            }
        }
    }

    /// Each is tried against every piece.
    static constexpr std::size_t kMostTyres = 256;

    const Model& model_;
    const SurveyHints& hints_;
    Bounds3d whole_;
    std::vector<MeshComponent> components_;
    /// Of the pieces that are over half the length.
    std::vector<Bounds3d> shells_;
    Survey survey_;
};

}  // namespace

Survey survey_vehicle(const Model& model, const SurveyHints& hints) { return Surveyor(model, hints).run(); }

}  // namespace crumple::content
