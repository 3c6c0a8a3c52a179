#include "conversation/audit.hpp"

#include <algorithm>

namespace coatcheck {
namespace {

constexpr std::size_t most_origins = 100;

JsonArray numbered(const std::vector<OriginPtr>& origins) {
  JsonArray all;
  for (const OriginPtr& origin : origins) {
    if (all.size() == most_origins) break;
    all.push_back(JsonObject{{"template", origin->pattern}, {"number", origin->document}});
  }
  return all;
}

// An argument's name is left out: a computed one is stored text.
JsonArray audited(const std::vector<Finding>& findings) {
  JsonArray reasons;
  for (const Finding& finding : findings)
    reasons.push_back(JsonObject{{"code", name_of(finding.why)}, {"origins", numbered(finding.culprits())}});
  return reasons;
}

}  // namespace

void audit_decision(Run& run, const Gate& gate, const std::vector<Finding>& findings, const char* verdict,
                    std::string_view answer, const Permitted& permitted) {
  const Call& call = gate.call();
  if (!run.setup.audits || run.journal.replaying()) return;
  const OriginSet origins = call.arguments.whole_label().origins() | gate.context();
  JsonObject line{{"event", "decision"},
                  {"tool", call.tool},
                  {"verdict", verdict},
                  {"origins", numbered(origins.with(OriginSet::any, most_origins))},
                  {"reasons", audited(findings)}};
  std::set<std::string> hosts;
  for (const Finding& finding : findings) {
    if (finding.why != Why::composed_url || answer == "yes") continue;
    for (const std::string& url : finding.subjects) hosts.insert(url::host_tail(url));
  }
  if (!hosts.empty()) line["hosts"] = JsonArray(hosts.begin(), hosts.end());
  if (!answer.empty()) line["answer"] = answer;
  JsonArray permits;
  for (const auto& [permit, covered] : permitted)
    permits.push_back(
        JsonObject{{"number", permit - run.session.permits.data() + 1}, {"reasons", audited(covered)}});
  if (!permits.empty()) line["permits"] = std::move(permits);
  run.report(std::move(line));
}

Task<void> audit_if_blocked(const Walker& walker, const Gate& gate, Task<void> work) {
  try {
    co_await work;
  } catch (const Fault& fault) {
    if (fault.status == Status::blocked && walker.real()) audit_decision(walker.run, gate, {}, "block");
    throw;
  }
}

void summarise(const Label& label, JsonObject& event) {
  constexpr std::size_t most_listed = 20;
  const OriginSet all = label.origins();
  std::vector<OriginPtr> origins = all.with(OriginSet::any, most_listed);
  if (origins.size() > 1) std::erase_if(origins, [](const OriginPtr& origin) { return origin->is_plan(); });
  event["trusted"] = label.trusted();
  event["readers"] = all.has(OriginSet::user_alone)   ? "user"
                     : all.has(OriginSet::restricted) ? "some"
                                                      : "anyone";
  JsonArray& names = event["origins"].emplace_array();
  for (const OriginPtr& origin : origins) {
    Json name(safe_name(origin->name));
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
}

}  // namespace coatcheck
