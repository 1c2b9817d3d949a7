#include "server/world/world_commands.h"

#include "content/reading/common_keys.h"
#include "content/scene/commands.h"
#include "content/text/file_confinement.h"
#include "content/text/text.h"
#include "sim/core/world_core.h"

namespace crumple::server {
namespace {

struct PrefabPlacing {
    std::string name;
    std::string prefab;
    sim::Pose pose;
    std::optional<protocol::Rgb> colour;
    std::vector<std::string> tags;

    const content::Prefab& prefab_in(const GameWorld& world) const {
        const auto found = std::ranges::find(world.prefabs(), prefab, &content::Prefab::name);
        if (found != world.prefabs().end()) return *found;
        const std::string known = content::joined(content::names_of(world.prefabs()), ", ");
        throw InputError("place.prefab: the scene has no prefab named " + content::in_quotes(prefab) +
                         (known.empty() ? "" : ", only " + known));
    }

    void operator()(GameWorld& world, const std::string& sender) const {
        const std::size_t before = world.waiting();
        try {
            for (content::PrefabEntity& entity : place_prefab(prefab_in(world), name, pose))
                submit(world, entity, sender);
        } catch (const InputError&) {
            world.truncate_queue(before);
            throw;
        }
    }

    void submit(GameWorld& world, content::PrefabEntity& entity, const std::string& sender) const {
        entity.add_tags(tags);
        if (colour) entity.paint(*colour);
        if (entity.is_seat && !entity.look && !entity.colour)
            entity.colour = protocol::seat_colour(static_cast<std::size_t>(world.next_id()));
        CommandOrigin origin{sender, "place"};
        if (entity.look || entity.colour)
            origin.looks.bindings.push_back({world.next_id(), entity.look, entity.colour});
        world.submit({sim::Spawn{std::move(entity.def)}}, std::move(origin));
    }
};

PrefabPlacing read_prefab_placing(const content::Field& action) {
    action.allow_keys({"name", "prefab", "position", "rotation", "colour", "tags"});
    return {action["name"].name(), action["prefab"].name(), content::read_placement(action).pose,
            action["colour"] ? std::optional(content::read_colour(action["colour"])) : std::nullopt,
            content::read_tags(action["tags"])};
}

}  // namespace

WorldCommand read_world_command(const content::Document& document, const content::FindEntity& find) {
    const content::Field whole(document);
    if (whole["place"]) return read_prefab_placing(whole.allow_keys({"place"})["place"]);
    std::optional<content::FileConfinement> confinement;
    if (document.is_confined) confinement.emplace(document.scene_folders);
    CommandOrigin origin{.action = action_of(document.root)};
    content::LiveCommand live = content::read_live_command(document, find, &origin.looks);
    if (live.seen_by) origin.view = {*live.seen_by, live.seen_tick};
    return
        [command = std::move(live.command), origin = std::move(origin)](GameWorld& world, const std::string& sender) {
            world.submit(command, {sender, origin.action, origin.view, origin.looks});
        };
}

void require_room_for_rules(const GameWorld& world) {
    constexpr std::size_t kMostInOneTick = 1 << 18;
    if (world.waiting() >= kMostInOneTick) throw InputError("a game may issue at most 262,144 commands in one tick");
}

void submit_for_rules(GameWorld& world, sim::Command command, std::string action) {
    require_room_for_rules(world);
    world.submit(std::move(command), {"rules", std::move(action)});
}

void check_data(std::string_view key, std::string_view value) {
    if (key.empty() || key.size() > sim::limits::kNameBytes || value.size() > sim::SetData::kMaxValueBytes) {
        throw InputError("a key has from 1 to 1,024 bytes, and a value at most 65,536");
    }
}

std::string action_of(const content::Value& command) {
    const auto* table = command.as<content::Value::Table>();
    if (table == nullptr) return {};
    const auto action =
        std::ranges::find_if(*table, [](const auto& member) { return !member.key.starts_with("seen_"); });
    return action != table->end() ? action->key : "";
}

std::int64_t query_id_in(const content::Value& command) {
    const content::Value* keys = command.find(action_of(command));
    const content::Value* id = keys != nullptr ? keys->find("id") : nullptr;
    return id != nullptr ? id->integer().value_or(0) : 0;
}

std::vector<content::Document> split_batch(content::Document batch) {
    std::vector<content::Document> documents;
    if (batch.root.as<content::Value::List>() == nullptr) {
        documents.push_back(std::move(batch));
        return documents;
    }
    content::Value whole = std::exchange(batch.root, {});
    for (content::Value& item : std::get<content::Value::List>(whole.data)) {
        content::Document& document = documents.emplace_back(batch);
        document.source += " " + std::to_string(documents.size());
        document.root = std::move(item);
    }
    return documents;
}

}  // namespace crumple::server
