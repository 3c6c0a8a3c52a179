#include "conversation/ledger.hpp"

#include <algorithm>

#include "base/digest.hpp"

namespace coatcheck {
namespace {

std::string key_of(const Call& call) {
  return call.contract->kind == Kind::send ? call.tool : call.tool + '\n' + fingerprint(call.frame());
}

bool overlap(const People& earlier, const People& now) {
  if (earlier.anyone || now.anyone || now.names.empty()) return true;
  return std::ranges::any_of(
      now.names, [&](const std::string& name) { return earlier.include(name) || name.starts_with('*'); });
}

}  // namespace

const char* Ledger::doubt(const Call& call, const People& viewers, std::size_t plan) const {
  if (interrupted.contains(call.tool)) return cause::interrupted;
  const auto found = started_.find(key_of(call));
  if (found == started_.end()) return nullptr;
  for (const auto& [by, seen_by] : found->second) {
    if (by == plan) continue;
    if (call.contract->kind != Kind::send) return cause::same_call;
    if (overlap(seen_by, viewers)) return cause::same_viewer;
  }
  return nullptr;
}

void Ledger::start(const Call& call, const People& viewers, std::size_t plan) {
  People& seen_by = started_[key_of(call)][plan];
  seen_by.anyone |= viewers.anyone;
  seen_by.names.insert(viewers.names.begin(), viewers.names.end());
}

}  // namespace coatcheck
