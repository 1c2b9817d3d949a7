// Writes skinned glTF figures, with a small tetrahedron of skin on each bone.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "content/geometry/vec3d.h"
#include "tests/content/support/scratch.h"

namespace crumple::content {

/// The names of hips, spine, chest, neck and head, and then of one side's collar, upper arm, forearm, hand, thigh,
/// shin, foot and toes. In those, # stands for one of `sides`. A bone with no name is left out.
struct Naming {
    std::array<std::string, 13> bones{"Hips",     "Spine", "Chest",  "Neck", "Head",  "#Shoulder", "#Arm",
                                      "#ForeArm", "#Hand", "#UpLeg", "#Leg", "#Foot", "#ToeBase"};
    std::array<std::string, 2> sides{"Left", "Right"};
};

class StickFigure {
public:
    struct Bone {
        std::string name;
        std::string parent;
        Vec3d place;
        bool has_skin = true;
    };
    /// In a second, it turns a bone about Z and moves it.
    struct Clip {
        std::string name;
        std::string bone;
        double radians = 0;
        Vec3d shift;
    };
    /// A square of cloth behind the chest, from y = 0.7 to 1.4. Its rows above `painted_from` are black.
    struct Sheet {
        std::string name;
        double z = 0;
        int points = 7;
        int painted_from = 0;
    };

    /// 1.8 m tall, in a T pose, facing +Z.
    explicit StickFigure(const Naming& naming = {}) {
        constexpr std::array<Vec3d, 13> kPlaces{{{0, 0.95, 0},
                                                 {0, 1.1, 0},
                                                 {0, 1.33, 0},
                                                 {0, 1.52, 0},
                                                 {0, 1.74, 0},
                                                 {0.07, 1.45, 0},
                                                 {0.2, 1.45, 0},
                                                 {0.5, 1.45, 0},
                                                 {0.75, 1.45, 0},
                                                 {0.1, 0.9, 0},
                                                 {0.1, 0.5, 0},
                                                 {0.1, 0.1, 0},
                                                 {0.1, 0.06, 0.14}}};
        const auto add_chain = [&](std::string parent, std::size_t begin, std::size_t end, std::size_t side) {
            for (std::size_t index = begin; index < end; ++index) {
                std::string name = naming.bones[index];
                if (name.empty()) continue;
                if (name.find('#') != std::string::npos) name.replace(name.find('#'), 1, naming.sides[side]);
                const auto [x, y, z] = kPlaces[index];
                bones.push_back({name, std::exchange(parent, name), {side == 0 ? x : -x, y, z}});
            }
            return parent;
        };
        const std::string chest = add_chain("", 0, 3, 0);
        add_chain(chest, 3, 5, 0);
        for (const std::size_t side : {0, 1}) {
            add_chain(chest, 5, 9, side);
            add_chain(bones.front().name, 9, 13, side);
        }
    }

    Bone& operator[](std::string_view name) { return bones.at(index_of(name)); }

    /// Returns the file's path.
    std::string write(const Scratch& folder) const {
        File file;
        std::vector<float> places, weights, binds;
        std::vector<std::uint16_t> joints;
        std::string nodes, joint_list, roots;
        for (std::size_t index = 0; index < bones.size(); ++index) {
            const Bone& bone = bones[index];
            for (const int corner : {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2}) {
                constexpr std::array<Vec3d, 4> kCorners{{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}};
                if (bone.has_skin) add_vertex(bone.place + kCorners[corner] * 0.06, index, places, joints, weights);
            }
            binds.insert(binds.end(), {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0});
            append(binds, -bone.place);
            binds.push_back(1);
            std::string children;
            for (std::size_t child = 0; child < bones.size(); ++child) {
                if (bones[child].parent == bone.name) list(children, std::to_string(child));
            }
            const auto [x, y, z] = local_place(bone);
            list(nodes, fmt::format(R"({{"name":"{}","translation":[{},{},{}],"children":[{}]}})", bone.name, x, y, z,
                                    children));
            list(joint_list, std::to_string(index));
            if (bone.parent.empty()) list(roots, std::to_string(index));
        }
        std::string meshes = file.mesh(places, joints, weights, {});
        for (std::size_t mesh = 0; mesh <= sheets.size(); ++mesh) {
            if (mesh > 0) list(meshes, sheet_mesh(sheets[mesh - 1], file));
            list(nodes,
                 fmt::format(R"({{"name":"{}","mesh":{},"skin":0}})", mesh > 0 ? sheets[mesh - 1].name : "skin", mesh));
            list(roots, std::to_string(bones.size() + mesh));
        }
        std::string animations;
        for (const Clip& clip : clips) list(animations, animation(clip, file));
        const std::size_t unbind = file.add(binds, "MAT4", 16);
        folder.write("figure.bin", file.bytes);
        return folder
            .write("figure.gltf", fmt::format(R"({{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[{}]}}],"nodes":[{}],
            "skins":[{{"joints":[{}],"inverseBindMatrices":{}}}],"meshes":[{}],"animations":[{}],
            "buffers":[{{"uri":"figure.bin","byteLength":{}}}],"bufferViews":[{}],"accessors":[{}]}})",
                                              roots, nodes, joint_list, unbind, meshes, animations, file.bytes.size(),
                                              file.views, file.accessors))
            .string();
    }

    std::vector<Bone> bones;
    std::vector<Clip> clips;
    std::vector<Sheet> sheets;

