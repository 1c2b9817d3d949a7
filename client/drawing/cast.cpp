#include "client/drawing/cast.h"

#include "client/drawing/denting.h"
#include "client/view/floats.h"
#include "client/view/shown_world.h"
#include "crumple/error.h"
#include "sim/dents/dent_record.h"
#include "sim/math/hash.h"

namespace crumple::client::drawing {
namespace {

void for_each_group(const sim::Blueprint& blueprint, const sim::HeapOptional<sim::PiecesRecord>& record, bool merge,
                    const std::function<void(const LookPart&)>& visit) {
    const bool is_untouched =
        !record || (record->pieces.size() == blueprint.size() && record->damaged.empty() && record->panes.empty());
    if (is_untouched && merge) return visit({});
    if (is_untouched) {
        for (std::uint32_t group = 0; group < blueprint.size(); ++group) visit({LookPart::Kind::kGroup, group});
        return;
    }
    for (const sim::GroupIndex group : record->pieces) {
        const bool is_damaged = std::ranges::binary_search(record->damaged, group) ||
                                std::ranges::count(record->panes, group, &sim::PaneRecord::group) != 0;
        if (group < blueprint.size())
            visit({is_damaged ? LookPart::Kind::kDamagedGroup : LookPart::Kind::kGroup, group});
    }
}

}  // namespace

void Figure::for_each_part(bool merge_groups, const std::function<void(const LookPart&)>& visit) const {
    if (mould->blueprint) return for_each_group(*mould->blueprint, record->pieces, merge_groups, visit);
    visit(role);
    if (!is_main()) return;
    for (std::uint32_t part = 0; part < mould->parts().size(); ++part) {
        if (!is_missing(part)) visit({LookPart::Kind::kPart, part});
    }
    for (std::uint32_t wheel = 0; wheel < mould->wheel_names.size(); ++wheel) {
        if (has_wheel(wheel)) visit({LookPart::Kind::kWheel, wheel});
    }
}

void Cast::update() {
    const sim::Structure& structure = world_.structure();
    std::map<sim::BodyId, Figure> old = std::exchange(figures_, {});
    for (const auto& [id, record] : structure.bodies()) {
        const auto entity = structure.entities().find(record.entity);
        if (entity == structure.entities().end()) continue;
        const std::optional<sim::AssetId> asset = asset_of(entity->second.def.kind, record);
        const Mould* mould = asset ? mould_for(*asset, entity->second.def.kind) : nullptr;
        if (mould == nullptr) continue;
        const std::optional<LookPart> role = mould->blueprint ? LookPart{} : mould->part_named(record.part);
        if (!role) continue;

        auto known = old.extract(id);
        Figure& figure = known && known.mapped().mould == mould
                             ? figures_.insert(figures_.end(), std::move(known))->second
                             : figures_[id];
        figure.entity = &entity->second;
        figure.record = &record;
        figure.asset = *asset;
        figure.mould = mould;
        figure.role = *role;
        if (mould->dents) follow_dents(figure, *mould->dents);
    }
    old.clear();
    store.forget_dropped_meshes();
}

void Cast::follow_dents(Figure& figure, const sim::DentProfile& profile) {
    if (figure.lattice.revision != 0 && figure.dents == figure.record->dents) return;
    figure.dents = figure.record->dents;
    figure.dented_collider.reset();
    const bool is_on_grid = figure.dents && figure.dents->grid == figure.mould->grid;
    const sim::Lattice lattice = is_on_grid ? lattice_of(*figure.dents) : sim::Lattice{};
    std::vector<Float3> offsets;
    offsets.reserve(lattice.offsets.size());
    for (const sim::Offset& offset : lattice.offsets) offsets.push_back(floats(offset));
    if (figure.lattice.revision != 0 && offsets == figure.offsets) return;
    if (offsets.empty()) figure.dented_meshes.clear();
    figure.offsets = std::move(offsets);
    figure.zone_depths.clear();
    for (const sim::DamageZone& zone : profile.zones) figure.zone_depths.push_back(lattice.depth_in(zone.box));
    figure.lattice = lattice_on(figure.mould->grid);
    figure.lattice.entity = static_cast<std::uint32_t>(figure.record->entity);
    figure.lattice.body = static_cast<std::uint32_t>(figure.record->id);
    figure.lattice.revision = ++last_revision_;
    figure.lattice.offsets = figure.offsets;
}

const Mould* Cast::mould_for(sim::AssetId asset, const sim::EntityKind& kind) {
    const auto index = static_cast<std::size_t>(asset);
    if (index >= world_.assets().size()) return nullptr;
    const auto* plain = kind.get_if<sim::BodyDef>();
    const std::uint64_t profile = plain != nullptr && plain->dents ? sim::hash_of(*plain->dents) : 0;
    const auto [entry, is_new] = moulds_.try_emplace({asset, kind.index(), profile});
    try {
        if (is_new) entry->second = std::make_unique<Mould>(world_.assets()[index], kind);
    } catch (const InputError&) {
        return nullptr;
    }
    return entry->second.get();
}

Outfit& Cast::outfit_of(const Figure& figure) {
    const sim::EntityKind& kind = figure.entity->def.kind;
    const auto* plain = kind.get_if<sim::BodyDef>();
    const auto* breakable = kind.get_if<sim::BreakableDef>();
    const std::optional<protocol::Digest> look =
        looks.look_for(figure.entity->id, figure.asset, breakable != nullptr ? breakable->awaits : std::string{});
    const Outfit::Surfaces surfaces{world_.settings().surfaces,
                                    plain != nullptr ? plain->traits.material : sim::Material{},
                                    !figure.mould->vehicle && looks.colour_for(figure.entity->id)};
    const std::tuple key(figure.mould, look, surfaces.material.surface, surfaces.painted);
    if (const auto known = outfits_.find(key); known != outfits_.end()) return known->second;
    return outfits_.try_emplace(key, *figure.mould, look ? looks.unpack(*look, store) : Patches{}, surfaces, store)
        .first->second;
}

void Cast::clear() {
    figures_.clear();
    outfits_.clear();
    moulds_.clear();
}

}  // namespace crumple::client::drawing
