#include "conversation/setup_checks.hpp"

#include <algorithm>
#include <set>

#include "conversation/permit_keys.hpp"
#include "display/display.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

/// With a misspelled name, the real recipient would not count among those who see the call.
void check_recipients(const ToolSpec& tool) {
  const std::vector<std::string>& names = tool.contract.recipients;
  const JsonObject* schema = tool.input_schema.if_object();
  if (names.empty() || schema == nullptr || !schema->contains("properties")) return;
  const Json* others = schema->if_contains("additionalProperties");
  const JsonObject* listed = schema->at("properties").if_object();
  if (others == nullptr || *others != false || listed == nullptr) return;
  if (std::ranges::any_of(names, [&](const std::string& name) { return listed->contains(name); })) return;
  throw Error("the contract of " + tool.name + " names the recipient `" + safe_name(names.front()) +
              "`, but the tool has no such argument");
}

}  // namespace

void check_setup(const Setup& setup) {
  constexpr std::size_t least_secret = 16;
  if (setup.key.size() < least_secret || setup.nonce.size() < least_secret) {
    throw Error("the key and the nonce must each have at least 16 bytes");
  }
  std::set<std::string_view> names;
  for (const ToolSpec& tool : setup.tools) {
    const std::string name = text::escape_line(tool.name);
    if (name.empty() || name != tool.name)
      throw Error("a tool's name is empty or holds invisible characters: " + name);
    if (!names.insert(tool.name).second) throw Error("two tools are named " + name);
    check_recipients(tool);
  }
}

std::vector<Permit> permits_of(const Setup& setup) {
  std::vector<Permit> permits;
  for (const Json& keys : setup.permits) {
    const Permit read = parse_permit(keys);
    const auto spec_of = [&](const std::string& name) -> const ToolSpec& {
      const auto tool = std::ranges::find(setup.tools, name, &ToolSpec::name);
      if (tool == setup.tools.end()) throw Error("permit: there is no tool " + safe_name(name));
      return *tool;
    };
    for (const std::string& source : read.from) spec_of(source);
    permits.push_back(parse_permit(keys, &spec_of(read.tool).contract));
  }
  return permits;
}

}  // namespace coatcheck
