#include "client/view/flags.h"

#include "client/view/floats.h"

namespace crumple::client {

Flags::Flags(const sim::WorldSettings& settings, bool enabled)
    : enabled_(enabled), gravity_(floats(settings.gravity)) {}

void Flags::add(const sim::EntityRecord& entity) {
    const auto* flag = std::get_if<sim::FlagDef>(&entity.def.kind);
    if (flag == nullptr || !enabled_) {
        return;
    }
    remove(entity.id);
    const sim::Pose& pose = entity.def.placement.pose;
    const ClothFrame frame{protocol::real(pose.position), floats(pose.rotation)};
    const auto [width, height] = float_array(flag->width, flag->height);
    simulations_.push_back(
        {Cloth({width, height, flag->columns, flag->rows}, frame), frame, {gravity_, floats(flag->wind)}});
    const Cloth& cloth = simulations_.back().cloth;
    flags_.push_back(
        {static_cast<std::uint32_t>(entity.id), flag->colour, frame.position, cloth.vertices(), cloth.indices()});
}

void Flags::remove(sim::EntityId entity) {
    const auto flag = std::ranges::find(flags_, static_cast<std::uint32_t>(entity), &Flag::entity);
    if (flag != flags_.end()) {
        simulations_.erase(simulations_.begin() + (flag - flags_.begin()));
        flags_.erase(flag);
    }
}

void Flags::advance_to(double seconds) {
    const auto step = static_cast<float>(seconds - seconds_.value_or(seconds));
    seconds_ = seconds;
    for (auto& [cloth, frame, weather] : simulations_) {
        cloth.update(step, frame, weather);
    }
}

}  // namespace crumple::client
