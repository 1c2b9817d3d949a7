#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "content/models/load_model.h"
#include "content/text/text.h"
#include "tests/content/support/gltf.h"
#include "tests/content/support/scratch.h"
#include "tests/fuzz/target.h"

namespace crumple::fuzz {
namespace {

using content::packed_bytes;

constexpr std::string_view kSeedObj = R"(# An L, which is concave, and a triangle
mtllib m.mtl
o Floor plan
v 2 1 0 1 0.5 0
v 1 1 0
v 1 2 0
v 0 2 0
v 0 0 0
v +2 0 0e0
vt 0.25 0.25
vn 0 0 1
usemtl red brick
f 1/1/1 2/1 3//1 \
  4 5 6
g roof
usemtl glass
v 0 0 3
f -1 -2 -3
)";

constexpr std::string_view kSeedMtl = R"(newmtl red brick
Kd 1 0 0
map_Kd -s 1 1 1 C:\art\old brick.png
newmtl glass
Kd 0.5
d 0.25
)";

Bytes bytes_of_text(std::string_view text) { return {text.begin(), text.end()}; }

/// It has the files that the seeds name.
const content::Scratch& model_folder() {
    static const content::Scratch scratch;
    [[maybe_unused]] static const auto texture = scratch.write("old brick.png", "\x89PNG pretend");
    [[maybe_unused]] static const auto library = scratch.write("m.mtl", kSeedMtl);
    return scratch;
}

void require_promise(bool is_kept, const char* promise) {
    if (is_kept) return;
    std::fprintf(stderr, "The model breaks the promise that %s.\n", promise);
    std::abort();
}

bool is_finite_frame(const content::Affine3d& frame) {
    return is_finite(frame.x) && is_finite(frame.y) && is_finite(frame.z) && is_finite(frame.origin);
}

bool are_finite(std::span<const float> numbers) {
    return std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); });
}

void check_model_mesh(const content::Model& model, const content::ModelMesh& mesh) {
    for (const content::ModelTriangle& triangle : mesh.triangles) {
        require_promise(triangle.material < model.materials.size(), "materials exist");
        require_promise(std::ranges::max(triangle.vertices) < mesh.vertices.size(), "corners exist");
    }
    for (const content::ModelVertex& vertex : mesh.vertices) {
        require_promise(is_finite(vertex.position), "positions are finite");
        require_promise(is_finite(vertex.normal), "normals are finite");
        require_promise(are_finite(vertex.uv) && are_finite(vertex.colour),
                        "texture coordinates and colours are finite");
        for (const content::BoneWeight& pull : vertex.bones) {
            require_promise(std::isfinite(pull.weight) && pull.node < model.nodes.size(), "bones exist");
        }
    }
}

/// Baking relies on what model.h and load_model.h promise, without checking it again.
bool read_and_check_model(const char* name, std::string bytes) {
    const content::Model model = content::parse_model(model_folder().folder() / name, bytes, {.with_clips = true});
    for (std::size_t index = 0; index < model.nodes.size(); ++index) {
        const content::ModelNode& node = model.nodes[index];
        require_promise(!node.parent || *node.parent < index, "parents come first");
        require_promise(content::is_utf8(node.name), "names are UTF-8");
        require_promise(is_finite_frame(node.frame), "frames are finite");
        check_model_mesh(model, node.mesh);
    }
    for (const content::ModelMaterial& material : model.materials) {
        require_promise(!material.image || *material.image < model.images.size(), "images exist");
        require_promise(content::is_utf8(material.name), "names are UTF-8");
        require_promise(are_finite(material.colour), "materials' colours are finite");
    }
    for (const content::ModelClip& clip : model.clips) {
        require_promise(!clip.tracks.empty(), "clips have tracks");
        for (const content::ModelTrack& track : clip.tracks) {
            require_promise(track.node < model.nodes.size(), "tracks have nodes");
            require_promise(track.frames.size() == clip.tracks.front().frames.size(), "tracks are of one length");
            require_promise(std::ranges::all_of(track.frames, is_finite_frame), "tracks are finite");
        }
    }
    return model.warnings.empty();
}

/// JSON, a zero and a buffer are made into a GLB file, so that a mutation may change their lengths.
bool run_gltf(ByteView input) {
    const std::string bytes(input.begin(), input.end());
    const std::size_t zero = bytes.find('\0');
    if (bytes.starts_with("glTF") || zero == std::string::npos) return read_and_check_model("m.gltf", bytes);
    return read_and_check_model("m.glb", content::glb_of(bytes.substr(0, zero), bytes.substr(zero + 1)));
}

