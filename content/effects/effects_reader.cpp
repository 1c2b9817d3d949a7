#include "content/effects/effects_reader.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/effects/cloth_table.h"
#include "content/effects/effect_tables.h"
#include "content/effects/effect_types.h"
#include "content/reading/targets.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "protocol/assets/blob.h"
#include "protocol/assets/type_file.h"
#include "sim/breakables/breakable_type.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {
namespace {

constexpr Range kRopeLength{0, 1000, "m"};

void require_room(const Field& table, std::size_t count) {
    if (count < protocol::EffectSet::kMaxOfEach) return;
    table.fail(fmt::format("is past the limit of {} on one entity", protocol::EffectSet::kMaxOfEach));
}

}  // namespace

EffectsReader::EffectsReader(SceneBuilder& builder, std::span<const sim::EntityDef> entities, bool is_prefab)
    : builder_(builder), entities_(entities), is_prefab_(is_prefab) {
    check_effect_types(builder.root());
    read_weather(builder.root(), blank_.wind, blank_.gusts);
}

std::optional<sim::AssetId> EffectsReader::read(std::string_view kind, const Field& table,
                                                const sim::EntityDef& entity) {
    // An entity with no effects of its own has those of its type, which is read only once.
    const bool is_plain = kind != "cloth" && kind != "rope" &&
                          std::ranges::none_of(attached_effect_keys(), [&](auto key) { return bool{table[key]}; });
    const std::string key =
        is_plain ? std::string(kind) + table["type"].fingerprint() + table["model"].fingerprint() : "";
    if (const auto found = known_.find(key); is_plain && found != known_.end()) return found->second;

    owner_ = &entity;
    effects_ = blank_;
    if (const auto* joint = entity.kind.get_if<sim::JointDef>()) {
        if (table["rope"] || joint->rules.kind == sim::JointKind::kRope) {
            effects_.tether = read_rope_type(table["rope"], builder_.root());
        }
    } else if (entity.kind.holds<sim::EffectDef>()) {
        kind == "cloth" ? add_cloth(table) : add_rope(table, false);
        read_wind(table["wind"], effects_.wind);
    } else {
        if (kind == "breakable" || kind == "vehicle") read_type(table["type"], kind);
        read_attached(table);
    }
    std::optional<sim::AssetId> asset;
    if (effects_ != blank_) asset = builder_.add_asset({sim::EffectsAsset{protocol::encode_effects(effects_)}});
    for (const protocol::GlassDef& glass : effects_.glass) glass_[asset.value()].push_back(glass.cracking());
    // A holder in a prefab is named as seen from this one entity.
    return std::exchange(names_owner_, false) ? asset : known_[key] = asset;
}

// The type has been read already, so it opens, and no chain of bases is endless.
void EffectsReader::read_type(const Field& type, std::string_view kind) {
    const auto read_table = [&](const Field& table) {
        read_type(table["based_on"], kind);
        read_attached(table);
    };
    if (!type) return;
    if (type.is<Value::Table>()) return read_table(type);
    if (kind == "breakable") {
        if (const Field own = builder_.root()["types"][type.text()]) return read_table(own);
        if (!built_in_text("breakables", type.text()) && file_exists(type.file())) {
            // A baked type, whatever its name, has no effects.
            const std::string file = read_file(type.file(), protocol::kMaxBlobBytes);
            if (protocol::is_type_file({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()})) return;
        }
    }
    const Document document = type.open(kind == "breakable" ? "breakables" : "vehicles");
    read_table(Field(document));
}

void EffectsReader::read_attached(const Field& table) {
    for (const Field& cloth : table["cloth"].items()) {
        add_cloth(cloth.allow_keys(cloth_keys() + Keys{"position", "rotation"}));
        cloth["position"].read(effects_.cloths.back().position, ranges::kOffset);
        effects_.cloths.back().rotation = cloth["rotation"].rotation();
    }
    for (const Field& rope : table["rope"].items()) add_rope(rope.allow_keys(rope_keys()), true);
    if (const Field glass = table["glass"]) add_glass("", glass);
    for (const auto& [pane, glass] : table["panes"].members()) {
        if (std::ranges::count(part_names(*owner_, true), pane) == 0) glass.fail("is not a glass group or a window");
        add_glass(pane, glass);
    }
}

