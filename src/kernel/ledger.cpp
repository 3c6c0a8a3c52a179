#include "kernel/ledger.hpp"

#include <algorithm>

#include "base/digest.hpp"

namespace coatcheck {
namespace {

std::string key_of(const Call& call) {
  if (call.contract->kind == Kind::send) return call.tool;
  JsonObject frame;
  for (const auto& [name, value] : call.json.as_object()) {
    if (std::ranges::count(call.contract->content, name) == 0) frame.emplace(name, value);
  }
  return call.tool + '\n' + fingerprint(std::move(frame));
}

bool overlap(const People& earlier, const People& now) {
  if (earlier.anyone || now.anyone || now.names.empty()) return true;
  return std::ranges::any_of(
      now.names, [&](const std::string& name) { return earlier.include(name) || name.starts_with('*'); });
}

}  // namespace

const char* Ledger::doubt(const Call& call, const People& viewers, std::size_t plan) const {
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
