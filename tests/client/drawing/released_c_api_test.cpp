// What compiled C programs rely on. Lines may be added here, but never changed.
#include <cstddef>

#include <gtest/gtest.h>

#include "crumple/c_api.h"
#include "crumple/c_effects.h"

namespace {

// A field that is put before the end, or grows, moves the last one.
TEST(ReleasedCApi, FieldsKeepTheirPlaces) {
    EXPECT_EQ(offsetof(crumple_options, reserved), 68U);
    EXPECT_EQ(offsetof(crumple_input, posture), 72U);
    EXPECT_EQ(offsetof(crumple_statistics, resuming), 88U);
    EXPECT_EQ(offsetof(crumple_message, size), 8U);
    EXPECT_EQ(offsetof(crumple_contact, force), 36U);
    EXPECT_EQ(offsetof(crumple_entity, colour), 16U);
    EXPECT_EQ(offsetof(crumple_body, predicted), 120U);
    EXPECT_EQ(offsetof(crumple_hit, surfaces), 48U);
    EXPECT_EQ(offsetof(crumple_vertex, colour), 32U);
    EXPECT_EQ(offsetof(crumple_cloth_vertex, uv), 24U);
    EXPECT_EQ(offsetof(crumple_flag, index_count), 56U);
    EXPECT_EQ(offsetof(crumple_data_item, value_size), 16U);
    EXPECT_EQ(offsetof(crumple_mesh, material), 88U);
    EXPECT_EQ(offsetof(crumple_material, interior), 44U);
    EXPECT_EQ(offsetof(crumple_material, wrap_v), 56U);
    EXPECT_EQ(offsetof(crumple_image, id), 24U);
    EXPECT_EQ(offsetof(crumple_drawable, damaged), 84U);
    EXPECT_EQ(offsetof(crumple_vehicle, wheel_count), 28U);
    EXPECT_EQ(offsetof(crumple_wheel, spin), 84U);
    EXPECT_EQ(offsetof(crumple_lattice, node_count), 56U);
    EXPECT_EQ(offsetof(crumple_zone, levels), 48U);
    EXPECT_EQ(offsetof(crumple_pane, state), 64U);
    EXPECT_EQ(offsetof(crumple_bond, area), 64U);
    EXPECT_EQ(offsetof(crumple_wave, direction), 12U);
    EXPECT_EQ(offsetof(crumple_water, wave_count), 80U);
    EXPECT_EQ(offsetof(crumple_character, bone_count), 36U);
    EXPECT_EQ(offsetof(crumple_bone, parent), 60U);
    EXPECT_EQ(offsetof(crumple_effect_vertex, colour), 32U);
    EXPECT_EQ(offsetof(crumple_effects_frame, index_count), 36U);
    EXPECT_EQ(offsetof(crumple_effect_mesh, index_count), 44U);
    EXPECT_EQ(offsetof(crumple_dust_puff, colour), 32U);
    EXPECT_EQ(offsetof(crumple_cracked_pane, group), 8U);
    EXPECT_EQ(offsetof(crumple_viewpoint, field_of_view), 36U);
    EXPECT_EQ(offsetof(crumple_effects_settings, broken_panes), 8U);
    EXPECT_EQ(offsetof(crumple_mesh, damage), 96U);
    EXPECT_EQ(offsetof(crumple_vehicle, engine_stopped), 32U);
    EXPECT_EQ(offsetof(crumple_wheel, burst), 88U);
    EXPECT_EQ(offsetof(crumple_lattice, seed), 64U);
    EXPECT_EQ(offsetof(crumple_stress, mode), 68U);
}

TEST(ReleasedCApi, WhatIsReadInPlaceNeverGrows) {
    EXPECT_EQ(sizeof(crumple_vertex), 48U);
    EXPECT_EQ(sizeof(crumple_cloth_vertex), 32U);
    EXPECT_EQ(sizeof(crumple_effect_vertex), 36U);
    EXPECT_EQ(sizeof(crumple_wave), 24U);
    EXPECT_EQ(sizeof(crumple_vertex_damage), 8U);
}

TEST(ReleasedCApi, ConstantsKeepTheirValues) {
    EXPECT_EQ(CRUMPLE_TOKEN_BYTES, 2048);
    EXPECT_EQ(CRUMPLE_NO_BODY, 0xffffffffU);
    EXPECT_EQ(CRUMPLE_STATUS_ENDED, 3);
    EXPECT_EQ(CRUMPLE_ENTITY_CHARACTER, 5);
    EXPECT_EQ(CRUMPLE_HIT_DENT, 2);
    EXPECT_EQ(CRUMPLE_DRAW_WATER, 6);
    EXPECT_EQ(CRUMPLE_PANE_OPEN, 2);
    EXPECT_EQ(CRUMPLE_STRESS_SHEAR, 2);
    EXPECT_EQ(CRUMPLE_POSTURE_PRONE, 2);
    EXPECT_EQ(CRUMPLE_FOOTING_SLIDING, 2);
    EXPECT_EQ(CRUMPLE_EFFECT_DEBRIS, 5);
}

}  // namespace
