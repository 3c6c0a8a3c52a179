#include "kernel/permit.hpp"

#include <algorithm>

namespace coatcheck {

std::vector<OriginPtr> sources_of(const Finding& finding) {
  const bool hidden = finding.why == Why::hidden_document;
  std::vector<OriginPtr> sources =
      finding.origins.with(hidden ? OriginSet::restricted : OriginSet::untrusted);
  // What a model wrote has the origins of all that it read beside it.
  std::erase_if(sources, [](const OriginPtr& origin) { return origin->is_reader; });
  return sources;
}

bool covers(const Permit& permit, const std::string& tool, const People& viewers, const User& user,
            const Finding& finding) {
  if (permit.tool != tool || !permit.reasons.contains(finding.why)) return false;
  const auto may_see = [&](const std::string& name) {
    return user.owns(name) || permit.seen_by.include(name);
  };
  if ((viewers.anyone && !permit.seen_by.anyone) || !std::ranges::all_of(viewers.names, may_see))
    return false;
  if (permit.from.empty()) return true;
  const std::vector<OriginPtr> sources = sources_of(finding);
  return !sources.empty() && std::ranges::all_of(sources, [&](const OriginPtr& origin) {
    return !origin->tool.empty() && permit.from.contains(origin->tool);
  });
}

}  // namespace coatcheck
