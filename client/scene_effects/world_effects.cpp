#include "client/scene_effects/world_effects.h"

#include <algorithm>
#include <set>
#include <utility>

#include "client/effects/exchange.h"
#include "client/scene_effects/hung_cloth.h"
#include "client/scene_effects/hung_rope.h"
#include "client/scene_effects/world_glass.h"
#include "client/scene_effects/world_rubble.h"
#include "crumple/error.h"
#include "protocol/effects/presets.h"

namespace crumple::client {

class WorldEffects::Implementation {
public:
    Implementation(const sim::Structure& structure, const std::vector<sim::Asset>& assets, const IdList<Body>& bodies)
        : stage(structure, assets, bodies) {}

    /// Forgets every effect, and makes them again from the records in the next frame.
    void start_again() {
        stage.clear();
        cloths_.clear();
        ropes_.clear();
        tethers_.clear();
        flags.clear();
        glass_.clear();
        rubble.clear();
        last_tick_.reset();
        changed_entities.clear();
        changed_bodies.clear();
        if (!enabled) return;
        for (const auto& [id, record] : stage.structure().entities()) changed_entities.insert(id);
        for (const auto& [id, record] : stage.structure().bodies()) changed_bodies.insert(id);
    }

    void show(double tick, std::span<const Hit> hits) {
        const auto seconds = static_cast<float>(std::max(0.0, tick - last_tick_.value_or(tick)) / tick_rate);
        const bool is_first_look = !std::exchange(last_tick_, tick);
        take_up_changes(is_first_look);
        stage.move(seconds);

        const auto [viewpoint, budgets] = exchange->wishes();
        const Moment moment{
            tick, tick_rate, seconds, gravity, {viewpoint, budgets.detail}, stage, exchange->begin_frame()};
        flags.clear();
        for (HungCloth& cloth : cloths_) {
            cloth.update(moment);
            list_if_flag(cloth);
        }
        for (FreeRope& rope : ropes_) rope.update(moment);
        for (TetherRope& rope : tethers_) rope.update(moment);
        glass_.update(moment, budgets, rubble.fragments());
        rubble.update(moment, hits);
        exchange->finish_frame(tick);
    }

    const std::shared_ptr<EffectsExchange> exchange = std::make_shared<EffectsExchange>();
    bool enabled = false;
    int tick_rate = 60;
    Float4 gravity = {};
    Stage stage;
    WorldRubble rubble;
    std::vector<Flag> flags;
    std::set<sim::EntityId> changed_entities;
    std::set<sim::BodyId> changed_bodies;

private:
    void take_up_changes(bool is_first_look) {
        std::set<sim::EntityId> touched = changed_entities;
        for (const sim::BodyId id : std::exchange(changed_bodies, {})) {
            const auto [before, after] = stage.restage(id);
            touched.insert({before, after});
            const bool is_new = before == sim::EntityId::kNone && after != sim::EntityId::kNone && !is_first_look;
            if (is_new && stage.bodies_of(after).size() > 1 && !changed_entities.contains(after)) {
                rubble.raise_dust(*stage.find(id));
            }
        }
        const auto has_changed = [&](const auto& effect) { return changed_entities.contains(effect.entity()); };
        if (!changed_entities.empty()) {
            std::erase_if(cloths_, has_changed);
            std::erase_if(ropes_, has_changed);
            std::erase_if(tethers_, has_changed);
        }
        for (const sim::EntityId entity : std::exchange(changed_entities, {})) {
            if (const sim::EntityDef* def = stage.def_of(entity)) add_effects(entity, *def);
        }
        touched.erase(sim::EntityId::kNone);
        for (const sim::EntityId entity : touched) {
            glass_.refresh(entity, stage, !is_first_look);
            for (HungCloth& cloth : cloths_) cloth.note_change(entity);
        }
    }

