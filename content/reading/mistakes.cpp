#include "content/reading/mistakes.h"

#include <algorithm>
#include <map>
#include <utility>

namespace crumple::content {
namespace {

thread_local Mistakes* active_mistakes = nullptr;

}  // namespace

Mistakes::Mistakes() : outer_(std::exchange(active_mistakes, this)) {}
Mistakes::~Mistakes() { active_mistakes = outer_; }

Mistakes* Mistakes::active() { return active_mistakes; }
bool Mistakes::any() { return active_mistakes != nullptr && !active_mistakes->found_.empty(); }

void Mistakes::stop_if_any() {
    if (any()) throw KeyError(active_mistakes->found_.front());
}

void Mistakes::note_unmade(std::string_view name) {
    if (active_mistakes != nullptr) active_mistakes->unmade_.emplace(name);
}

void Mistakes::excuse_name(std::string_view name) {
    if (!any()) return;
    // What a place or a level makes is named after it.
    for (std::size_t end = name.size(); end != std::string_view::npos; end = name.find_last_of("./")) {
        name = name.substr(0, end);
        if (active_mistakes->unmade_.contains(name)) throw Known{};
    }
}

void Mistakes::add(const InputError& error) {
    const std::string_view text = error.what();
    if (is_full() || std::ranges::any_of(found_, [&](const KeyError& known) { return known.what() == text; })) return;
    const auto* keyed = dynamic_cast<const KeyError*>(&error);
    found_.push_back(keyed != nullptr ? *keyed : KeyError(error.what(), {}, false));
}

std::vector<std::string> Mistakes::messages() const {
    std::multimap<std::pair<std::string_view, std::uint32_t>, const char*> sorted;
    for (const KeyError& error : found_) sorted.insert({{error.place.source, error.place.line}, error.what()});
    std::vector<std::string> texts;
    texts.reserve(sorted.size());
    for (const auto& [place, text] : sorted) texts.emplace_back(text);
    return texts;
}

bool attempt(const std::function<void()>& read) {
    Mistakes* const mistakes = active_mistakes;
    if (mistakes == nullptr) {
        read();
        return true;
    }
    for (bool again = true; again;) {
        again = false;
        mistakes->has_missed_ = false;
        try {
            read();
            return true;
        } catch (const KeyError& error) {
            if (error.depends_on_others && mistakes->has_missed_) return false;
            mistakes->add(error);
            again = !error.depends_on_others && mistakes->set_aside_.insert(error.place).second;
        } catch (const InputError& error) {
            mistakes->add(error);
        } catch (const Mistakes::Known&) {
            return false;
        }
        if (mistakes->is_full()) Mistakes::stop_if_any();
    }
    return false;
}

}  // namespace crumple::content
