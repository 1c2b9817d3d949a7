#pragma once

#include <memory>

#include "client/puppets/costume.h"

namespace crumple::client::drawing {

/// What moves by itself on one character, after its pose: cloth, and bones that dangle. Everything is given and
/// returned in the frame of its capsule.
class Trimmings {
public:
    explicit Trimmings(const Costume& costume);
    ~Trimmings();

    void swing_bones(float seconds, const Body& capsule, std::span<Move> moves);
    /// Takes a garment's skinned vertices. It does nothing unless the garment is cloth.
    void drape(std::size_t garment, float seconds, const Body& capsule, std::span<const Move> moves,
               std::span<RenderVertex> vertices);

private:
    struct Chain;
    struct Drape;

    const Costume& costume_;
    std::vector<Chain> chains_;
    std::vector<std::unique_ptr<Drape>> drapes_;
};

}  // namespace crumple::client::drawing
