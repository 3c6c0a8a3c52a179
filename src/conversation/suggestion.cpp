#include "conversation/suggestion.hpp"

#include <boost/json/value_from.hpp>

#include "display/display.hpp"
#include "kernel/permit.hpp"

namespace coatcheck {

JsonArray narrowest_permits(const Call& call, const Decision& decision) {
  std::set<std::string> from_tools;
  std::set<std::string> from_elsewhere;
  std::set<std::string> tools;
  for (const Finding& finding : decision.findings) {
    std::set<std::string> behind;
    for (const OriginPtr& origin : sources_of(finding)) behind.insert(origin->tool);
    const bool traced = !behind.empty() && !behind.contains("");
    if (finding.why >= Why::undeclared_tool || (!traced && finding.why == Why::hidden_document)) return {};
    (traced ? from_tools : from_elsewhere).insert(name_of(finding.why));
    if (traced) tools.merge(behind);
  }
  JsonArray permits;
  for (const std::set<std::string>* reasons : {&from_tools, &from_elsewhere}) {
    if (reasons->empty()) continue;
    JsonObject permit{{"tool", call.tool}, {"reasons", boost::json::value_from(*reasons)}};
    if (!call.contract->stays_in() || decision.viewers.anyone) permit["seen_by"] = decision.viewers.to_json();
    if (reasons == &from_tools) permit["from"] = boost::json::value_from(tools);
    permits.emplace_back(std::move(permit));
  }
  return permits;
}

std::string as_toml(const JsonObject& permit) {
  std::string text = "[[permits]]";
  // TOML writes strings and lists of them as JSON does.
  for (const auto& [key, value] : permit)
    text.append("\n").append(key).append(" = ").append(value.is_string() ? to_text(value) : display(value));
  return text;
}

}  // namespace coatcheck
