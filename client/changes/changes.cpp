#include "crumple/changes.h"

#include <utility>

#include "client/changes/instance_changes.h"
#include "client/changes/record_changes.h"
#include "client/changes/resource_changes.h"
#include "client/view/presentation.h"

namespace crumple {

struct Changes::Implementation {
    std::weak_ptr<client::Presentation> source;
    std::uint64_t scene_number = 0;
    client::InstanceChanges instances;
    client::ResourceChanges resources;
    client::RecordChanges records;
};

Changes::Changes(const View& view) : implementation_(std::make_unique<Implementation>()) {
    implementation_->source = view.source_->watch();
}

Changes::Changes(Changes&& other) noexcept = default;
Changes& Changes::operator=(Changes&& other) noexcept = default;
Changes::~Changes() = default;

void Changes::update() {
    Implementation& own = *implementation_;
    const std::shared_ptr<client::Presentation> source = own.source.lock();
    const client::Presentation::Drawn drawn = source ? source->draw() : client::Presentation::Drawn{};
    const bool is_same_scene = std::exchange(own.scene_number, drawn.scene_number) == drawn.scene_number;
    own.instances.update(drawn.list, is_same_scene);
    own.resources.update(drawn.store, is_same_scene, own.instances.changes());
    own.records.update(source ? &source->scene() : nullptr, is_same_scene);
}

std::span<const Change> Changes::images() const { return implementation_->resources.images(); }
std::span<const Change> Changes::materials() const { return implementation_->resources.materials(); }
std::span<const Change> Changes::meshes() const { return implementation_->resources.meshes(); }
std::span<const Change> Changes::entities() const { return implementation_->records.entities(); }
std::span<const Change> Changes::bodies() const { return implementation_->records.bodies(); }
std::span<const InstanceChange> Changes::instances() const { return implementation_->instances.changes(); }

}  // namespace crumple
