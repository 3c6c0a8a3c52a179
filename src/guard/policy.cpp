#include "guard/policy.hpp"

#include <algorithm>

#include "guard/fields.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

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
    if (!text::is_listed(option.key(), "contracts addresses mode approvals")) {
      throw Error("the guard has no option `" + text::escape_line(option.key()) + "`");
    }
  }
  if (const Json& tools = member(options, "contracts"); !tools.is_null()) {
    if (!tools.is_object()) throw Error("`contracts` must be an object, by tool name");
    for (const auto& tool : tools.get_object())
      contracts.emplace(tool.key(), parse_contract(tool.key(), tool.value()));
  }
  if (const Json& own = member(options, "addresses"); !own.is_null()) {
    if (!own.is_array() || !std::ranges::all_of(own.get_array(), &Json::is_string)) {
      throw Error("`addresses` must be a list of strings");
    }
    for (const Json& address : own.get_array()) addresses.insert(text::lower(address.get_string()));
  }
}

const Contract& Policy::contract(const std::string& tool) const {
  static const Contract undeclared;
  const auto found = contracts.find(tool);
  return found == contracts.end() ? undeclared : found->second;
}

}  // namespace coatcheck::guard
