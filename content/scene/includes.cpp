#include "content/scene/includes.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/reading/field.h"
#include "content/reading/mistakes.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

constexpr std::size_t kMaxIncludeDepth = 16;
constexpr std::size_t kMaxIncludedFiles = 1'024;

void mark_with_file(Value& value, std::uint32_t file) {
    value.file = file;
    if (auto* list = std::get_if<Value::List>(&value.data)) {
        for (Value& item : *list) mark_with_file(item, file);
    } else if (auto* table = std::get_if<Value::Table>(&value.data)) {
        for (Value::Member& member : *table) mark_with_file(member.value, file);
    }
}

/// The same for every path to one file.
std::string identity_of(const std::filesystem::path& file) {
    std::error_code ignored;
    return weakly_canonical(absolute(file, ignored), ignored).string();
}

class IncludeJoiner {
public:
    explicit IncludeJoiner(const Document& scene) : scene_(scene), open_{identity_of(scene.source)} {
        scene_.included = files_;
    }

    Document join() && {
        Value root = std::move(scene_.root);
        add_includes(root, scene_);
        scene_.root = std::move(root);
        return std::move(scene_);
    }

private:
    /// `root` has been taken out of `document`.
    void add_includes(Value& root, Document& document) {
        auto& members = std::get<Value::Table>(root.data);
        const auto key = std::ranges::find(members, "include", &Value::Member::key);
        if (key == members.end()) return;
        document.root = {Value::Table{std::move(*key)}, 0, root.file};
        members.erase(key);
        Value included{Value::Table{}};
        for (const Field& name : Field(document)["include"].items()) {
            // Once only: the file is open when a mistake in it shows.
            bool is_tried = false;
            attempt([&] {
                if (!std::exchange(is_tried, true)) add_file(name, included);
            });
        }
        join_tables(root, std::move(included), "", true);
    }

    void add_file(const Field& name, Value& included) {
        const bool is_built_in = built_in_text("scenes", name.name()).has_value();
        const std::string identity = is_built_in ? name.text() : identity_of(name.file());
        if (std::ranges::count(open_, identity) != 0)
            name.fail(fmt::format("{} includes this file, so they would include each other without end",
                                  in_quotes(name.text())));
        if (!seen_.insert(identity).second) return;
        if (open_.size() > kMaxIncludeDepth)
            name.fail(fmt::format("is past the limit of {} levels of includes", kMaxIncludeDepth));
        if (seen_.size() > kMaxIncludedFiles)
            name.fail(fmt::format("is past the limit of {} included files", kMaxIncludedFiles));
        Document document = name.open("scenes");
        std::error_code error;
        if (const std::uintmax_t size = std::filesystem::file_size(identity, error); !error) bytes_ += size;
        if (bytes_ > kMaxDocumentBytes)
            name.fail(fmt::format("takes the included files past the limit of {} MiB", kMaxDocumentBytes >> 20));

        files_->push_back({document.source, document.folder});
        document.included = files_;
        document.is_confined = scene_.is_confined;
        document.scene_folders = scene_.scene_folders;
        Value root = std::move(document.root);
        mark_with_file(root, static_cast<std::uint32_t>(files_->size()));
        open_.push_back(identity);
        attempt([&] { add_includes(root, document); });
        open_.pop_back();
        join_tables(included, std::move(root), "", false);
    }

    /// Lists are joined, and so are tables of named things. `path` is empty for the roots. If `into` is of the file
    /// that includes the other, its settings and rules win.
    void join_tables(Value& into, Value from, const std::string& path, bool is_includer) const {
        auto& members = std::get<Value::Table>(into.data);
        std::map<std::string, std::size_t> places;
        for (std::size_t i = 0; i < members.size(); ++i) places.emplace(members[i].key, i);
        for (Value::Member& member : std::get<Value::Table>(from.data)) {
            const auto place = places.find(member.key);
            if (place == places.end()) {
                members.push_back(std::move(member));
                continue;
            }
            Value& own = members[place->second].value;
            const std::string key = path.empty() ? member.key : path + '.' + member.key;
            const bool is_joined = path.empty() && key != "rules" && own.data.index() == member.value.data.index();
            if (is_joined && own.as<Value::List>() != nullptr) {
                std::ranges::move(std::get<Value::List>(member.value.data),
                                  std::back_inserter(std::get<Value::List>(own.data)));
            } else if (is_joined && own.as<Value::Table>() != nullptr) {
                join_tables(own, std::move(member.value), key, is_includer);
            } else if (!is_includer || (key != "rules" && path != "world")) {
                refuse_repeat(key, own, member.value);
            }
        }
        std::ranges::sort(members, {}, &Value::Member::key);
    }

    void refuse_repeat(const std::string& key, const Value& first, const Value& second) const {
        const std::string& source = scene_.source_of(second.file);
        const KeyError error(fmt::format("{}:{}: {}: is repeated: {}:{} has it too", source, second.line,
                                         printable(key), scene_.source_of(first.file), first.line),
                             {source, second.line, key});
        if (Mistakes::active() == nullptr) throw KeyError(error);
        Mistakes::active()->add(error);
    }

    Document scene_;
    std::shared_ptr<std::vector<IncludedFile>> files_ = std::make_shared<std::vector<IncludedFile>>();
    /// The chain of files that leads to the one being read.
    std::vector<std::string> open_;
    std::set<std::string> seen_;
    std::uintmax_t bytes_ = 0;
};

}  // namespace

Document join_includes(const Document& scene) { return IncludeJoiner(scene).join(); }

}  // namespace crumple::content
