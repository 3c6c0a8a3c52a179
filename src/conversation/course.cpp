#include "conversation/course.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "conversation/journal.hpp"

namespace coatcheck {

Course::Course(Progress past, Footing footing, std::string key)
    : past_(std::move(past)),
      now_{.has_questions = past_.has_questions},
      lost_(footing == Footing::lost),
      key_(std::move(key)) {
  if (!lost_) return;
  now_ = past_;
  now_.trail = trail_ = "lost";  // No later run can retrace it.
  unaccounted_ = past_.effects;
}

void Course::add(std::string_view digests) {
  if (!key_.empty()) trail_ = digest(key_, trail_.append(digests));
}

void Course::read(const std::string& tool, const Json& arguments, const Value& result) {
  constexpr std::size_t length = 16;
  if (key_.empty()) return;
  add(digest_of(key_, JsonArray{tool, arguments}).substr(0, length) +
      digest_of(key_, result.to_json()).substr(0, length));
}

void Course::heard(const Json& from_model) {
  if (!key_.empty() && now_.has_questions) add(digest_of(key_, from_model));
}

std::string Course::frame_of(const Call& call) const {
  return digest_of(key_, JsonArray{call.tool, call.frame()});
}

void Course::start(const Call& call) {
  if (!key_.empty()) now_.last_frame = frame_of(call);
  start_digested(call.tool, key_.empty() ? "" : digest_of(key_, call.json));
}

void Course::start_digested(const std::string& tool, std::string_view arguments) {
  add(tool + ' ' + std::string(arguments));
  ++now_.effects[tool];
  now_.settled = false;
  mark();
}

void Course::settle(bool has_result) {
  now_.settled = has_result;
  if (!has_result) add("no result");
}

void Course::end_plan() {
  add("end of a plan");
  now_.settled = true;
  mark();
}

void Course::mark() {
  now_.trail = trail_;
  if (++now_.marks == past_.marks && (key_.empty() || trail_ != past_.trail)) throw Diverged{};
}

void Course::account_for(const std::string& tool) {
  const auto owed = unaccounted_.find(tool);
  if (owed != unaccounted_.end() && --owed->second == 0) unaccounted_.erase(owed);
}

std::string trail_key(std::string_view key, std::int64_t started_ms) {
  return digest(key, "ledger " + std::to_string(started_ms));
}

Progress progress_in_version_1(const JsonArray& ledger, const Json& turn, std::string_view key) {
  Course course({.has_questions = false}, Course::Footing::retrace,
                trail_key(key, turn.at("started_ms").as_int64()));
  const JsonArray& plans = turn.at("plans").as_array();
  std::size_t place = 0;
  for (std::size_t plan = 0; plan < plans.size(); ++plan) {
    const std::size_t end =
        plan + 1 < plans.size() ? plans[plan + 1].at("first_entry").to_number<std::size_t>() : ledger.size();
    for (; place < std::min(end, ledger.size()); ++place) {
      const Json& entry = ledger[place];
      for (const Json& read : entry.at("reads").as_array()) course.add(read.as_string());
      course.start_digested(std::string(entry.at("tool").as_string()), entry.at("call").as_string());
      course.settle(entry.at("finished").as_bool());
    }
    if (!plans[plan].at("ended").is_null()) course.end_plan();
  }
  return course.progress();
}

}  // namespace coatcheck
