#include "hook/installation.hpp"

#include <algorithm>

#include "guard/fields.hpp"
#include "hook/config.hpp"
#include "hook/places.hpp"
#include "hook/settings_file.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

constexpr std::string_view plugin_source =
#include "opencode_plugin.inc"
    ;

/// In the command of each hook that Coatcheck installed, and so the mark by which it knows them.
constexpr std::string_view failure_notice = "coatcheck: the hook failed, so nothing may run.";
constexpr int client_timeout_seconds = 3 * deadline_seconds;

std::string quoted(std::string_view word, bool for_powershell) {
  std::string text = "'";
  for (std::size_t at = 0; at < word.size();) {
    const char32_t c = text::next(word, at);
    // PowerShell also ends a string at a typographic quote.
    if (for_powershell && (c == '\'' || (c >= U'\u2018' && c <= U'\u201B'))) text::append(text, c);
    if (!for_powershell && c == '\'') text += R"('\')";
    text::append(text, c);
  }
  return text + "'";
}

bool is_ours(const Json& handler) {
  return guard::text_of(handler, "command").find(failure_notice) != std::string_view::npos;
}

/// Takes Coatcheck's handlers out of an event's groups, with each group that held nothing else.
bool remove_from(JsonArray& groups) {
  bool removed = false;
  for (std::size_t index = groups.size(); index-- > 0;) {
    if (!guard::member(groups[index], "hooks").is_array()) continue;
    JsonArray& handlers = groups[index].at("hooks").get_array();
    const auto kept_end = std::remove_if(handlers.begin(), handlers.end(), is_ours);
    if (kept_end == handlers.end()) continue;
    handlers.erase(kept_end, handlers.end());
    if (handlers.empty()) groups.erase(groups.begin() + index);
    removed = true;
  }
  return removed;
}

JsonObject without_hook(JsonObject settings) {
  Json* hooks = settings.if_contains("hooks");
  if (hooks == nullptr || !hooks->is_object()) return settings;
  JsonObject& events = hooks->get_object();
  const bool had_events = !events.empty();
  for (auto* event = events.begin(); event != events.end();) {
    JsonArray* groups = event->value().if_array();
    event =
        groups != nullptr && remove_from(*groups) && groups->empty() ? events.stable_erase(event) : event + 1;
  }
  if (had_events && events.empty()) settings.stable_erase("hooks");
  return settings;
}

std::string listed(const std::vector<std::string_view>& names) {
  std::string text;
  for (const std::string_view name : names) text.append(text.empty() ? "" : ", ").append(name);
  return text;
}

}  // namespace

Installation::Installation(Machine& machine, const Client& client, Scope scope)
    : machine_(machine),
      client_(client),
      path_(settings_path(machine, client, scope)),
      words_(machine.process().program),
      text_(read_saved(machine, path_)) {
  words_.insert(words_.end(),
                {"hook", "run", std::string(client.name), "--config", config_path(machine, scope)});
  if (!text_) return;
  if (!is_plugin()) {
    settings_ = parse_settings(*text_, path_);
  } else if (text_->find(failure_notice) == std::string::npos) {
    throw Error(path_ + " is not Coatcheck's plugin, and is left as it is: give it another name");
  }
}

std::string Installation::command() const {
  const bool on_windows = machine_.process().on_windows;
  std::string line;
  for (const std::string& word : words_) {
    const bool is_plain = std::ranges::all_of(word, [](char c) { return text::is_letter(c) || c == '-'; });
    line.append(is_plain ? word : quoted(word, on_windows)) += ' ';
  }
  // A client runs the call after any other status, as when the program is gone or has crashed.
  const std::string notice =
      std::string(failure_notice) + " Run: coatcheck hook check " + std::string(client_.name);
  const std::string leave = "exit " + std::to_string(failed);
  if (!on_windows) return line + "|| /bin/sh -c 'echo " + notice + " >&2; " + leave + "'";
  return "try { & " + line +
         "; if ($LASTEXITCODE -eq 0) { exit 0 } } catch {}; [Console]::Error.WriteLine('" + notice + "'); " +
         leave;
}

std::string Installation::plugin() const {
  constexpr std::string_view placeholder = R"(["coatcheck"])";
  std::string text(plugin_source);
  return text.replace(text.find(placeholder), placeholder.size(),
                      to_text(JsonArray(words_.begin(), words_.end())));
}