private:
    struct File {
        template <class T>
        std::size_t add(const std::vector<T>& values, std::string_view type, std::size_t width) {
            list(views, fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}}})", bytes.size(),
                                    values.size() * sizeof(T)));
            list(accessors, fmt::format(R"({{"bufferView":{},"componentType":{},"type":"{}","count":{}}})", count,
                                        sizeof(T) == 4 ? 5126 : 5123, type, values.size() / width));
            bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
            return count++;
        }
        std::string mesh(const std::vector<float>& places, const std::vector<std::uint16_t>& joints,
                         const std::vector<float>& weights, const std::vector<float>& colours) {
            const std::string paint = colours.empty() ? "" : fmt::format(R"(,"COLOR_0":{})", add(colours, "VEC3", 3));
            const std::array ids{add(places, "VEC3", 3), add(joints, "VEC4", 4), add(weights, "VEC4", 4)};
            return fmt::format(
                R"({{"primitives":[{{"attributes":{{"POSITION":{},"JOINTS_0":{},"WEIGHTS_0":{}{}}}}}]}})", ids[0],
                ids[1], ids[2], paint);
        }

        std::string bytes, views, accessors;
        std::size_t count = 0;
    };

    static void list(std::string& text, const std::string& item) { text += (text.empty() ? "" : ",") + item; }
    static void append(std::vector<float>& values, Vec3d v) {
        for (int axis = 0; axis < 3; ++axis) values.push_back(static_cast<float>(v[axis]));
    }
    static void add_vertex(Vec3d place, std::size_t bone, std::vector<float>& places,
                           std::vector<std::uint16_t>& joints, std::vector<float>& weights) {
        append(places, place);
        joints.insert(joints.end(), {static_cast<std::uint16_t>(bone), 0, 0, 0});
        weights.insert(weights.end(), {1, 0, 0, 0});
    }
    std::size_t index_of(std::string_view name) const {
        return std::ranges::find(bones, name, &Bone::name) - bones.begin();
    }
    Vec3d local_place(const Bone& bone) const {
        return bone.parent.empty() ? bone.place : bone.place - bones.at(index_of(bone.parent)).place;
    }

    std::string sheet_mesh(const Sheet& sheet, File& file) const {
        std::vector<float> places, weights, colours;
        std::vector<std::uint16_t> joints;
        const int cells = sheet.points - 1;
        for (int cell = 0; cell < cells * cells; ++cell) {
            for (const int corner : {0, 1, 3, 0, 3, 2}) {
                const int row = cell / cells + corner / 2;
                const int column = cell % cells + corner % 2;
                add_vertex({0.7 * column / cells - 0.35, 1.4 - 0.7 * row / cells, sheet.z}, index_of("Chest"), places,
                           joints, weights);
                append(colours, row < sheet.painted_from ? Vec3d{} : Vec3d{1, 1, 1});
            }
        }
        return file.mesh(places, joints, weights, colours);
    }

    std::string animation(const Clip& clip, File& file) const {
        std::vector<float> places;
        const Vec3d start = local_place(bones.at(index_of(clip.bone)));
        append(places, start);
        append(places, start + clip.shift);
        const std::vector<float> turns{0,
                                       0,
                                       0,
                                       1,
                                       0,
                                       0,
                                       static_cast<float>(std::sin(clip.radians / 2)),
                                       static_cast<float>(std::cos(clip.radians / 2))};
        const std::array ids{file.add(std::vector<float>{0, 1}, "SCALAR", 1), file.add(turns, "VEC4", 4),
                             file.add(places, "VEC3", 3)};
        return fmt::format(
            R"({{"name":"{0}","samplers":[{{"input":{1},"output":{2}}},{{"input":{1},"output":{3}}}],"channels":[
            {{"sampler":0,"target":{{"node":{4},"path":"rotation"}}}},{{"sampler":1,"target":{{"node":{4},"path":"translation"}}}}]}})",
            clip.name, ids[0], ids[1], ids[2], index_of(clip.bone));
    }
};

}  // namespace crumple::content
