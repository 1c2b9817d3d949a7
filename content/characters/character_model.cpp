#include "content/characters/character_model.h"

#include <fmt/core.h>

#include "content/characters/cape.h"
#include "content/characters/ragdoll_fit.h"
#include "content/characters/rig_baker.h"
#include "content/characters/rig_reader.h"
#include "content/reading/common_keys.h"
#include "content/reading/scene_builder.h"
#include "content/reading/shapes.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

/// In the order of protocol::RigGait: its key, and the patterns of its clip's name, best first.
const std::vector<std::pair<std::string_view, Keys>>& gait_names() {
    static const std::vector<std::pair<std::string_view, Keys>> names{
        {"idle", {"idle", "*|idle", "idle*", "unarmed_idle", "stand*"}},
        {"walk", {"walk", "walking", "*|walk", "walk*", "*walk*"}},
        {"run", {"run", "running", "*|run", "run*", "sprint*", "*|run*", "*_run*"}},
        {"airborne", {"jump_idle", "jump_loop", "fall*", "jump", "*|jump"}},
        {"crouch", {"crouch*walk*", "*crouch*", "*sneak*"}},
        {"crawl", {"*crawl*", "*prone*"}},
        {"sit", {"driv*", "sit*chair*idle", "sit*idle", "sit", "sitting"}}};
    return names;
}

std::map<protocol::RigGait, std::size_t> choose_clips(const Field& named, const Model& model) {
    Keys gaits;
    for (const auto& [gait, patterns] : gait_names()) gaits.push_back(gait);
    named.allow_keys(gaits);
    Keys names;
    for (const ModelClip& clip : model.clips) names.push_back(clip.name);
    std::map<protocol::RigGait, std::size_t> chosen;
    for (std::size_t gait = 0; gait < gaits.size(); ++gait) {
        if (const Field name = named[gaits[gait]]) {
            if (names.empty()) name.fail("names a clip, but the model has none");
            chosen[static_cast<protocol::RigGait>(gait)] = name.choice(names);
        }
        for (const std::string_view pattern : gait_names()[gait].second) {
            for (std::size_t clip = 0; clip < names.size(); ++clip) {
                if (matches_pattern(pattern, lower_case(names[clip])))
                    chosen.emplace(static_cast<protocol::RigGait>(gait), clip);
            }
        }
    }
    return chosen;
}

Model read_rigged_model(const Field& key, const RagdollDraft& plain, double height, RigChoices& choices,
                        SceneBuilder& builder) {
    const bool is_path = key.is<std::string>();
    const Document no_keys{.root = {Value::Table{}}};
    const Field table = is_path ? Field(no_keys) : key;
    table.allow_keys({"mesh", "up", "forward", "scene", "skip", "bones", "clips", "cloth", "cloth_slack", "dangling"});
    ModelOptions options = read_model_options(table);
    options.with_clips = true;
    Model model = builder.model(is_path ? key : table["mesh"], options);
    if (model.nodes.size() >= protocol::Rig::kMaxBones)
        key.fail("has more than the limit of 1,023 nodes for a character");
    for (const Field& pattern : table["skip"].items()) {
        for (const std::uint32_t node : nodes_matching(model, pattern)) model.nodes[node].mesh = {};
    }
    choices.limbs = read_rig(key, table, plain, height, model);
    choices.clips = choose_clips(table["clips"], model);
    double slack = height / 4;
    table["cloth_slack"].read(slack, {0, 10, "m"});
    for (const Field& pattern : table["cloth"].items()) {
        for (const std::uint32_t node : nodes_matching(model, pattern)) choices.cloth[node] = slack;
    }
    for (const Field& pattern : table["dangling"].items()) {
        for (const std::uint32_t node : nodes_matching(model, pattern)) choices.dangling.push_back(node);
    }

    std::vector<std::string> found;
    for (const auto& [limb, bone] : choices.limbs)
        found.push_back(fmt::format("{} = {}", limb, in_quotes(model.nodes[bone].name)));
    for (const auto& [gait, clip] : choices.clips)
        found.push_back(fmt::format("{} = {}", gait_names()[static_cast<std::size_t>(gait)].first,
                                    in_quotes(model.clips[clip].name)));
    builder.note(key, fmt::format("found {}", joined(found, ", ")));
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
    if (cape) {
        const std::array<std::uint8_t, 3> colour = read_colour(cape);
        cape.blame([&] { add_cape(ragdoll, colour, model, choices); });
    }
    builder.looks().give(bake_rigged_look(model, choices));
    return ragdoll;
}

}  // namespace crumple::content
