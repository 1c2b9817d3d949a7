#include "client/effects/scene_effects.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/effects/attached_cloth.h"
#include "client/effects/attached_rope.h"
#include "client/effects/exchange.h"
#include "client/effects/scene_debris.h"
#include "client/effects/scene_glass.h"
#include "crumple/error.h"
#include "protocol/effects/presets.h"

namespace crumple::client {

class SceneEffects::Implementation {
public:
    Implementation(ShownScene& scene, EffectsExchange& exchange) : scene_(scene), exchange_(exchange) {}

    void add_debris(std::span<const protocol::Debris> debris) {
        // What comes with the first records fell before the client looked.
        if (!running_) return;
        for (const protocol::Debris& piece : debris.first(std::min(debris.size(), protocol::Debris::kMaxInATick))) {
            if (const sim::Blueprint* blueprint = scene_.blueprint_of(piece.entity))
                running_->debris.add_debris(piece, *blueprint, scene_);
        }
    }

    void update() {
        scene_.read_changes(changes_);
        if (changes_.is_whole) running_.emplace(scene_);
        Running& all = *running_;
        const double tick = scene_.tick();
        const int tick_rate = std::max(1, scene_.settings().tick_rate);
        const auto seconds = static_cast<float>(std::max(0.0, tick - std::exchange(all.last_tick, tick)) / tick_rate);
        const auto [viewpoint, budgets] = exchange_.options();
        const FrameContext context{tick,
                                   tick_rate,
                                   seconds,
                                   vec3_of(scene_.gravity()),
                                   {viewpoint, budgets.detail},
                                   scene_,
                                   all.colliders,
                                   exchange_.begin_frame()};
        take_up_changes(context);

        flags.clear();
        for (AttachedCloth& cloth : all.cloths) {
            cloth.update(context);
            list_if_flag(cloth);
        }
        // What changes size least often comes first, so that most of what stands still keeps its place in the buffers.
        all.glass.update(context, budgets, all.debris.fragments());
        for (FreeRope& rope : all.ropes) rope.update(context);
        for (TetherRope& rope : all.tethers) rope.update(context);
        all.debris.update(context, scene_.hits());
        all.debris.report_contacts(all.colliders, scene_);
        exchange_.finish_frame(tick);
    }

    std::vector<Flag> flags;

private:
    /// What starts afresh when the scene's records are replaced.
    struct Running {
        explicit Running(const ShownScene& scene) : last_tick(scene.tick()), colliders(scene) {}

        double last_tick;
        SceneColliders colliders;
        std::vector<AttachedCloth> cloths;
        std::vector<FreeRope> ropes;
        std::vector<TetherRope> tethers;
        /// The names of the ropes that share a pulley, by the rope that names each.
        std::map<sim::EntityId, std::string> pulleys;
        SceneGlass glass;
        SceneDebris debris;
    };

    bool has_changed(sim::EntityId entity) const {
        return std::binary_search(changes_.entities.begin(), changes_.entities.end(), entity);
    }

    void take_up_changes(const FrameContext& context) {
        Running& all = *running_;
        std::vector<sim::EntityId> touched = changes_.entities;
        std::vector<sim::BodyId> broken_off;
        for (const sim::BodyId id : changes_.bodies) {
            const sim::EntityId before = all.colliders.last_entity_of(id);
            const SceneBody* body = scene_.find(id);
            const sim::EntityId after = body != nullptr ? body->record->entity : sim::EntityId::kNone;
            touched.insert(touched.end(), {before, after});
            if (before == sim::EntityId::kNone && scene_.bodies_of(after).size() > 1 && !has_changed(after))
                broken_off.push_back(id);
        }
        all.colliders.update(changes_, context.seconds);
        for (const sim::BodyId id : broken_off) {
            if (const BodyProxy* body = all.colliders.find(id)) all.debris.raise_dust(*body);
        }

        if (!changes_.entities.empty()) {
            const auto is_stale = [this](const auto& effect) { return has_changed(effect.entity()); };
            std::erase_if(all.cloths, is_stale);
            std::erase_if(all.ropes, is_stale);
            std::erase_if(all.tethers, is_stale);
            std::erase_if(all.pulleys, [this](const auto& entry) { return has_changed(entry.first); });
        }
        for (const sim::EntityId entity : changes_.entities) {
            if (const sim::EntityDef* def = scene_.def_of(entity)) add_effects(entity, *def);
        }
        if (!changes_.entities.empty()) straighten_pulleys();
        std::erase(touched, sim::EntityId::kNone);
        std::sort(touched.begin(), touched.end());
        touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
        for (const sim::EntityId entity : touched) {
            all.glass.refresh(entity, asset_of(scene_.def_of(entity)), context, !changes_.is_whole);
            for (AttachedCloth& cloth : all.cloths) cloth.note_change(entity);
            for (FreeRope& rope : all.ropes) rope.note_change(entity);
        }
    }

