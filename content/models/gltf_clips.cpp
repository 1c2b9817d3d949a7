#include "content/models/gltf_clips.h"

#include <map>

#include <fmt/core.h>

#include "content/models/gltf_accessor.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

constexpr double kLongestClipSeconds = 60;
/// Of all nodes in all clips together.
constexpr std::size_t kMostClipPoses = 2'000'000;

using Key = std::array<double, 4>;

/// One animated property of one node. A spline is followed through its keys in straight lines.
class Channel {
public:
    Channel(GltfFile& file, const GltfValue& sampler, std::size_t width)
        : times_(file, sampler["input"], 1),
          values_(file, sampler["output"], width),
          width_(width),
          is_spline_(sampler["interpolation"].text() == "CUBICSPLINE"),
          is_stepped_(sampler["interpolation"].text() == "STEP") {
        if (times_.size() == 0 || times_.size() > kMostClipPoses ||
            values_.size() < times_.size() * (is_spline_ ? 3 : 1))
            sampler.fail("needs from 1 to 2,000,000 times, and a value for each");
    }

    double duration() const { return times_.at(times_.size() - 1, 0); }

    /// Times must not go back from one call to the next.
    Key at(double time) {
        while (next_ < times_.size() && times_.at(next_, 0) <= time) ++next_;
        if (next_ == 0 || next_ == times_.size() || is_stepped_) return key(std::max<std::size_t>(next_, 1) - 1);
        const double start = times_.at(next_ - 1, 0);
        const double share = (time - start) / (times_.at(next_, 0) - start);
        Key mixed = key(next_ - 1);
        const Key until = key(next_);
        double alike = 0;
        for (std::size_t i = 0; i < 4; ++i) alike += mixed[i] * until[i];
        const double sign = width_ == 4 && alike < 0 ? -1 : 1;
        for (std::size_t i = 0; i < 4; ++i) mixed[i] += (sign * until[i] - mixed[i]) * share;
        return mixed;
    }

private:
    Key key(std::size_t index) const {
        Key value{};
        for (std::size_t i = 0; i < width_; ++i) value[i] = values_.at(is_spline_ ? 3 * index + 1 : index, i);
        return value;
    }

    GltfAccessor times_;
    GltfAccessor values_;
    std::size_t width_;
    bool is_spline_;
    bool is_stepped_;
    std::size_t next_ = 0;
};

struct NodeChannels {
    std::optional<Channel> translation;
    std::optional<Channel> rotation;
};

ModelTrack sample_track(const GltfValue& json, NodeChannels& channels, std::uint32_t node, const Model& model,
                        std::size_t frames) {
    const std::optional<std::uint32_t> parent = model.nodes[node].parent;
    const Affine3d outer = parent ? model.nodes[*parent].frame : Affine3d{};
    const Affine3d from_rest = inverted(model.nodes[node].frame);
    const auto [x, y, z] = json["translation"].numbers_or<3>({});
    const auto [width, height, depth] = json["scale"].numbers_or<3>({1, 1, 1});
    const Key rest_turn = json["rotation"].numbers_or<4>({0, 0, 0, 1});
    ModelTrack track{node};
    for (std::size_t frame = 0; frame < frames; ++frame) {
        const double time = static_cast<double>(frame) / ModelClip::kFrameRate;
        const Key place = channels.translation ? channels.translation->at(time) : Key{x, y, z};
        const Key turn = channels.rotation ? channels.rotation->at(time) : rest_turn;
        const Affine3d move =
            outer * Affine3d::compose({place[0], place[1], place[2]}, turn, {width, height, depth}) * from_rest;
        if (!is_finite(move.x + move.y + move.z + move.origin))
            json.fail("is animated to a pose that is NaN or infinite");
        track.frames.push_back(move);
    }
    return track;
}

}  // namespace

void read_gltf_clips(GltfFile& file, const std::function<std::optional<std::uint32_t>(std::size_t)>& model_node,
                     ModelBuilder& builder) {
    std::size_t poses = 0;
    const auto read_clip = [&](const GltfValue& json) {
        std::map<std::size_t, NodeChannels> by_node;
        double duration = 0;
        for (std::size_t index = 0; index < json["channels"].size(); ++index) {
            const GltfValue channel = json["channels"].item(index);
            const std::string_view path = channel["target"]["path"].text();
            if (path != "translation" && path != "rotation") continue;
            const std::size_t node = channel["target"]["node"].index_into(file["nodes"]);
            if (!model_node(node)) continue;
            std::optional<Channel>& slot = path == "rotation" ? by_node[node].rotation : by_node[node].translation;
            slot.emplace(file, json["samplers"].item(channel["sampler"]), path == "rotation" ? 4 : 3);
            if (!(slot->duration() <= kLongestClipSeconds)) json.fail("is longer than 60 s");
            duration = std::max(duration, slot->duration());
        }
        const auto frames = static_cast<std::size_t>(std::lround(duration * ModelClip::kFrameRate)) + 1;
        if (poses + frames * by_node.size() > kMostClipPoses) json.fail("takes the clips past 2,000,000 poses");
        poses += frames * by_node.size();
        ModelClip clip{std::string(json["name"].text())};
        for (auto& [node, channels] : by_node)
            clip.tracks.push_back(
                sample_track(file["nodes"].item(node), channels, *model_node(node), builder.model(), frames));
        if (!clip.tracks.empty()) builder.model().clips.push_back(std::move(clip));
    };
    for (std::size_t index = 0; index < file["animations"].size(); ++index) {
        try {
            read_clip(file["animations"].item(index));
        } catch (const InputError& error) {
            builder.warn(fmt::format("animation left out: {}", error.what()));
        }
    }
}

}  // namespace crumple::content
