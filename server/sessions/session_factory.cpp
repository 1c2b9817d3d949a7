#include "server/sessions/session_factory.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "content/built_in/built_in.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::server {
namespace {

/// Names sort by time. The random part keeps apart two sessions of one name that start within a second.
std::string log_name(const std::string& session) {
    return fmt::format("{}-{:%Y%m%d-%H%M%S}-{:08x}.crlog", session, fmt::gmtime(std::time(nullptr)),
                       static_cast<std::uint32_t>(protocol::random_id()));
}

}  // namespace

std::unique_ptr<Session> SessionFactory::create(const std::string& name, const content::LoadedScene& scene,
                                                const std::filesystem::path& log) const {
    const RecorderOptions options{.file = log.empty() ? data_folder / log_name(name) : log, .replace = !log.empty()};
    return std::make_unique<Session>(name, scene.scene, options, settings, scene.looks);
}

content::LoadedScene SessionFactory::load_named_scene(const std::string& name) const {
    if (content::built_in_text("scenes", name)) {
        return content::load_scene(name);
    }
    const std::filesystem::path file = scene_folder / (name + ".toml");
    if (scene_folder.empty() || !protocol::is_session_name(name) || !content::file_exists(file)) {
        throw InputError(fmt::format("{} is neither a built-in scene ({}) nor the name of one in the --scenes folder",
                                     content::in_quotes(name), fmt::join(content::built_in_names("scenes"), ", ")));
    }
    return content::load_scene(file.string());
}

}  // namespace crumple::server
