#include "content/scene/load_scene.h"

#include <deque>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/effects/effects_reader.h"
#include "content/joints/joint_table.h"
#include "content/reading/common_keys.h"
#include "content/scene/bake_cache.h"
#include "content/scene/commands.h"
#include "content/scene/level.h"
#include "content/scene/tables.h"
#include "content/scene/world_table.h"
#include "content/text/files.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

struct Entry {
    std::string_view name;
    const EntityTable* kind;
    Field table;
    /// For an entity that a level places.
    std::optional<sim::Pose> pose;
};

RulesChoice read_rules(const Field& table) {
    if (!table) return {};
    RulesChoice rules{table["name"].name()};
    for (const auto& [key, value] : table.members()) {
        if (key != "name") rules.settings.push_back({key, value.word()});
    }
    return rules;
}

class SceneReader {
public:
    explicit SceneReader(const Document& document) : builder_(document), root_(builder_.root()) {}

    LoadedScene read() {
        root_.allow_keys(Keys{"world", "rules", "command"} + names_of(entity_tables()) + preset_tables());
        builder_.settings() = read_world(root_["world"]);
        collect_entries();
        sort_entries();
        add_picked_entries();
        sort_entries();

        std::vector<sim::EntityDef> entities;
        std::vector<sim::EntityId> seats;
        entities.reserve(entries_.size());
        for (const Entry& entry : entries_) {
            const auto id = static_cast<sim::EntityId>(entities.size());
            if (is_seat(entry)) seats.push_back(id);
            entities.push_back(read_entity(entry));
            builder_.looks().end_entity(id, colour_of(entry, seats.size()));
        }
        check_joint_tables(root_["joint"], entities);
        EffectsReader effects(builder_, entities);
        for (std::size_t i = 0; i < entities.size(); ++i) {
            entities[i].effects = effects.read(entries_[i].kind->name, entries_[i].table, entities[i]);
            if (entities[i].effects && entities[i].kind.holds<sim::BreakableDef>())
                entities[i].kind.get<sim::BreakableDef>().glass = effects.glass_of(*entities[i].effects);
        }
        if (entities.empty()) builder_.warn(root_, "the scene is empty");
        LoadedScene loaded = builder_.take();
        loaded.looks = builder_.looks().take();
        loaded.scene.commands = read_commands(root_["command"], entities, loaded.looks);
        loaded.scene.entities = std::move(entities);
        loaded.scene.seats = std::move(seats);
        loaded.rules = read_rules(root_["rules"]);
        return loaded;
    }

private:
    void add_entry(const EntityTable& kind, const Field& table, const std::optional<sim::Pose>& pose) {
        if (entries_.size() == sim::limits::kBodies)
            table.fail(fmt::format("is past the limit of {} entities", sim::limits::kBodies));
        entries_.push_back({table["name"].name(), &kind, table, pose});
    }

    void collect_entries() {
        for (const EntityTable& kind : entity_tables()) {
            const Keys keys = Keys{"name", "position", "rotation", "colour"} + kind.keys;
            for (const Field& table : root_[kind.name].items()) add_entry(kind, table.allow_keys(keys), std::nullopt);
        }
    }

    void add_picked_entries() {
        std::vector<Field> levels;
        for (const Entry& entry : entries_) {
            if (entry.table["picks"]) levels.push_back(entry.table);
        }
        for (const Field& level : levels) {
            for (PickedEntity& entity : read_picked_entities(level, builder_)) {
                add_entry(*entity.kind, Field(picked_documents_.emplace_back(std::move(entity.document))), entity.pose);
            }
        }
    }

    void sort_entries() {
        std::ranges::sort(entries_, {}, [](const Entry& entry) { return std::pair(entry.name, entry.table.line()); });
        const auto first = std::ranges::adjacent_find(entries_, {}, &Entry::name);
        if (first == entries_.end()) return;
        first[1].table["name"].fail(
            fmt::format("{} is repeated: line {} has it too", in_quotes(first->name), first->table["name"].line()));
    }

    static bool is_seat(const Entry& entry) {
        bool seat = std::ranges::count(entry.kind->keys, "seat") != 0;
        entry.table["seat"].read(seat);
        return seat;
    }

    std::optional<protocol::Rgb> colour_of(const Entry& entry, std::size_t seats_so_far) {
        if (const Field colour = entry.table["colour"]) return read_colour(colour);
        if (is_seat(entry) && !builder_.looks().has_look()) return protocol::seat_colour(seats_so_far - 1);
        return std::nullopt;
    }

    sim::EntityDef read_entity(const Entry& entry) {
        sim::EntityDef entity{std::string(entry.name), read_placement(entry.table),
                              entry.kind->read(entry.table, builder_)};
        if (entry.pose) entity.placement.pose = *entry.pose;
        const sim::WorldSettings& settings = builder_.settings();
        const sim::WorldPoint position = entity.placement.pose.position;
        if (sim::highest(settings.bounds_low, sim::lowest(position, settings.bounds_high)) != position) {
            builder_.warn(entry.table["position"], "is outside the world's bounds");
        }
        return entity;
    }

    SceneBuilder builder_;
    const Field& root_;
    std::vector<Entry> entries_;
    /// A deque, because entries point into these.
    std::deque<Document> picked_documents_;
};

}  // namespace

LoadedScene load_scene(std::string_view name_or_path) { return load_scene(name_or_path, BakeCache::of_user()); }

LoadedScene load_scene(std::string_view name_or_path, const BakeCache& cache) {
    const std::filesystem::path file = resolve_path({}, name_or_path);
    if (!built_in_text("scenes", name_or_path)) {
        if (std::optional<LoadedScene> kept = cache.find(file)) return std::move(*kept);
    }
    const SourceRecorder recorder;
    const Document document = open_document(name_or_path, "scenes");
    LoadedScene loaded = load_scene(document);
    loaded.sources = recorder.sources(document.folder);
    cache.keep(file, recorder, loaded);
    return loaded;
}

LoadedScene load_scene(const Document& document) { return SceneReader(document).read(); }

}  // namespace crumple::content