    void add_effects(sim::EntityId entity, const sim::EntityDef& def) {
        constexpr std::size_t kMostOfEach = 2'048;
        if (std::max({cloths_.size(), ropes_.size(), tethers_.size()}) >= kMostOfEach) return;
        const EffectKit& kit = *stage.assets().kit(def.effects);
        const ClothWeather weather = kit.weather(gravity);
        for (std::size_t i = 0; i < kit.cloths.size(); ++i) {
            const protocol::ClothDef& cloth = kit.set.cloths[i];
            const std::optional<Holder> holder = Holder::find(cloth.holder, entity, stage);
            if (!holder) continue;
            const Frame frame =
                holder->owner_frame().nested(float4_of(cloth.position), unit_rotation(floats(cloth.rotation)));
            cloths_.emplace_back(entity, kit.cloths[i], frame, opaque(cloth.colour), weather, *holder);
        }
        for (const protocol::RopeDef& rope : kit.set.ropes) {
            ropes_.emplace_back(RopeStyle{entity, rope_type_of(rope.type), weather}, rope, stage);
        }
        if (const auto* joint = def.kind.get_if<sim::JointDef>()) {
            // One that a command has made has no effects of its own, but may name a built-in type.
            std::optional<protocol::RopeTypeDef> type = kit.set.tether;
            const bool is_rope = joint->rules.kind == sim::JointKind::kRope;
            for (const auto& preset : protocol::rope_presets()) {
                if (!kit.set.tether && (preset.name == joint->rope || (is_rope && !type))) type = preset.def;
            }
            if (type) tethers_.emplace_back(RopeStyle{entity, rope_type_of(*type), weather}, is_rope);
        } else if (const auto* flag = def.kind.get_if<sim::FlagDef>()) {
            add_flag(entity, *flag, def.placement.pose);
        }
    }

    void add_flag(sim::EntityId entity, const sim::FlagDef& flag, const sim::Pose& pose) {
        const ClothRecipe recipe{.grid = {float_of(flag.width), float_of(flag.height), flag.columns, flag.rows}};
        try {
            cloths_.emplace_back(entity, std::make_shared<ClothModel>(recipe), frame_of(pose), opaque(flag.colour),
                                 ClothWeather{to_array(gravity), floats(flag.wind)});
        } catch (const InputError&) {
            // As with any effect that cannot be made, the game goes on without it.
            return;
        }
    }

    void list_if_flag(const HungCloth& hung) {
        if (!stage.def_of(hung.entity())->kind.holds<sim::FlagDef>()) return;
        const Colour colour = hung.colour();
        flags.push_back({static_cast<std::uint32_t>(hung.entity()),
                         {colour[0], colour[1], colour[2]},
                         hung.frame().position,
                         hung.cloth()->vertices(),
                         hung.cloth()->model().drawn.indices});
    }

    std::optional<double> last_tick_;
    std::vector<HungCloth> cloths_;
    std::vector<FreeRope> ropes_;
    std::vector<TetherRope> tethers_;
    WorldGlass glass_;
};

WorldEffects::WorldEffects(const sim::Structure& structure, const std::vector<sim::Asset>& assets,
                           const IdList<Body>& bodies)
    : implementation_(std::make_unique<Implementation>(structure, assets, bodies)) {}

WorldEffects::~WorldEffects() = default;

void WorldEffects::restart(const sim::WorldSettings& settings, bool enabled) {
    implementation_->enabled = enabled;
    implementation_->tick_rate = std::max(1, settings.tick_rate);
    implementation_->gravity = float4_of(settings.gravity);
    implementation_->start_again();
}

void WorldEffects::forget_assets() {
    implementation_->start_again();
    implementation_->stage.assets().clear();
}

void WorldEffects::note_change(sim::EntityId entity) {
    if (implementation_->enabled) implementation_->changed_entities.insert(entity);
}

void WorldEffects::note_change(sim::BodyId body) {
    if (implementation_->enabled) implementation_->changed_bodies.insert(body);
}

void WorldEffects::add_debris(std::span<const protocol::Debris> debris) {
    if (!implementation_->enabled) return;
    for (const protocol::Debris& piece : debris.first(std::min(debris.size(), protocol::Debris::kMaxInATick))) {
        implementation_->rubble.add_debris(piece, implementation_->stage);
    }
}

void WorldEffects::show(double tick, std::span<const Hit> hits) {
    if (implementation_->enabled) implementation_->show(tick, hits);
}

Effects WorldEffects::handle() const { return Effects(implementation_->exchange); }
std::span<const Flag> WorldEffects::flags() const { return implementation_->flags; }

}  // namespace crumple::client
