#include "guard/policy.hpp"

#include <algorithm>

#include "guard/fields.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

constexpr std::string_view coding_contracts =
#include "coding_contracts.inc"
    ;

/// The footers that coding agents add to commits and pull requests, and addresses that they know by heart.
/// docs/guard.md says what kinds there are.
constexpr std::string_view coding_links =
    "https://claude.ai/code https://claude.com/claude-code https://claude.com/product/claude-code "
    "https://opencode.ai https://openai.com/codex https://openai.com/codex/ https://chatgpt.com/codex "
    "https://github.com/google-gemini/gemini-cli https://github.com https://gitlab.com "
    "https://api.github.com https://example.com http://example.com "
    "http://www.w3.org/2000/svg http://www.w3.org/1999/xlink http://www.w3.org/1999/xhtml";

Mode mode_named(std::string_view name) {
  if (name == "enforce") return Mode::enforce;
  if (name == "audit") return Mode::audit;
  if (name == "off") return Mode::off;
  throw Error(R"(`mode` must be "enforce", "audit" or "off")");
}

}  // namespace

Policy::Policy(const Json& options)
    : mode(mode_named(optional_text(options, "mode").value_or("enforce"))),
      approvals(flag(options, "approvals")) {
  if (options.is_null()) return;
  if (!options.is_object()) throw Error("the guard's options must be an object");
  for (const auto& option : options.get_object()) {
    if (!text::is_listed(option.key(), "contracts addresses own_hosts include mode approvals")) {
      throw Error("the guard has no option `" + text::escape_line(option.key()) + "`");
    }
  }
  // Of two contracts for one tool, the first holds.
  const auto add_contracts = [this](const Json& tools) {
    if (!tools.is_object()) throw Error("`contracts` must be an object, by tool name");
    for (const auto& tool : tools.get_object())
      contracts.emplace(tool.key(), parse_contract(tool.key(), tool.value()));
  };
  if (const Json& tools = member(options, "contracts"); !tools.is_null()) add_contracts(tools);
  for (const std::string& name : texts_of(options, "include")) {
    if (name != "coding")
      throw Error("the guard can include \"coding\", not \"" + text::escape_line(name) + "\"");
    add_contracts(parse_json(coding_contracts));
    programs = Programs::known;
    well_known.add(coding_links);
  }
  for (const std::string& address : texts_of(options, "addresses")) addresses.insert(text::lower(address));
  own_hosts = OwnHosts(texts_of(options, "own_hosts"));
}

Contracts Policy::contracts_for(const Item& call, Deciding deciding) const {
  static const Contract undeclared;
  const auto found = contracts.find(call.tool);
  if (found == contracts.end()) return {&undeclared};
  const Contract& usual = found->second;
  const JsonObject* arguments = call.arguments.if_object();
  const auto special = std::ranges::find_if(
      usual.when, [&](const When& each) { return arguments != nullptr && each.applies(*arguments); });
  if (special == usual.when.end()) return {&usual};
  if (deciding == Deciding::trusted && !usual.block) return {&special->contract};
  return {&usual, &special->contract};
}

}  // namespace coatcheck::guard
