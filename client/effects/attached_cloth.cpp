#include "client/effects/attached_cloth.h"

#include <algorithm>
#include <utility>

namespace crumple::client {

AttachedCloth::AttachedCloth(sim::EntityId entity, std::shared_ptr<const ClothModel> model, const Frame& frame,
                             Colour colour, const ClothWeather& weather)
    : entity_(entity),
      model_(std::move(model)),
      colour_(colour),
      weather_(weather),
      local_frame_(frame),
      frame_(frame) {}

AttachedCloth::AttachedCloth(sim::EntityId entity, std::shared_ptr<const ClothModel> model, const Frame& frame,
                             Colour colour, const ClothWeather& weather, const Attachment& holder)
    : AttachedCloth(entity, std::move(model), frame, colour, weather) {
    anchor_ = holder.anchor_at(offset_between({}, frame.position));
    is_stale_ = anchor_.entity != sim::EntityId::kNone;
    const ClothMesh& mesh = model_->levels[0].mesh;
    for (const std::uint32_t particle : mesh.pinned) {
        const glm::vec3 point = offset_between({}, frame.to_world(mesh.graph.points[particle]));
        pins_.push_back({holder.anchor_at(point), point});
    }
    shifts_.resize(pins_.size());
}

bool AttachedCloth::find_bodies(const SceneColliders& colliders) {
    const auto id_of = [&](const Anchor& anchor) {
        const BodyProxy* body = colliders.body_at(anchor);
        return body != nullptr ? body->row->id() : sim::BodyId::kNone;
    };
    carrier_ = pins_.empty() ? id_of(anchor_) : sim::BodyId::kNone;
    std::map<sim::BodyId, int> counts;
    int most = 0;
    for (Pin& pin : pins_) {
        pin.body = id_of(pin.anchor);
        if (pin.body == sim::BodyId::kNone) continue;
        // Torn pins count only once no other is left, as after a repair.
        const int count = counts[pin.body] += pin.is_torn ? 1 : static_cast<int>(pins_.size()) + 1;
        if (count <= most) continue;
        most = count;
        carrier_ = pin.body;
    }
    bool is_mended = false;
    for (Pin& pin : pins_) {
        if (pin.body == sim::BodyId::kNone) {
            pin.is_torn = true;
        } else if (pin.body == carrier_ && counts.size() == 1 && std::exchange(pin.is_torn, false)) {
            is_mended = true;
        }
    }
    return is_mended;
}

void AttachedCloth::move_pins(const SceneColliders& colliders, const BodyProxy* carrier) {
    // As a share of the cloth's size.
    constexpr float kTearingShift = 0.06F;
    const float furthest = kTearingShift * std::sqrt(model_->levels[0].mesh.graph.area);
    is_spread_ = false;
    for (std::size_t i = 0; i < pins_.size(); ++i) {
        Pin& pin = pins_[i];
        shifts_[i].reset();
        const BodyProxy* body = colliders.find(pin.body);
        if (pin.is_torn || body == nullptr || carrier == nullptr) continue;
        glm::vec3 shift = body->row->dents.offset_at(pin.point);
        if (body != carrier) {
            shift = carrier->frame.to_local(body->frame.to_world(pin.point + shift)) - pin.point;
            pin.is_torn = !(length(shift) < furthest);
            if (pin.is_torn) continue;
            is_spread_ = true;
        }
        shifts_[i] = conjugate(local_frame_.rotation) * shift;
    }
    cloth_->set_pins(shifts_);
}

void AttachedCloth::update(const FrameContext& context) {
    const bool is_restrung = std::exchange(is_stale_, false);
    bool needs_laying_out = is_restrung && find_bodies(context.colliders);
    const BodyProxy* carrier = context.colliders.find(carrier_);
    if (carrier != nullptr) frame_ = nested(carrier->frame, local_frame_);
    if (!cloth_) {
        if (carrier == nullptr && anchor_.entity != sim::EntityId::kNone) return;
        cloth_.emplace(model_, frame_);
        needs_laying_out = true;
    }
    if (is_restrung || is_spread_) move_pins(context.colliders, carrier);
    if (needs_laying_out) cloth_->lay_out(frame_);

    const Place centre = moved(frame_.position, cloth_->bounds().centre());
    const float size = std::sqrt(model_->levels[0].mesh.graph.area);
    if (context.visibility.sees(centre, std::max(size, cloth_->bounds().radius()))) {
        const std::size_t level = context.visibility.level_at(centre, 10 + 8 * size, cloth_->level());
        cloth_->update(context.seconds, frame_, {weather_, &context.colliders}, level);
    } else {
        cloth_->sleep(frame_);
    }
    context.builder.begin_mesh(EffectMaterial::kCloth, static_cast<std::uint32_t>(entity_), frame_.position);
    context.builder.add_revision(cloth_->revision(), [&] { cloth_->draw(context.builder, colour_); });
}

}  // namespace crumple::client
