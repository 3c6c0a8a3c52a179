#include "conversation/suggestion.hpp"

#include <boost/json/value_from.hpp>

#include "kernel/display.hpp"
#include "kernel/permit.hpp"

namespace coatcheck {

Json narrowest_permit(const Call& call, const Decision& decision) {
  std::set<std::string> reasons;
  std::set<std::string> tools;
  bool all_from_tools = true;
  for (const Finding& finding : decision.findings) {
    if (finding.why >= Why::undeclared_tool) return nullptr;
    reasons.insert(name_of(finding.why));
    const std::vector<OriginPtr> sources = sources_of(finding);
    for (const OriginPtr& origin : sources) tools.insert(origin->tool);
    all_from_tools &= !sources.empty() && !tools.contains("");
  }
  if (!all_from_tools && reasons.contains(name_of(Why::hidden_document))) return nullptr;
  JsonObject permit{{"tool", call.tool}, {"reasons", boost::json::value_from(reasons)}};
  if (!call.contract->stays_in() || decision.viewers.anyone) permit["seen_by"] = decision.viewers.to_json();
  if (all_from_tools) permit["from"] = boost::json::value_from(tools);
  return permit;
}

std::string as_toml(const JsonObject& permit) {
  std::string text = "[[permits]]";
  // TOML writes strings and lists of them as JSON does.
  for (const auto& [key, value] : permit)
    text.append("\n").append(key).append(" = ").append(value.is_string() ? to_text(value) : display(value));
  return text;
}

}  // namespace coatcheck
