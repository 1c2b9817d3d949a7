// Each fills in a zeroed C struct from its C++ twin.
#pragma once

#include "crumple/c_types.h"
#include "crumple/view.h"

namespace crumple::client::bridge {

void fill(const Entity& from, crumple_entity& to);
void fill(const Body& from, crumple_body& to);
void fill(const Hit& from, crumple_hit& to);
void fill(const Flag& from, crumple_flag& to);
void fill(const DataItem& from, crumple_data_item& to);
void fill(const RenderMesh& from, crumple_mesh& to);
void fill(const RenderMaterial& from, crumple_material& to);
void fill(const RenderImage& from, crumple_image& to);
void fill(const Drawable& from, crumple_drawable& to);
void fill(const VehicleView& from, crumple_vehicle& to);
void fill(const WheelView& from, crumple_wheel& to);
void fill(const DentLattice& from, crumple_lattice& to);
void fill(const ZoneState& from, crumple_zone& to);
void fill(const PaneState& from, crumple_pane& to);
void fill(const BondLine& from, crumple_bond& to);
void fill(const WaterView& from, crumple_water& to);
void fill(const CharacterView& from, crumple_character& to);
void fill(const BonePose& from, crumple_bone& to);

}  // namespace crumple::client::bridge
