#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "crumple/view.h"

namespace crumple {

enum class ChangeKind : std::uint8_t { kAdded, kUpdated, kMoved, kRemoved };

struct Change {
    std::uint32_t id = 0;
    ChangeKind kind = ChangeKind::kAdded;
};

/// An instance is a drawable with an id, which starts at 1 and which its reader never reuses. Its mesh, material,
/// entity, kind and index never change.
struct InstanceChange {
    std::uint32_t instance = 0;
    /// kMoved is only its pose. kUpdated is its tint, damage, name or body, and perhaps its pose too.
    ChangeKind kind = ChangeKind::kAdded;
    /// For kRemoved, the last that the reader was given.
    Drawable drawable;
};

/// One reader of what changes in a view, for an engine that keeps objects of its own. A view may have any number, and
/// only the thread that is using the view may update them.
///
/// Each list has its removals first. Make those from instances to images, and then the rest from images to instances:
/// nothing is then ever used before it is added or after it is removed. A change of scene, a resync and a seek are
/// changes like any other. Since a new scene's ids start again, an entity or a body may be both removed and added.
class Changes {
public:
    explicit Changes(const View& view);
    Changes(Changes&& other) noexcept;
    Changes& operator=(Changes&& other) noexcept;
    ~Changes();

    /// Makes the lists, of what differs from the last call, however many frames ago that was. The first call adds
    /// everything, and one after the view has gone removes everything. The lists are good until the next call, but
    /// look their ids up before the view moves on.
    void update();

    /// These three are added when an instance first needs them, and removed once the view has let them go.
    std::span<const Change> images() const;
    std::span<const Change> materials() const;
    /// kUpdated is a new revision.
    std::span<const Change> meshes() const;
    std::span<const Change> entities() const;
    /// kUpdated is its entity, part, pivot, pieces or whether it is static. kMoved is only the rest.
    std::span<const Change> bodies() const;
    /// Together they are View::drawables().
    std::span<const InstanceChange> instances() const;

private:
    struct Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple
