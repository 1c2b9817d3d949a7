#include "content/scene/entities.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "content/effects/effects_reader.h"
#include "content/joints/joint_table.h"
#include "content/reading/common_keys.h"
#include "content/reading/mistakes.h"
#include "content/scene/level.h"
#include "content/scene/places.h"
#include "content/scene/tables.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

constexpr std::size_t kMaxPrefabDepth = 16;
/// Of all prefabs together, with those that they place.
constexpr std::size_t kMaxPrefabEntities = 100'000;

/// Bakes each prefab once, when it is first asked for.
class PrefabShelf {
public:
    struct Baked {
        Prefab prefab;
        /// 1 for one that places no other.
        std::size_t depth = 0;
        /// Whether its mistakes cost it no entity.
        bool is_whole = false;
    };

    explicit PrefabShelf(SceneBuilder& builder) : builder_(builder) {
        attempt([&] {
            for (auto& [name, table] : builder.root()["prefab"].members()) tables_.emplace(name, std::move(table));
        });
    }

    const Baked& named_by(const Field& name);
    std::vector<Prefab> take_all();
    std::size_t& entity_count() { return entity_count_; }

private:
    const Baked& bake(const std::string& name);

    SceneBuilder& builder_;
    std::map<std::string, Field> tables_;
    std::map<std::string, Baked> baked_;
    /// Each places the next.
    std::vector<std::string> open_;
    std::size_t entity_count_ = 0;
};

/// Reads the tables of the scene, or of one prefab.
class EntitiesReader {
public:
    EntitiesReader(Field tables, bool is_prefab, PrefabShelf& shelf, SceneBuilder& builder)
        : tables_(std::move(tables)), is_prefab_(is_prefab), shelf_(shelf), builder_(builder) {}

    std::vector<PrefabEntity> read() {
        collect_entries();
        sort_entries(0);
        add_level_entries(read_picked_entities);
        sort_entries(0);
        make_entities(0);
        // A level's marks are known only once its model has been loaded.
        const std::size_t first_marked = entries_.size();
        add_level_entries(read_marked_entities);
        sort_entries(first_marked);
        make_entities(first_marked);
        make_places();
        return finish();
    }

    /// Of the deepest prefab that it places.
    std::size_t depth() const { return depth_; }
    bool is_whole() const { return is_whole_; }

private:
    struct Entry {
        std::string_view name;
        /// Null for a place.
        const EntityTable* kind;
        Field table;
        /// For one that a level places.
        std::optional<sim::Pose> pose;
        bool is_unmade = false;
    };
    struct Made {
        PrefabEntity entity;
        std::size_t entry = 0;
    };

    void attempt_entry(Entry& entry, const std::function<void()>& action) {
        if (entry.is_unmade || attempt(action)) return;
        Mistakes::note_unmade(entry.name);
        entry.is_unmade = true;
        is_whole_ = false;
    }

    /// Its refusal ends the reading, so it must not be within an attempt.
    void count_entities(const Field& table, std::size_t more) {
        std::size_t& count = is_prefab_ ? shelf_.entity_count() : entity_count_;
        const std::size_t most = is_prefab_ ? kMaxPrefabEntities : sim::limits::kBodies;
        if (more > most - count)
            table.fail(
                fmt::format("is past the limit of {} entities{}", most, is_prefab_ ? " in all prefabs together" : ""));
        count += more;
    }

    void add_entry(const EntityTable* kind, const Field& table, const Keys& keys,
                   const std::optional<sim::Pose>& pose) {
        if (kind != nullptr) count_entities(table, 1);
        if (!attempt([&] { entries_.push_back({table.allow_keys(keys)["name"].name(), kind, table, pose}); }))
            is_whole_ = false;
    }

    std::vector<Field> tables_named(std::string_view name) {
        std::vector<Field> tables;
        attempt([&] { tables = tables_[name].items(); });
        return tables;
    }

    void collect_entries() {
        for (const EntityTable& kind : entity_tables()) {
            const Keys keys = keys_of(kind);
            for (const Field& table : tables_named(kind.name)) add_entry(&kind, table, keys, std::nullopt);
        }
        for (const Field& table : tables_named("place")) add_entry(nullptr, table, place_keys(), std::nullopt);
    }

    void add_level_entries(std::vector<PickedEntity> (*find_in)(const Field&, SceneBuilder&)) {
        std::vector<PickedEntity> found;
        for (Entry& entry : entries_) {
            if (entry.kind == nullptr || entry.kind->name != "body") continue;
            attempt_entry(entry, [&] { std::ranges::move(find_in(entry.table, builder_), std::back_inserter(found)); });
        }
        for (PickedEntity& entity : found) {
            add_entry(entity.kind, Field(level_documents_.emplace_back(std::move(entity.document))),
                      entity.kind != nullptr ? keys_of(*entity.kind) : place_keys(), entity.pose);
        }
    }

