#include <gmock/gmock.h>

#include "client/c_api/bridge.h"
#include "client/meshes/mesh_sections.h"
#include "tests/client/drawing/local_scene.h"

namespace crumple::client {
namespace {

constexpr std::string_view kCrateCorners =
    "v -1 0 -2\nv 1 0 -2\nv 1 0 2\nv -1 0 2\nv -1 1 -2\nv 1 1 -2\nv 1 1 2\nv -1 1 2\n";
constexpr std::string_view kCrateFaces = "f 1 2 3 4\nf 8 7 6 5\nf 5 6 2 1\nf 6 7 3 2\nf 7 8 4 3\nf 8 5 1 4\n";

TEST(ModelMaterials, CutoffAndWrapReachTheViewAndItsCApi) {
    const content::Scratch folder;
    folder.write("a.png", "\x89PNG pretend");
    folder.write("m.mtl", "newmtl leaf\nmap_Kd -clamp on a.png\nmap_d a.png\n");
    folder.write("m.obj", "mtllib m.mtl\nusemtl leaf\n" + std::string(kCrateCorners) + std::string(kCrateFaces));
    const LocalScene local(scene_of("body = [{ name = 'm', shape.mesh = 'm.obj' }]", folder));
    crumple_material material{};
    ASSERT_EQ(crumple_view_find_material(bridge::handle_of(local.view), local.drawn("m").at(0).material, &material,
                                         sizeof material),
              1);
    EXPECT_NEAR(material.alpha_cutoff, 0.5, 1e-4);
    EXPECT_EQ(material.wrap_u, CRUMPLE_WRAP_CLAMP);
    EXPECT_EQ(material.wrap_v, CRUMPLE_WRAP_CLAMP);
}

TEST(ModelMaterials, ALookThatStatesNoCutoffHasHolesIfItIsTexturedAndTwoSided) {
    protocol::Look look{
        .meshes = {{.positions = std::vector<std::int32_t>(3), .normals = {0, 1, 0}, .indices = {0, 0, 0}}},
        .materials = {{.colour = {0, 0, 0, 0}, .image = 0}},
        .images = {{}}};
    const auto shown = [&] {
        ResourceIds ids;
        MeshStore store(ids);
        const RenderMaterial& material = *store.find_material(sections_of(look, LookLibrary{}, store).at(0).material);
        return std::pair(material.alpha_cutoff, material.colour[3]);
    };
    EXPECT_EQ(shown(), std::pair(0.0F, 0.0F));
    look.materials[0].double_sided = true;
    EXPECT_EQ(shown(), std::pair(0.5F, 1.0F));
    look.materials[0].alpha_cutoff = 0;
    EXPECT_EQ(shown(), std::pair(0.0F, 0.0F));
}

TEST(ModelMaterials, FacesBackToBackGetNoLiningOverThem) {
    // The backs are cut along the other diagonal.
    for (const std::string backs : {"", "f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"}) {
        const content::Scratch folder;
        folder.write("m.obj", std::string(kCrateCorners) + std::string(kCrateFaces) + backs);
        const LocalScene local(scene_of("vehicle = [{ name = 'car', model.mesh = 'm.obj' }]", folder));
        EXPECT_EQ(Measures(local.view, local.drawn("car")).materials.contains("lining"), backs.empty());
    }
}

}  // namespace
}  // namespace crumple::client
