#include "content/characters/character_model.h"

#include <fmt/core.h>

#include "content/characters/cape.h"
#include "content/characters/clip_choice.h"
#include "content/characters/ragdoll_fit.h"
#include "content/characters/rig_baker.h"
#include "content/characters/rig_reader.h"
#include "content/effects/effect_types.h"
#include "content/reading/common_keys.h"
#include "content/reading/scene_builder.h"
#include "content/reading/shapes.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

protocol::RigCloth next_garment(const RigChoices& choices) {
    protocol::RigCloth role;
    for (const auto& [node, cloth] : choices.cloth)
        role.garment = std::max(role.garment, static_cast<std::uint16_t>(cloth.role.garment + 1));
    return role;
}

protocol::RigCloth next_garment(const RigChoices& choices, const Field& fabric, SceneBuilder& builder) {
    protocol::RigCloth role = next_garment(choices);
    if (fabric) role.fabric = read_fabric(fabric, builder.root());
    return role;
}

bool is_painted(const ModelMesh& mesh) {
    const auto is_sewn_on = [](const ModelVertex& vertex) { return double{vertex.colour[0]} <= kSewnOnRed; };
    return std::ranges::any_of(mesh.vertices, is_sewn_on) && !std::ranges::all_of(mesh.vertices, is_sewn_on);
}

/// `entry` is a pattern of nodes, or a table.
void read_garments(const Field& entry, const Model& model, double slack, RigChoices& choices, SceneBuilder& builder) {
    const bool is_pattern = entry.is<std::string>();
    const Document no_keys{.root = {Value::Table{}}};
    const Field table = is_pattern ? Field(no_keys) : entry.allow_keys({"mesh", "drawn_mesh", "fabric", "reach"});
    table["reach"].read(slack, {0, 10, "m"});
    const Field drawn = table["drawn_mesh"];
    protocol::RigCloth role = next_garment(choices, table["fabric"], builder);
    role.drawn = !drawn;
    for (const std::uint32_t node : nodes_matching(model, is_pattern ? entry : table["mesh"])) {
        choices.cloth[node] = {role, slack, !is_pattern && is_painted(model.nodes[node].mesh)};
        if (is_pattern) ++role.garment;
    }
    if (!drawn) return;
    for (const std::uint32_t node : nodes_matching(model, drawn))
        choices.cloth.try_emplace(node, ClothChoice{{role.garment, false}});
}

/// The same.
void read_dangling(const Field& entry, const Model& model, RigChoices& choices) {
    protocol::RigSpring spring;
    const bool is_pattern = entry.is<std::string>();
    if (!is_pattern) {
        entry.allow_keys({"bone", "frequency", "damping", "gravity", "drag", "radius"});
        entry["frequency"].read(spring.frequency, {0.1, 20, "Hz"});
        entry["damping"].read(spring.damping, {0, 10, ""});
        entry["gravity"].read(spring.gravity, {0, 10, ""});
        entry["drag"].read(spring.drag, {0, 100, "per metre"});
        entry["radius"].read(spring.radius, {0, 1, "m"});
    }
    for (const std::uint32_t node : nodes_matching(model, is_pattern ? entry : entry["bone"]))
        choices.dangling[node] = spring;
}

std::string describe(const Model& model, const RigChoices& choices) {
    std::vector<std::string> found;
    for (const auto& [limb, bone] : choices.limbs)
        found.push_back(fmt::format("{} = {}", limb, in_quotes(model.nodes[bone].name)));
    for (const auto& [gait, clip] : choices.clips) {
        if (gait != sim::Gait::kExtra)
            found.push_back(
                fmt::format("{} = {}", sim::kGaitNames[static_cast<std::size_t>(gait)], in_quotes(clip.name)));
    }
    return joined(found, ", ");
}

Model read_rigged_model(const Field& key, const RagdollDraft& plain, double height, RigChoices& choices,
                        SceneBuilder& builder) {
    const bool is_path = key.is<std::string>();
    const Document no_keys{.root = {Value::Table{}}};
    const Field table = is_path ? Field(no_keys) : key;
    table.allow_keys({"mesh", "up", "forward", "scene", "skip", "bones", "clips", "extra_clips", "cloth", "cloth_slack",
                      "dangling"});
    ModelOptions options = read_model_options(table);
    options.with_clips = true;
    Model model = builder.model(is_path ? key : table["mesh"], options);
    if (model.nodes.size() >= protocol::Rig::kMaxBones)
        key.fail("has more than the limit of 1,023 nodes for a character");
    for (const Field& pattern : table["skip"].items()) {
        for (const std::uint32_t node : nodes_matching(model, pattern)) model.nodes[node].mesh = {};
    }
    choices.limbs = read_rig(key, table, plain, height, model);
    choices.clips = choose_clips(table, model, choices.limbs.at(plain.limbs.front().limb.name));
    double slack = height / 4;
    table["cloth_slack"].read(slack, {0, 10, "m"});
    for (const Field& entry : table["cloth"].items()) read_garments(entry, model, slack, choices, builder);
    for (const Field& entry : table["dangling"].items()) read_dangling(entry, model, choices);
    builder.note(key, fmt::format("found {}", describe(model, choices)));
    return model;
}

}  // namespace

RagdollDraft read_character_look(const Field& table, const RagdollDraft& plain, double height, SceneBuilder& builder) {
    const Field source = table["model"];
    const Field cape = table["cape"];
    if (!source && !cape) {
        // With no look of its own it would get its asset's, and one with a cape may have the same ragdoll.
        builder.looks().give(protocol::Look{});
        return plain;
    }
    RigChoices choices;
    Model model = source ? read_rigged_model(source, plain, height, choices, builder) : bare_skeleton(plain, choices);
    RagdollDraft ragdoll = source ? fit_ragdoll(plain, model, choices.limbs) : plain;
    if (source) add_limb_clips(model, choices, ragdoll);
    if (cape) {
        const bool is_table = cape.is<Value::Table>();
        if (is_table) cape.allow_keys({"colour", "fabric"});
        const std::array<std::uint8_t, 3> colour = read_colour(is_table ? cape["colour"] : cape);
        const protocol::RigCloth role =
            is_table ? next_garment(choices, cape["fabric"], builder) : next_garment(choices);
        cape.blame([&] { add_cape(ragdoll, colour, role, model, choices); });
    }
    protocol::Look look = bake_rigged_look(model, choices);
    if (!choices.cloth.empty() || !choices.dangling.empty())
        read_weather(builder.root(), look.rig.wind, look.rig.gusts);
    builder.looks().give(std::move(look));
    return ragdoll;
}

}  // namespace crumple::content