    void sort_entries(std::size_t first) {
        std::ranges::sort(std::span(entries_).subspan(first), {},
                          [](const Entry& entry) { return std::pair(entry.name, entry.table.line()); });
        for (std::size_t i = first + 1; i < entries_.size(); ++i) {
            if (entries_[i].name == entries_[i - 1].name) refuse_repeat(entries_[i].name, entries_[i - 1], entries_[i]);
        }
    }

    void refuse_repeat(std::string_view name, const Entry& first, Entry& second) {
        attempt_entry(second, [&] {
            const Field key = second.table["name"];
            key.fail(fmt::format("{} is repeated: {} has it too", in_quotes(name), first.table["name"].seen_from(key)));
        });
    }

    void make_entities(std::size_t first) {
        for (std::size_t i = first; i < entries_.size(); ++i) {
            if (entries_[i].kind != nullptr)
                attempt_entry(entries_[i], [&] { made_.push_back({read_entity(entries_[i]), i}); });
        }
    }

    PrefabEntity read_entity(const Entry& entry) {
        const Field& table = entry.table;
        PrefabEntity entity{.def = {std::string(entry.name), read_placement(table)},
                            .is_seat = std::ranges::count(entry.kind->keys, "seat") != 0};
        table["seat"].read(entity.is_seat);
        entity.add_tags(read_tags(table["tags"]));
        if (const Field colour = table["colour"]) entity.colour = read_colour(colour);
        builder_.looks().end_entity();
        entity.def.kind = entry.kind->read(table, builder_);
        entity.look = builder_.looks().end_entity();
        if (entry.pose) entity.def.placement.pose = *entry.pose;
        if (is_out_of_bounds(entity)) builder_.warn(table["position"], "is outside the world's bounds");
        return entity;
    }

    bool is_out_of_bounds(const PrefabEntity& entity) {
        const sim::WorldSettings& settings = builder_.settings();
        const sim::WorldPoint position = entity.def.placement.pose.position;
        return !is_prefab_ &&
               sim::highest(settings.bounds_low, sim::lowest(position, settings.bounds_high)) != position;
    }

    /// All are counted before any is made.
    void make_places() {
        std::vector<std::tuple<std::size_t, Place, const Prefab*>> places;
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            Entry& entry = entries_[i];
            if (entry.kind != nullptr) continue;
            Place place;
            const Prefab* prefab = nullptr;
            attempt_entry(entry, [&] {
                place = read_place_table(entry.table, entry.pose);
                prefab = &prefab_named_by(entry.table["prefab"]);
            });
            if (entry.is_unmade) continue;
            count_entities(entry.table, place.count * prefab->entities.size());
            places.emplace_back(i, std::move(place), prefab);
        }
        for (const auto& each : places) {
            const std::size_t i = std::get<0>(each);
            attempt_entry(entries_[i], [&] {
                std::vector<PrefabEntity> placed =
                    place_row(std::get<Place>(each), *std::get<2>(each), entries_[i].table);
                if (std::ranges::any_of(placed, [&](const PrefabEntity& entity) { return is_out_of_bounds(entity); }))
                    builder_.warn(entries_[i].table["position"], "puts an entity outside the world's bounds");
                for (PrefabEntity& entity : placed) made_.push_back({std::move(entity), i});
            });
        }
    }

    const Prefab& prefab_named_by(const Field& name) {
        const PrefabShelf::Baked& baked = shelf_.named_by(name);
        if (!baked.is_whole) throw Mistakes::Known{};
        if (is_prefab_ && baked.depth == kMaxPrefabDepth)
            name.fail(fmt::format("is past the limit of {} levels of prefabs", kMaxPrefabDepth));
        depth_ = std::max(depth_, baked.depth);
        return baked.prefab;
    }

    /// Does what needs all the entities, in order of name.
    std::vector<PrefabEntity> finish() {
        std::ranges::sort(made_, {}, [](const Made& made) { return std::tie(made.entity.def.name, made.entry); });
        std::vector<sim::EntityDef> defs;
        defs.reserve(made_.size());
        for (std::size_t i = 0; i < made_.size(); ++i) {
            defs.push_back(std::move(made_[i].entity.def));
            if (i > 0 && defs[i].name == defs[i - 1].name)
                refuse_repeat(defs[i].name, entries_[made_[i - 1].entry], entries_[made_[i].entry]);
        }
        check_joints(defs);
        read_effects(defs);
        std::vector<PrefabEntity> entities;
        entities.reserve(made_.size());
        for (std::size_t i = 0; i < made_.size(); ++i)
            entities.emplace_back(std::move(made_[i].entity)).def = std::move(defs[i]);
        return entities;
    }

    void check_joints(const std::vector<sim::EntityDef>& defs) const {
        const Targets targets([&](std::string_view name) -> std::optional<sim::EntityRecord> {
            const auto found = std::ranges::lower_bound(defs, name, std::less<>(), &sim::EntityDef::name);
            if (found == defs.end() || found->name != name) return std::nullopt;
            return sim::EntityRecord{.def = *found};
        });
        for (const Entry& entry : entries_) {
            if (entry.kind != nullptr && entry.kind->name == "joint" && !entry.is_unmade)
                attempt([&] { check_joint_sides(entry.table, targets); });
        }
        // It follows chains of joints, all of which must be there.
        attempt([&] {
            if (!Mistakes::any()) check_joint_tables(tables_["joint"], defs);
        });
    }

    void read_effects(std::vector<sim::EntityDef>& defs) {
        std::optional<EffectsReader> effects;
        if (!attempt([&] { effects.emplace(builder_, defs, is_prefab_); })) return;
        for (std::size_t i = 0; i < defs.size(); ++i) {
            const Entry& entry = entries_[made_[i].entry];
            if (entry.kind == nullptr) continue;
            sim::EntityDef& def = defs[i];
            attempt([&] { def.effects = effects->read(entry.kind->name, entry.table, def); });
            if (def.effects && def.kind.holds<sim::BreakableDef>())
                def.kind.get<sim::BreakableDef>().glass = effects->glass_of(*def.effects);
        }
    }

    Field tables_;
    bool is_prefab_;
    PrefabShelf& shelf_;
    SceneBuilder& builder_;
    std::vector<Entry> entries_;
    /// A deque, because entries point into these.
    std::deque<Document> level_documents_;
    std::vector<Made> made_;
    std::size_t entity_count_ = 0;
    std::size_t depth_ = 0;
    bool is_whole_ = true;
};

