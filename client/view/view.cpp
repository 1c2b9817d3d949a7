#include "crumple/view.h"

#include "client/drawing/scenery.h"
#include "client/view/shown_world.h"

namespace crumple {

double View::tick() const { return world_->tick(); }
int View::tick_rate() const { return world_->settings().tick_rate; }

std::span<const Entity> View::entities() const { return world_->entities().items(); }
std::span<const Body> View::bodies() const { return world_->bodies().items(); }
std::span<const Flag> View::flags() const { return world_->flags(); }
Effects View::effects() const { return world_->effects(); }
std::span<const Hit> View::hits() const { return world_->hits(); }
const Entity* View::find_entity(std::uint32_t id) const { return world_->entities().find(id); }
const Body* View::find_body(std::uint32_t id) const { return world_->bodies().find(id); }

std::string View::data(const std::string& key) const {
    const auto& items = world_->structure().data();
    const auto found = items.find(key);
    return found == items.end() ? std::string{} : found->second.value;
}

std::span<const DataItem> View::all_data() const { return world_->scenery().data(); }

std::span<const Drawable> View::drawables() const { return world_->scenery().drawables(); }
std::span<const Drawable> View::colliders() const { return world_->scenery().colliders(); }
const RenderMesh* View::find_mesh(std::uint32_t id) const { return world_->scenery().store().find_mesh(id); }
const RenderImage* View::find_image(std::uint32_t id) const { return world_->scenery().store().find_image(id); }

const RenderMaterial* View::find_material(std::uint32_t id) const {
    return world_->scenery().store().find_material(id);
}

std::span<const VehicleView> View::vehicles() const { return world_->scenery().vehicles(); }
std::span<const CharacterView> View::characters() const { return world_->scenery().characters(); }
std::span<const DentLattice> View::lattices() const { return world_->scenery().lattices(); }
std::span<const ZoneState> View::zones() const { return world_->scenery().zones(); }
std::span<const PaneState> View::panes() const { return world_->scenery().panes(); }
std::span<const BondLine> View::bonds() const { return world_->scenery().bonds(); }
std::span<const WaterView> View::waters() const { return world_->scenery().waters(); }

}  // namespace crumple
