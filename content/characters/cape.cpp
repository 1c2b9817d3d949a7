#include "content/characters/cape.h"

#include "crumple/error.h"

namespace crumple::content {

Model bare_skeleton(const RagdollDraft& ragdoll, RigChoices& choices) {
    Model model;
    for (const LimbDraft& draft : ragdoll.limbs) {
        choices.limbs[draft.limb.name] = static_cast<std::uint32_t>(model.nodes.size());
        const auto parent = model.nodes.empty() ? std::nullopt : std::optional<std::uint32_t>(draft.limb.parent);
        model.nodes.push_back({draft.limb.name, parent, {.origin = draft.from}});
    }
    return model;
}

void add_cape(const RagdollDraft& ragdoll, const std::array<std::uint8_t, 3>& colour, const protocol::RigCloth& role,
              Model& model, RigChoices& choices) {
    constexpr std::uint32_t kColumns = 9;
    constexpr std::uint32_t kRows = 12;
    const auto chest = std::ranges::find(ragdoll.limbs, choices.limbs.contains("chest") ? "chest" : "pelvis",
                                         [](const LimbDraft& draft) { return draft.limb.name; });
    if (chest == ragdoll.limbs.end()) throw InputError("needs a limb named \"chest\" to hang from");

    ModelMaterial material{.name = "cape", .double_sided = true};
    for (std::size_t channel = 0; channel < colour.size(); ++channel) {
        // A polynomial for sRGB's curve, since pow() rounds differently from one platform to the next.
        const double value = colour[channel] / 255.;
        material.colour[channel] = static_cast<float>(value * value * (0.74 + 0.26 * value));
    }
    model.materials.push_back(material);

    ModelNode cape{"cape", choices.limbs.at(chest->limb.name), {.origin = chest->to}};
    const double drop = chest->to.y * 0.72;
    for (std::uint32_t row = 0; row < kRows; ++row) {
        for (std::uint32_t column = 0; column < kColumns; ++column) {
            const double across = 2. * column / (kColumns - 1) - 1;
            const double down = 1. * row / (kRows - 1);
            const Vec3d offset{across * drop * (0.17 + 0.15 * down), -down * drop,
                               -chest->radius * (1.15 + 0.5 * down - 0.3 * across * across)};
            cape.mesh.vertices.push_back(
                {chest->to + offset, {0, 0, -1}, {static_cast<float>(across + 1) / 2, static_cast<float>(down)}});
            if (row == 0 || column == 0) continue;
            const std::uint32_t last = row * kColumns + column;
            const auto paint = static_cast<std::uint32_t>(model.materials.size() - 1);
            cape.mesh.triangles.push_back({{last - kColumns - 1, last - kColumns, last}, paint});
            cape.mesh.triangles.push_back({{last - kColumns - 1, last, last - 1}, paint});
        }
    }
    choices.cloth[static_cast<std::uint32_t>(model.nodes.size())] = {role, drop};
    model.nodes.push_back(std::move(cape));
}

}  // namespace crumple::content