JsonObject Installation::handler() const {
  JsonObject handler{{"type", "command"}, {"command", command()}, {"timeout", client_timeout_seconds}};
  if (client_.id == ClientId::gemini) {
    handler["timeout"] = client_timeout_seconds * 1000;
    handler["name"] = "coatcheck";
  }
  // This covers what the command cannot: a shell that does not start, or that is killed.
  if (client_.id != ClientId::gemini) handler["onFailure"] = "block";
  if (client_.id == ClientId::claude_code && machine_.process().on_windows) handler["shell"] = "powershell";
  return handler;
}

JsonObject Installation::settings_with_hook() const {
  JsonObject settings = settings_;
  Json& hooks = settings.emplace("hooks", JsonObject()).first->value();
  if (!hooks.is_object()) throw Error(path_ + " is left as it is: `hooks` must be an object");
  const Json group = JsonObject{{"hooks", JsonArray{handler()}}};
  for (const std::string_view event : client_.events) {
    JsonArray* groups = hooks.get_object().emplace(event, JsonArray()).first->value().if_array();
    if (groups == nullptr)
      throw Error(path_ + " is left as it is: `" + std::string(event) + "` must be a list");
    // Codex trusts a hook by its place in the list, so one that is right stays where it is.
    if (std::ranges::find(*groups, group) != groups->end()) continue;
    remove_from(*groups);
    groups->push_back(group);
  }
  return settings;
}

bool Installation::is_present() const {
  return is_plugin() ? text_.has_value() : without_hook(settings_) != settings_;
}

bool Installation::is_current() const {
  return is_plugin() ? text_ == plugin() : settings_with_hook() == settings_;
}

void Installation::save(const JsonObject& settings) {
  // A user's settings are often a link into a repository of such files.
  const std::string file = machine_.resolve(machine_.process().folder, path_);
  if (text_ && has_comments(*text_)) {
    const std::string copy = path_ + ".before-coatcheck-" + std::to_string(machine_.process().now);
    machine_.replace(copy, *text_);
    say(machine_, "Copied " + path_ + " to " + copy + ", since its comments can't be kept.");
  }
  if (settings.empty() && file == path_) return machine_.remove(path_);
  machine_.replace(file, format_settings(settings, text_.value_or("")));
}

void Installation::add() {
  if (is_current()) return say(machine_, path_ + " has the hook already.");
  const std::string verb = text_ ? "Changed " : "Wrote ";
  if (is_plugin()) {
    machine_.replace(path_, plugin());
    say(machine_, verb + path_ + ", a plugin that runs this for each prompt, call and result:");
    return say(machine_, "  + " + to_text(JsonArray(words_.begin(), words_.end())));
  }
  save(settings_with_hook());
  say(machine_, verb + path_ + ". Each of " + listed(client_.events) + " now has this hook:");
  say(machine_, "  + " + to_text(handler()));
}

void Installation::remove() {
  if (is_plugin()) {
    machine_.remove(path_);
    return say(machine_, "Removed " + path_ + ".");
  }
  save(without_hook(settings_));
  say(machine_, "Took the hook out of " + path_ + ", for " + listed(client_.events) + ".");
}

int install(Machine& machine, std::string_view name, Scope scope) {
  const Client& client = client_named(name);
  Installation installation(machine, client, scope);
  static_cast<void>(
      installation.is_current());  // Settings that it can't change are refused before any write.

  const std::string config = config_path(machine, scope);
  const std::optional<std::string> found = read_saved(machine, config);
  const std::string text = found.value_or(std::string(first_config));
  static_cast<void>(Config(text, config));
  if (!found) machine.replace(config, text);
  // One that came with a cloned project is worth a look.
  say(machine, (found ? "Kept " : "Wrote ") + config + ":");
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string line = text.substr(start, end - start);
    say(machine, (found ? "    " : "  + ") + line.substr(0, line.find_last_not_of('\r') + 1));
  }

  installation.add();
  say(machine, "\n" + std::string(client.to_start) + "\nTo see that it works, run `coatcheck hook check " +
                   std::string(client.name) + (scope == Scope::user ? " --user`." : "`."));
  return 0;
}

int uninstall(Machine& machine, std::string_view name, Scope scope) {
  const Client& client = client_named(name);
  if (Installation installation(machine, client, scope); installation.is_present()) {
    installation.remove();
    say(machine, "Kept " + config_path(machine, scope) + ", which the hooks of other clients may use.");
  } else {
    say(machine, installation.path() + " has no hook of Coatcheck's, so nothing was changed." +
                     (scope == Scope::project ? " For the user's hook, give --user." : ""));
  }
  return 0;
}

}  // namespace coatcheck::hook