void EffectsReader::add_cloth(const Field& table) {
    require_room(table, effects_.cloths.size());
    effects_.cloths.push_back(read_cloth(table, builder_));
    effects_.cloths.back().holder = read_holder(table);
}

void EffectsReader::add_rope(const Field& table, bool is_placed) {
    require_room(table, effects_.ropes.size());
    protocol::RopeDef rope{read_rope_type(table["type"], builder_.root())};
    const std::vector<Field> points = table["points"].items();
    if (points.empty() || points.size() > protocol::RopeDef::kMaxPoints) {
        table["points"].fail(fmt::format("must have 1 to {} points", protocol::RopeDef::kMaxPoints));
    }
    const auto position_of = [&](const Field& point) {
        return (point.is<Value::Table>() ? point["position"] : point)
            .vec3(is_placed ? ranges::kOffset : ranges::kCoordinate);
    };
    double slack = 0.05;
    table["slack"].read(slack, {0, 10, ""});
    for (std::size_t i = 0; i < points.size(); ++i) {
        protocol::RopePointDef point{.position = from_double<sim::Length>(position_of(points[i]))};
        const bool is_last = i + 1 == points.size();
        if (is_last) {
            table["tail"].read(point.length, kRopeLength);
        } else {
            const double distance = length(position_of(points[i + 1]) - position_of(points[i]));
            if (distance > kRopeLength.max) points[i + 1].fail("is more than 1,000 m from the point before");
            point.length = from_double<sim::Length>(distance * (1 + slack));
        }
        if (points[i].is<Value::Table>()) {
            point.holder = read_holder(points[i].allow_keys({"position", "on", "part", "length"}));
            if (is_last && points[i]["length"])
                points[i]["length"].fail("leads to no next point; use the rope's `tail`");
            points[i]["length"].read(point.length, kRopeLength);
        }
        rope.points.push_back(std::move(point));
    }
    if (points.size() == 1 && rope.points[0].length == sim::Length{})
        table["tail"].fail("is needed with only one point");
    effects_.ropes.push_back(std::move(rope));
}

void EffectsReader::add_glass(const std::string& pane, const Field& type) {
    std::erase_if(effects_.glass, [&](const protocol::GlassDef& glass) { return pane.empty() || glass.pane == pane; });
    effects_.glass.push_back(read_glass_type(type, builder_.root()));
    effects_.glass.back().pane = pane;
}

protocol::HolderDef EffectsReader::read_holder(const Field& table) {
    protocol::HolderDef holder;
    const sim::EntityDef* entity = owner_;
    if (const Field on = table["on"]) {
        holder.entity = on.name();
        const auto found = std::ranges::lower_bound(entities_, holder.entity, {}, &sim::EntityDef::name);
        if (found == entities_.end() || found->name != holder.entity) Targets::refuse_name(on);
        entity = &*found;
        if (is_prefab_ && entity == owner_) holder.entity.clear();
        if (is_prefab_ && entity != owner_) holder.owner = owner_->name;
        names_owner_ = is_prefab_;
    }
    if (const Field part = table["part"]) {
        const Keys names = part_names(*entity, false);
        if (names.empty()) part.fail(fmt::format("{} has no named groups or parts", in_quotes(entity->name)));
        holder.part = names[part.choice(names)];
    }
    return holder;
}

Keys EffectsReader::part_names(const sim::EntityDef& entity, bool only_glass) const {
    Keys names;
    const sim::DentProfile* dents = nullptr;
    if (const auto* breakable = entity.kind.get_if<sim::BreakableDef>(); breakable && breakable->awaits.empty()) {
        for (const sim::Group& group : builder_.asset(breakable->type).content.get<sim::BreakableType>().groups) {
            if (!group.name.empty() && (group.flags.glass || !only_glass)) names.emplace_back(group.name);
        }
    } else if (const auto* vehicle = entity.kind.get_if<sim::VehicleDef>()) {
        dents = &builder_.asset(vehicle->type).content.get<sim::VehicleType>().dents;
    } else if (const auto* body = entity.kind.get_if<sim::BodyDef>(); body && body->dents) {
        dents = &*body->dents;
    }
    if (dents == nullptr) return names;
    for (const sim::BodyPart& part : dents->parts) {
        if ((part.kind == sim::PartKind::kWindow) == only_glass) names.emplace_back(part.name);
    }
    return names;
}

}  // namespace crumple::content
