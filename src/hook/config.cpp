#include "hook/config.hpp"

#include <utility>

#include "hook/places.hpp"
#include "toml/section.hpp"

namespace coatcheck::hook {
namespace {

JsonObject options_in(const Section& file) {
  // The last ones are the runtime's, so that `guard replay` takes a whole coatcheck.toml.
  file.allow({"include", "guard", "user", "tools", "planner", "reader", "delegate", "servers", "limits",
              "permits", "journal"});
  const Section guard = file.section("guard");
  guard.allow({"mode", "own_hosts"});
  const Section user = file.section("user");
  user.allow({"addresses", "time_zone"});
  const auto list = [](const std::vector<std::string>& texts) {
    return JsonArray(texts.begin(), texts.end());
  };
  return {{"approvals", true},
          {"mode", guard.string("mode").value_or("enforce")},
          {"include", list(file.strings("include"))},
          {"own_hosts", list(guard.strings("own_hosts"))},
          {"addresses", list(user.strings("addresses"))},
          {"contracts", file.section("tools").to_json()}};
}

Guard guard_with(const JsonObject& options, const std::string& path) {
  try {
    return Guard(options);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

}  // namespace

Config::Config(std::string_view text, std::string file)
    : path(std::move(file)),
      options(options_in(Section::parse(text, path))),
      guard(guard_with(options, path)) {}

Config Config::load(Machine& machine, const std::string& path) {
  const std::optional<std::string> text = read_saved(machine, path);
  if (!text)
    throw Error("the configuration " + path + " does not exist; `coatcheck hook install` writes one");
  return {*text, path};
}

std::string_view Config::mode() const { return options.at("mode").as_string(); }

}  // namespace coatcheck::hook
