#include "hook/guarded_paths.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "hook/places.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

constexpr std::size_t longest_path = 4096;
constexpr std::size_t most_folders = 8;

/// The names in `path`, in lower case, with `.` and `..` worked out.
std::vector<std::string> steps_of(std::string_view path) {
  std::vector<std::string> steps;
  for (const auto& step : std::filesystem::path(text::lower(path)).lexically_normal().relative_path()) {
    if (!step.empty()) steps.push_back(step.string());
  }
  return steps;
}

bool fits(const std::string& pattern, const std::string& name) {
  return pattern.find_first_of("*?[") != std::string::npos &&
         ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

bool is_absolute(std::string_view path) {
  return path.starts_with('/') || (path.size() > 1 && path[1] == ':');
}

std::string joined(const std::string& folder, const std::string& path) {
  return is_absolute(path) ? path : folder + "/" + path;
}

}  // namespace

GuardedPaths::GuardedPaths(Machine& machine, const std::string& config, const std::string& folder)
    : machine_(machine), folders_{spelled_out(folder)}, endings_{steps_of(config_folder)} {
  const std::size_t project_end = config.rfind("/" + std::string(config_folder) + "/");
  is_in_project_ = project_end != std::string::npos;
  std::vector<std::string> projects{folders_.front()};
  if (is_in_project_ && config.substr(0, project_end) != projects.front())
    projects.push_back(config.substr(0, project_end));

  if (!config.empty()) add(config, false);
  add(config_path(machine, Scope::user), true);
  add(state_path(machine), true);
  const std::vector<std::string>& program = machine.process().program;
  for (const std::string& file : program) add(file, false);
  // A script needs the files beside it.
  if (program.size() > 1) add(program.back().substr(0, program.back().rfind('/')), false);
  for (const Client& client : all_clients()) {
    for (const std::string_view folder : client.system_folders) endings_.push_back(steps_of(folder));
    for (const std::string_view file : client.switches) {
      const std::string ending = std::string(client.folder) + "/" + std::string(file);
      endings_.push_back(steps_of(ending));
      add(user_folder(machine, client) + "/" + std::string(file), true);
      for (const std::string& project : projects) add(joined(project, ending), true);
    }
  }
}

void GuardedPaths::add(const std::string& path, bool with_folder) {
  guarded_.push_back({steps_of(path), with_folder});
  const std::string target = machine_.resolve(folders_.front(), path);
  if (target != path) guarded_.push_back({steps_of(target), false});
}

std::string GuardedPaths::spelled_out(std::string_view path) const {
  const Process& process = machine_.process();
  if (path.starts_with("file://")) path.remove_prefix(std::string_view("file://").size());
  std::string text(path);
  if (process.on_windows) std::ranges::replace(text, '\\', '/');
  const std::size_t end = std::min(text.find('/'), text.size());
  std::string first = text.substr(0, end);
  if (first == "~") return process.home + text.substr(end);
  if (!first.starts_with('$') && !first.starts_with('%')) return text;
  std::erase_if(first, [](char c) { return text::is_one_of(c, "${}%"); });
  if (first.starts_with("env:")) first.erase(0, 4);
  const std::string value = first == "PWD" ? "." : first == "HOME" ? process.home : machine_.variable(first);
  if (value.empty()) return text;
  text.replace(0, end, value);
  if (process.on_windows) std::ranges::replace(text, '\\', '/');
  return text;
}

void GuardedPaths::enter(std::string_view folder) {
  if (folder.size() > longest_path) return;
  const std::string path = spelled_out(folder);
  // After `(cd a); cd b`, nobody knows which of the two holds.
  for (const std::string& entered : {joined(folders_.front(), path), joined(folders_.back(), path)}) {
    if (entered == folders_.back() || entered.size() > longest_path) continue;
    if (folders_.size() == most_folders) folders_.erase(folders_.begin() + 1);
    folders_.push_back(entered);
  }
}

bool GuardedPaths::matches(const Steps& steps, Use use) const {
  // Inside a longer text, `.*` is far more often a regular expression than a wildcard.
  const auto is_alike = [use](const std::string& step, const std::string& name) {
    return step == name || (use != Use::mentions && fits(step, name));
  };
  const auto is_reached = [&](const Guarded& guarded) {
    const auto [step, own] = std::ranges::mismatch(steps, guarded.steps, is_alike);
    if (own == guarded.steps.end()) return true;
    if (step != steps.end() || use == Use::mentions) return false;
    return use == Use::removes ||
           (guarded.with_folder && own + 1 == guarded.steps.end() && !steps.empty() && steps.back() != ".*");
  };
  const auto is_inside = [&](const Steps& part) { return !std::ranges::search(steps, part).empty(); };
  return std::ranges::any_of(guarded_, is_reached) || std::ranges::any_of(endings_, is_inside);
}

bool GuardedPaths::is_touched(std::string_view path, Use use) const {
  if (path.empty() || path.size() > longest_path) return false;
  const std::string whole = spelled_out(path);
  return std::ranges::any_of(folders_, [&](const std::string& folder) {
    return matches(steps_of(joined(folder, whole)), use) ||
           (use != Use::mentions && matches(steps_of(machine_.resolve(folder, whole)), use));
  });
}

}  // namespace coatcheck::hook
