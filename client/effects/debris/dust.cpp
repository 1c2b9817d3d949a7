#include "client/effects/debris/dust.h"

#include <algorithm>

namespace crumple::client {

void Dust::raise(const Place& place, float radius, glm::vec3 velocity, Colour colour) {
    if (puffs_.size() == kMaxPuffs) puffs_.erase(puffs_.begin());
    // Ground to powder, anything is paler.
    constexpr int kPale = 200;
    for (std::size_t channel = 0; channel < 3; ++channel) {
        colour[channel] = static_cast<std::uint8_t>((colour[channel] + 2 * kPale) / 3);
    }
    colour[3] = 90;
    puffs_.push_back({place, limited(velocity * 0.5F, 5) + random_.vector(0.7F), std::clamp(2 * radius, 0.2F, 1.2F),
                      random_.between(1.5F, 3), colour});
}

void Dust::update(float seconds) {
    constexpr glm::vec3 kDrift = {0, 0.25F, 0};
    if (!(seconds > 0)) return;
    const float kept = std::exp(-2.5F * seconds);
    for (Puff& puff : puffs_) {
        puff.age += seconds;
        puff.velocity = kDrift + (puff.velocity - kDrift) * kept;
        puff.place = moved(puff.place, puff.velocity * seconds);
    }
    std::erase_if(puffs_, [](const Puff& puff) { return puff.age >= puff.life; });
}

void Dust::draw(FrameBuilder& builder) const {
    for (const Puff& puff : puffs_) {
        const float spent = puff.age / puff.life;
        const float opacity = std::min(1.0F, 0.2F + puff.age * 10) * (1 - spent) * (1 - spent);
        builder.add(
            DustPuff{puff.place, puff.radius * (1 + 2 * std::sqrt(spent)), puff.age, faded(puff.colour, opacity)});
    }
}

}  // namespace crumple::client