    void straighten_pulleys() {
        if (running_->pulleys.empty()) return;
        std::set<std::string_view> names;
        for (const auto& [entity, name] : running_->pulleys) names.insert(name);
        for (TetherRope& rope : running_->tethers) {
            const sim::EntityDef* def = scene_.def_of(rope.entity());
            if (running_->pulleys.contains(rope.entity()) || (def != nullptr && names.contains(def->name)))
                rope.keep_straight();
        }
    }

    /// Effects are only for looks, so an asset that is missing or unusable counts as empty, and the game goes on.
    const EffectAsset& asset_of(const sim::EntityDef* def) {
        const sim::Asset* stored = def != nullptr && def->effects ? scene_.find(*def->effects) : nullptr;
        const auto* source = stored != nullptr ? stored->content.get_if<sim::EffectsAsset>() : nullptr;
        if (source == nullptr) return no_effects_;
        const auto [entry, is_new] = assets_.try_emplace(*def->effects);
        try {
            if (is_new) entry->second = EffectAsset(protocol::decode_effects(source->encoded));
        } catch (const InputError&) {
            return no_effects_;
        }
        return entry->second;
    }

    void add_effects(sim::EntityId entity, const sim::EntityDef& def) {
        constexpr std::size_t kMostOfEach = 2'048;
        if (std::max({running_->cloths.size(), running_->ropes.size(), running_->tethers.size()}) >= kMostOfEach)
            return;
        const EffectAsset& asset = asset_of(&def);
        const ClothWeather weather = asset.weather(vec3_of(scene_.gravity()));
        for (std::size_t i = 0; i < asset.cloths.size(); ++i) {
            const protocol::ClothDef& cloth = asset.set.cloths[i];
            const std::optional<Attachment> holder = Attachment::find(cloth.holder, entity, scene_);
            if (!holder) continue;
            const Frame frame = holder->owner_frame().nested(vec3_of(cloth.position), rotation_of(cloth.rotation));
            running_->cloths.emplace_back(entity, asset.cloths[i], frame, opaque(cloth.colour), weather, *holder);
        }
        for (const protocol::RopeDef& rope : asset.set.ropes) {
            running_->ropes.emplace_back(RopeStyle{entity, rope_type_of(rope.type), weather}, rope, scene_);
        }
        if (const auto* joint = def.kind.get_if<sim::JointDef>()) {
            // One that a command has made has no effects of its own, but may name a built-in type.
            std::optional<protocol::RopeTypeDef> type = asset.set.tether;
            const bool is_rope = joint->rules.kind == sim::JointKind::kRope;
            for (const auto& preset : protocol::rope_presets()) {
                if (!asset.set.tether && (preset.name == joint->rope || (is_rope && !type))) type = preset.def;
            }
            if (type) running_->tethers.emplace_back(RopeStyle{entity, rope_type_of(*type), weather}, is_rope);
            if (is_rope && joint->coupling) running_->pulleys[entity] = joint->coupling->joint;
        } else if (const auto* flag = def.kind.get_if<sim::FlagDef>()) {
            add_flag(entity, *flag, def.placement.pose);
        }
    }

    void add_flag(sim::EntityId entity, const sim::FlagDef& flag, const sim::Pose& pose) {
        const ClothDesc desc{.grid = {float_of(flag.width), float_of(flag.height), flag.columns, flag.rows}};
        try {
            running_->cloths.emplace_back(entity, std::make_shared<ClothModel>(desc), frame_of(pose),
                                          opaque(flag.colour),
                                          ClothWeather{to_array(vec3_of(scene_.gravity())), floats(flag.wind)});
        } catch (const InputError&) {
            // As with any effect that cannot be made, the game goes on without it.
            return;
        }
    }

    void list_if_flag(const AttachedCloth& attached) {
        if (!attached.cloth() || !scene_.def_of(attached.entity())->kind.holds<sim::FlagDef>()) return;
        const Colour colour = attached.colour();
        flags.push_back({static_cast<std::uint32_t>(attached.entity()),
                         {colour[0], colour[1], colour[2]},
                         attached.frame().position,
                         attached.cloth()->vertices(),
                         attached.cloth()->model().drawn.indices});
    }

    ShownScene& scene_;
    EffectsExchange& exchange_;
    SceneChanges changes_;
    std::map<sim::AssetId, EffectAsset> assets_;
    EffectAsset no_effects_;
    /// Nothing before the first frame.
    std::optional<Running> running_;
};

SceneEffects::SceneEffects(ShownScene& scene, EffectsExchange& exchange)
    : implementation_(std::make_unique<Implementation>(scene, exchange)) {}

SceneEffects::~SceneEffects() = default;

void SceneEffects::add_debris(std::span<const protocol::Debris> debris) { implementation_->add_debris(debris); }
void SceneEffects::update() { implementation_->update(); }
std::span<const Flag> SceneEffects::flags() const { return implementation_->flags; }

}  // namespace crumple::client