content::Gltf textured_gltf() {
    content::Gltf gltf;
    gltf.add(packed_bytes<float>({0, 0, 1, 0, 0, 1}), R"("componentType": 5126, "type": "VEC2", "count": 3)");
    gltf.add(packed_bytes<std::int8_t>({0, 0, 127, 0, 0, 0, 127, 0, 0, 0, 127, 0}),
             R"("componentType": 5120, "normalized": true, "type": "VEC3", "count": 3)", 4);
    gltf.add("\x89PNG pretend", R"("count": 0)");
    gltf.primitive =
        R"("attributes": {"POSITION": 0, "TEXCOORD_0": 2, "NORMAL": 3, "COLOR_0": 0}, "material": 0, "mode": 5,
        "targets": [{"POSITION": 0}])";
    gltf.nodes = R"({"name": "root", "rotation": [0, 0.6, 0, 0.8], "scale": [1, 2, -1], "children": [1]},
        {"mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,5,0,1],
         "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}})";
    gltf.rest += R"(, "extensionsRequired": ["KHR_texture_transform"], "textures": [{"source": 0}, {"source": 1}],
        "images": [{"bufferView": 4}, {"uri": "old%20brick.png"}],
        "materials": [{"name": "paint", "alphaMode": "BLEND", "pbrMetallicRoughness": {
            "baseColorFactor": [1, 0.5, 0, 0.25], "baseColorTexture": {"index": 0, "extensions":
                {"KHR_texture_transform": {"offset": [0, 5], "scale": [2, 2], "rotation": 1.5}}}}}])";
    return gltf;
}

content::Gltf animated_gltf() {
    content::Gltf gltf;
    gltf.add(packed_bytes<std::uint8_t>({0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0}),
             R"("componentType": 5121, "type": "VEC4", "count": 3)");
    gltf.add(packed_bytes<float>({0.5, 0.5, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}),
             R"("componentType": 5126, "type": "VEC4", "count": 3)");
    gltf.add(packed_bytes<float>({0, 0.125, 0.25}), R"("componentType": 5126, "type": "SCALAR", "count": 3)");
    gltf.add(packed_bytes<float>(
                 {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}),
             R"("componentType": 5126, "type": "MAT4", "count": 2)");
    gltf.accessors += R"(, {"componentType": 5126, "type": "VEC3", "count": 3, "sparse": {"count": 2,
        "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 0}}})";
    gltf.primitive = R"("attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}, "indices": 1)";
    gltf.nodes = R"({"mesh": 0, "skin": 0}, {"name": "hip", "children": [2]}, {"translation": [0, 1, 0]})";
    gltf.rest = R"("skins": [{"joints": [1, 2], "inverseBindMatrices": 5}], "animations": [{"name": "walk",
        "samplers": [{"input": 4, "output": 3}, {"input": 4, "output": 6, "interpolation": "STEP"}],
        "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}},
                     {"sampler": 1, "target": {"node": 2, "path": "translation"}}]}])";
    return gltf;
}

std::vector<Bytes> gltf_seeds() {
    const content::Gltf plain;
    std::vector<Bytes> seeds{
        bytes_of_text(plain.glb()),
        bytes_of_text(plain.json(
            "data:application/gltf-buffer;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAEAAAAAAAAABAAIA"))};
    for (const content::Gltf& gltf : {textured_gltf(), animated_gltf()})
        seeds.push_back(bytes_of_text(gltf.json("") + '\0' + gltf.data));
    return seeds;
}

bool run_obj(ByteView input) { return read_and_check_model("m.obj", {input.begin(), input.end()}); }

std::vector<Bytes> obj_seeds() { return {bytes_of_text(kSeedObj)}; }

bool run_mtl(ByteView input) {
    model_folder().write("input.mtl", std::string(input.begin(), input.end()));
    return read_and_check_model("m.obj", content::replaced(std::string(kSeedObj), "m.mtl", "input.mtl"));
}

std::vector<Bytes> mtl_seeds() { return {bytes_of_text(kSeedMtl)}; }

}  // namespace

std::vector<Target> model_targets() {
    return {{"gltf", run_gltf, gltf_seeds}, {"obj", run_obj, obj_seeds}, {"mtl", run_mtl, mtl_seeds}};
}

}  // namespace crumple::fuzz
