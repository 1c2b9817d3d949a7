#include "sim/breakables/structure_survey.h"

#include "sim/breakables/breakable_catalogue.h"
#include "sim/math/sorting.h"

namespace crumple::sim {

StructureSurvey survey_structure(const BreakableKind& kind, const Anchors& anchors, const Vec3<Acceleration>& gravity,
                                 std::size_t bonds) {
    const SupportGraph graph = kind.as_built(anchors);
    const StressCheck check = check_of(graph, gravity);
    StressAnalysis analysis(kind.blueprint, check);
    while (!analysis.is_done()) analysis.step();
    StructureSurvey survey{.most_loaded = analysis.loads(graph, {})};
    sort_by(survey.most_loaded, [](const BondLoad& bond) { return -bond.load; });
    survey.most_loaded.resize(std::min(bonds, survey.most_loaded.size()));
    for (const EdgeIndex edge : check.edges) {
        if (graph.edge(edge).kind == Edge::Kind::kFooting) survey.footing += kind.blueprint.section(edge).area;
    }
    return survey;
}

}  // namespace crumple::sim