const PrefabShelf::Baked& PrefabShelf::named_by(const Field& name) {
    if (!tables_.contains(name.name())) {
        Keys names;
        for (const auto& [known, table] : tables_) names.emplace_back(known);
        name.refuse(fmt::format(
            "no prefab is named {}; {}", in_quotes(name.text()),
            names.empty() ? "the scene has none" : "the nearest is " + in_quotes(nearest_word(name.text(), names))));
    }
    if (const auto first = std::ranges::find(open_, name.text()); first != open_.end()) {
        name.refuse(fmt::format("makes a prefab hold itself: {} > {}",
                                printable(joined(std::span(first, open_.end()), " > ")), name.text()));
    }
    if (open_.size() == kMaxPrefabDepth)
        name.refuse(fmt::format("is past the limit of {} levels of prefabs", kMaxPrefabDepth));
    return bake(name.text());
}

const PrefabShelf::Baked& PrefabShelf::bake(const std::string& name) {
    const auto [entry, is_new] = baked_.try_emplace(name);
    Baked& baked = entry->second;
    const Field& table = tables_.at(name);
    if (!is_new || !attempt([&] { table.allow_keys(prefab_keys()); }) || !table.is<Value::Table>()) return baked;
    open_.push_back(name);
    // Only a limit ends this attempt, and then another would not help.
    bool is_tried = false;
    attempt([&] {
        if (std::exchange(is_tried, true)) return;
        EntitiesReader reader(table, true, *this, builder_);
        baked.prefab = {name, reader.read()};
        if (baked.prefab.entities.empty() && !Mistakes::any()) table.fail("has no entities");
        baked.depth = reader.depth() + 1;
        baked.is_whole = reader.is_whole();
    });
    open_.pop_back();
    return baked;
}

std::vector<Prefab> PrefabShelf::take_all() {
    for (const auto& [name, table] : tables_) bake(name);
    std::vector<Prefab> all;
    all.reserve(baked_.size());
    for (auto& [name, baked] : baked_) all.push_back(std::move(baked.prefab));
    return all;
}

}  // namespace

Keys keys_of(const EntityTable& kind) { return Keys{"name", "position", "rotation", "colour", "tags"} + kind.keys; }

const Keys& place_keys() {
    static const Keys keys{"name", "prefab", "position", "rotation", "count", "step", "colour", "tags"};
    return keys;
}

Keys prefab_keys() { return names_of(entity_tables()) + Keys{"place"}; }

EntitiesAndPrefabs read_entities(SceneBuilder& builder) {
    PrefabShelf shelf(builder);
    std::vector<PrefabEntity> entities = EntitiesReader(builder.root(), false, shelf, builder).read();
    return {std::move(entities), shelf.take_all()};
}

}  // namespace crumple::content
