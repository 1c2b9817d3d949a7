#include "sim/breakables/structure_survey.h"

#include "sim/breakables/structures.h"
#include "sim/math/sorting.h"

namespace crumple::sim {

StructureSurvey survey_structure(const BreakableStore& store, const Carrier& first) {
    const Dynamics& dynamics = store.core.dynamics();
    StructureSurvey survey;
    std::vector<StressedBody> bodies;
    for (const Carrier& member : structure_around(store, first)) {
        bodies.push_back({member.entity, member.body, dynamics.body(member.body).pose(), store.graph_of(member)});
        survey.entities.push_back(member.entity);
        survey.mass += store.core.record_of(member.body).mass;
    }
    const StressCheck check = check_of(bodies, unrotate(dynamics.body(first.body).basis, store.core.gravity()));
    StressAnalysis analysis(bodies, check);
    analysis.finish();
    for (std::size_t index = 0; index < bodies.size(); ++index) {
        const auto& [entity, body, pose, graph] = bodies[index];
        for (const auto& [edge, load, mode] : analysis.loads(index, graph, {})) {
            SurveyedBond& bond =
                survey.bonds.emplace_back(SurveyedBond{entity, graph.edge(edge).a, entity, graph.edge(edge).b,
                                                       pose.to_world(graph.section(edge).centre), load, mode});
            if (!graph.is_junction(edge)) continue;
            bond.other_entity = graph.side(edge).other().entity;
            bond.other_group = graph.side(edge).other().group;
        }
        for (const EdgeIndex edge : check.bodies[index].edges) {
            if (graph.edge(edge).kind == Edge::Kind::kFooting) survey.footing += graph.section(edge).area;
        }
    }
    sort_by(survey.bonds, [](const SurveyedBond& bond) { return -bond.load; });
    return survey;
}

}  // namespace crumple::sim
