#include "client/drawing/scenery.h"

#include <utility>

#include "client/drawing/vehicle_views.h"
#include "client/view/floats.h"
#include "client/view/shown_world.h"

namespace crumple::client {
namespace {

using drawing::Figure;
using protocol::LookPart;

PaneState pane_of(const Figure& figure, const LookPart& part, const sim::Aabb& box, PaneState::State state) {
    return {.entity = static_cast<std::uint32_t>(figure.record->entity),
            .body = static_cast<std::uint32_t>(figure.record->id),
            .kind = part.kind == LookPart::Kind::kPart ? Drawable::Kind::kPart : Drawable::Kind::kGroup,
            .index = part.index,
            .name = figure.mould->name_of(part),
            .state = state,
            .low = floats(box.low),
            .high = floats(box.high)};
}

void add_windows(const Figure& figure, std::vector<PaneState>& panes) {
    const std::span parts = figure.mould->parts();
    for (std::uint32_t index = 0; figure.is_main() && index < parts.size(); ++index) {
        if (parts[index].kind != sim::PartKind::kWindow) continue;
        panes.push_back(pane_of(figure, {LookPart::Kind::kPart, index}, parts[index].box,
                                figure.is_missing(index) ? PaneState::State::kOpen : PaneState::State::kIntact));
    }
}

void add_glass_groups(const Figure& figure, const sim::Blueprint& blueprint, std::vector<PaneState>& panes,
                      std::deque<std::vector<drawing::Float3>>& hits) {
    const auto add = [&](const LookPart& part, PaneState::State state) {
        panes.push_back(pane_of(figure, part, blueprint.node(static_cast<sim::GroupIndex>(part.index)).bounds, state));
    };
    const std::span records = figure.record->pieces ? figure.record->pieces->panes : std::span<const sim::PaneRecord>{};
    figure.for_each_part(false, [&](const LookPart& part) {
        if (!blueprint.type().groups[part.index].flags.glass ||
            std::ranges::count(records, part.index, &sim::PaneRecord::group) != 0) {
            return;
        }
        add(part, part.kind == LookPart::Kind::kGroup ? PaneState::State::kIntact : PaneState::State::kCracked);
    });
    for (const sim::PaneRecord& record : records) {
        if (record.group >= blueprint.size()) continue;
        add({LookPart::Kind::kGroup, record.group}, record.open ? PaneState::State::kOpen : PaneState::State::kCracked);
        hits.emplace_back();
        for (const sim::PaneHit& hit : record.hits) hits.back().push_back(floats(hit.point));
        panes.back().hits = hits.back();
    }
}

void add_bonds(const Figure& figure, const sim::Blueprint& blueprint, const Body& body, std::vector<BondLine>& bonds) {
    const auto middle = [&](sim::GroupIndex group) {
        return drawing::in_world(body, floats(blueprint.node(group).moments.centre));
    };
    figure.for_each_part(false, [&](const LookPart& part) {
        for (const sim::EdgeIndex index : blueprint.node(static_cast<sim::GroupIndex>(part.index)).edges) {
            const sim::Edge& edge = blueprint.edges()[index];
            if (edge.kind != sim::Edge::Kind::kBond || edge.a != part.index) continue;
            if (body.pieces && !std::ranges::binary_search(*body.pieces, edge.b)) continue;
            bonds.push_back(
                {body.entity, body.id, {edge.a, edge.b}, {middle(edge.a), middle(edge.b)}, float_array(edge.area)[0]});
        }
    });
}

}  // namespace

void Scenery::on_assets_replaced() {
    on_structure_changed();
    outlines_.clear();
    troupe_.clear();
    cast_.clear();
}

std::map<sim::BodyId, Figure>& Scenery::figures() {
    if (std::exchange(cast_at_, now_) < changed_) {
        cast_.update();
        waters_.update(world_.structure());
    }
    return cast_.figures();
}

template <class Item, class Add>
std::span<const Item> Scenery::gather(Made<std::vector<Item>>& list, Moment since, const Add& add) {
    if (list.at >= since) return list.items;
    list.items.clear();
    for (const auto& [id, figure] : figures()) add(figure, list.items);
    list.at = now_;
    return list.items;
}

template <class Fill>
std::span<const Drawable> Scenery::place(Made<drawing::DrawList>& list, const Fill& fill) {
    if (list.at < changed_) {
        figures();
        list.items.clear();
        fill(list.items);
        list.items.sort();
    }
    if (std::exchange(list.at, now_) < now_) list.items.place(world_);
    return list.items.drawables();
}

std::span<const Drawable> Scenery::drawables() {
    const bool has_moved = drawables_.at < now_;
    const std::span<const Drawable> placed = place(drawables_, [this](drawing::DrawList& list) {
        list_looks(cast_, world_, list);
        waters_.list(cast_.store, list);
    });
    if (has_moved) waters_.ripple(world_.tick() / world_.settings().tick_rate);
    if (characters().empty()) return placed;
    std::vector<Drawable>& all = with_characters_.items;
    if (std::exchange(with_characters_.at, now_) < now_) {
        all.assign(placed.begin(), placed.end());
        troupe_.draw(cast_.store, all);
        std::ranges::stable_sort(all, {}, &Drawable::mesh);
    }
    return all;
}

std::span<const CharacterView> Scenery::characters() {
    if (std::exchange(troupe_at_, now_) < now_) troupe_.update(cast_);
    return troupe_.views();
}

std::span<const Drawable> Scenery::colliders() {
    return place(colliders_, [this](drawing::DrawList& list) { outlines_.list(cast_, world_.settings().dents, list); });
}

std::span<const VehicleView> Scenery::vehicles() {
    return gather(vehicles_, now_, [this](const Figure& figure, std::vector<VehicleView>& vehicles) {
        if (!figure.mould->vehicle || !figure.is_main()) return;
        if (wheels_.size() == vehicles.size()) wheels_.emplace_back();
        const Body& body = *world_.bodies().find(static_cast<std::uint32_t>(figure.record->id));
        vehicles.push_back(view_of_vehicle(figure, body, wheels_[vehicles.size()]));
    });
}

std::span<const DentLattice> Scenery::lattices() {
    return gather(lattices_, changed_, [](const Figure& figure, std::vector<DentLattice>& lattices) {
        if (figure.mould->dents && figure.role.kind != LookPart::Kind::kWheel) lattices.push_back(figure.lattice);
    });
}

std::span<const ZoneState> Scenery::zones() { return gather(zones_, changed_, drawing::add_zones); }

std::span<const PaneState> Scenery::panes() {
    if (panes_.at < changed_) pane_hits_.clear();
    return gather(panes_, changed_, [this](const Figure& figure, std::vector<PaneState>& panes) {
        add_windows(figure, panes);
        if (figure.mould->blueprint) add_glass_groups(figure, *figure.mould->blueprint, panes, pane_hits_);
    });
}

std::span<const BondLine> Scenery::bonds() {
    return gather(bonds_, now_, [this](const Figure& figure, std::vector<BondLine>& bonds) {
        const Body& body = *world_.bodies().find(static_cast<std::uint32_t>(figure.record->id));
        if (figure.mould->blueprint) add_bonds(figure, *figure.mould->blueprint, body, bonds);
    });
}

std::span<const WaterView> Scenery::waters() {
    figures();
    return waters_.views();
}

std::span<const DataItem> Scenery::data() {
    if (std::exchange(data_.at, now_) < now_) {
        data_.items.clear();
        for (const auto& [key, record] : world_.structure().data()) data_.items.push_back({key, record.value});
    }
    return data_.items;
}

}  // namespace crumple::client
