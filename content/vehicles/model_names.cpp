#include "content/vehicles/model_names.h"

#include "content/text/text.h"

namespace crumple::content {

bool name_fits(const std::string& name, const NamePatterns& patterns) {
    return std::ranges::any_of(
        patterns, [&](const std::string& pattern) { return matches_pattern(lower_case(pattern), lower_case(name)); });
}

std::vector<std::optional<std::size_t>> nodes_named(const Model& model, const NamePatterns& patterns,
                                                    const NamePatterns& except) {
    std::vector<std::optional<std::size_t>> matches(model.nodes.size());
    for (std::size_t index = 0; index < matches.size(); ++index) {
        const ModelNode& node = model.nodes[index];
        if (name_fits(node.name, except)) continue;
        if (node.parent) matches[index] = matches[*node.parent];
        if (!matches[index] && name_fits(node.name, patterns)) matches[index] = index;
    }
    return matches;
}

std::vector<bool> materials_named(const Model& model, const NamePatterns& patterns, const NamePatterns& except) {
    std::vector<bool> matches;
    matches.reserve(model.materials.size());
    for (const ModelMaterial& material : model.materials)
        matches.push_back(name_fits(material.name, patterns) && !name_fits(material.name, except));
    return matches;
}

}  // namespace crumple::content
