// What an asset looks like, as baked data. It is kept apart from the simulation's, and never affects a world's hash.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/assets/blob.h"
#include "protocol/assets/rig.h"
#include "protocol/codec/type.h"

namespace crumple::protocol {

/// An image file, not decoded.
struct LookImage {
    std::string media_type;
    Bytes bytes;
    /// In a LookSet, where looks share images, it names the blob that holds the bytes in their place.
    std::optional<Digest> blob;

    CRUMPLE_FIELDS(LookImage, media_type, bytes, blob)
};

/// Linear red, green, blue and alpha, each up to kFullColour.
using LookColour = std::array<std::uint16_t, 4>;
inline constexpr std::uint16_t kFullColour = 65'535;

/// What a texture shows beyond its edges.
enum class LookWrap : std::uint8_t { kRepeat, kClamp, kMirror };
constexpr LookWrap last_value(LookWrap) { return LookWrap::kMirror; }

struct LookMaterial {
    /// The source's.
    std::string name;
    LookColour colour = {kFullColour, kFullColour, kFullColour, kFullColour};
    /// The colour texture, as an index into the look's images.
    std::optional<std::uint32_t> image;
    bool transparent = false;
    bool double_sided = false;
    /// It is for faces that only a break uncovers, so an untouched breakable is drawn without them.
    bool interior = false;
    /// Up to kFullColour. What is less opaque is not drawn. If it is not stated, see implies_mask().
    std::optional<std::uint16_t> alpha_cutoff;
    LookWrap wrap_u = LookWrap::kRepeat;
    LookWrap wrap_v = LookWrap::kRepeat;

    /// Without a cutoff, such a material has holes where its image is less than half opaque, and any other has none.
    bool implies_mask() const { return image && double_sided && !transparent; }

    CRUMPLE_FIELDS(LookMaterial, name, colour, image, transparent, double_sided, interior, alpha_cutoff, wrap_u, wrap_v)
};

/// What a mesh goes with.
struct LookPart {
    enum class Kind : std::uint8_t {
        /// A plain body, a node of a level, or what never comes off a vehicle.
        kBody,
        /// A breakable's group, and what takes its place once it is damaged.
        kGroup,
        kDamagedGroup,
        /// A part in a dent profile.
        kPart,
        kWheel,
    };

    Kind kind = Kind::kBody;
    /// Of the group, part or wheel.
    std::uint32_t index = 0;

    CRUMPLE_FIELDS(LookPart, kind, index)
};
constexpr LookPart::Kind last_value(LookPart::Kind) { return LookPart::Kind::kWheel; }

/// Triangles of one material, in the frame of the asset's shapes: undented, unbroken and with its wheels at rest.
struct LookMesh {
    /// How many of each stored unit make 1.
    static constexpr double kPositionScale = 65'536;
    static constexpr double kNormalScale = 32'767;
    static constexpr double kUvScale = 65'536;

    LookPart part;
    /// The source's name for the node that it came from.
    std::string node;
    std::uint32_t material = 0;
    /// For each vertex: x, y, z; x, y, z; u, v; and a LookColour. Either of the last two lists may be empty.
    std::vector<std::int32_t> positions;
    std::vector<std::int16_t> normals;
    std::vector<std::int32_t> uvs;
    std::vector<std::uint16_t> colours;
    /// Three for each triangle, anticlockwise from outside.
    std::vector<std::uint32_t> indices;
    std::optional<RigSkin> skin;

    CRUMPLE_FIELDS(LookMesh, part, node, material, positions, normals, uvs, colours, indices, skin)
};

/// For the cells of a height field that have this part.
struct PartColour {
    std::uint16_t part = 0;
    /// sRGB red, green and blue.
    std::array<std::uint8_t, 3> colour{};

    CRUMPLE_FIELDS(PartColour, part, colour)
};

/// A client draws a group, wheel or body that has no mesh here from its collision shape, and cuts a part that has none
/// out of the body's meshes.
struct Look {
    std::vector<LookMesh> meshes;
    std::vector<LookMaterial> materials;
    std::vector<LookImage> images;
    /// Of a character.
    Rig rig;
    std::vector<PartColour> part_colours;

    CRUMPLE_FIELDS(Look, meshes, materials, images, rig, part_colours)
};

/// Throws InputError unless each mesh's lists agree in length and every index is in range.
void validate(const Look& look);

}  // namespace crumple::protocol

CRUMPLE_DECLARE_TYPE(crumple::protocol::Look);
