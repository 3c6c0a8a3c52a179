#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coatcheck/json.hpp"
#include "hook/clients.hpp"
#include "hook/commands.hpp"

namespace coatcheck::hook {

/// The hook's place in one file of a client: entries among its settings, or for OpenCode the whole file.
class Installation {
 public:
  /// Reads the file. Throws `Error` if it is there and is not the client's kind of file.
  Installation(Machine& machine, const Client& client, Scope scope);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The line for the shell that runs the hook. It ends with `failed` however the hook fails.
  [[nodiscard]] std::string command() const;

  /// Whether the file has a hook of Coatcheck's.
  [[nodiscard]] bool is_present() const;
  /// Whether `add` would leave the file as it is.
  [[nodiscard]] bool is_current() const;

  // These say what they change.
  void add();
  void remove();

 private:
  [[nodiscard]] bool is_plugin() const { return client_.events.empty(); }
  [[nodiscard]] std::string plugin() const;
  [[nodiscard]] JsonObject handler() const;
  [[nodiscard]] JsonObject settings_with_hook() const;
  void save(const JsonObject& settings);

  Machine& machine_;
  const Client& client_;
  std::string path_;
  std::vector<std::string> words_;  ///< Of the hook's command.
  std::optional<std::string> text_;
  JsonObject settings_;
};

}  // namespace coatcheck::hook
