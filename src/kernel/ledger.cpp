#include "kernel/ledger.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <utility>

#include "base/digest.hpp"
#include "kernel/pointer.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

constexpr std::size_t read_digest_length = 16;

/// Spells `json` so that only equal values, whatever the order of their members, come out the same.
void spell(const Json& json, std::string& out) {
  const auto add_string = [&](std::string_view text) {
    out.append('"' + std::to_string(text.size()) + ':').append(text);
  };
  if (json.is_string()) {
    add_string(json.get_string());
  } else if (json.is_array()) {
    out += '[';
    for (const Json& item : json.get_array()) spell(item, out);
    out += ']';
  } else if (json.is_object()) {
    std::vector<std::pair<std::string_view, const Json*>> members;
    for (const auto& member : json.get_object()) members.emplace_back(member.key(), &member.value());
    std::ranges::sort(members);
    out += '{';
    for (const auto& [key, value] : members) {
      add_string(key);
      spell(*value, out);
    }
    out += '}';
  } else {
    out += to_text(json) + ',';
  }
}

Json as_sent(const Value& arguments) { return arguments.nullish() ? JsonObject() : arguments.to_json(); }

void collect_recipients(const Json& json, std::set<std::string>& all) {
  if (json.is_array()) {
    for (const Json& item : json.get_array()) collect_recipients(item, all);
  } else if (!json.is_null() && json != "") {
    all.insert(text::lower(as_name(json).value_or(to_text(json))));
  }
}

/// Whether `more` has an untrusted or hidden origin that `own` lacks.
bool adds_to(const OriginSet& more, const OriginSet& own) {
  return std::ranges::any_of(std::array{OriginSet::untrusted, OriginSet::restricted}, [&](auto trait) {
    return more.has(trait) && (more | own).with(trait).size() > own.with(trait).size();
  });
}

enum class Part : bool { frame, content };

OriginSet origins_of(const Ledger::Entry& entry, Part part) {
  OriginSet origins = entry.arguments.label().origins();
  for (std::size_t i = 0; i < entry.arguments.count(); ++i) {
    if ((std::ranges::count(entry.contract->content, entry.arguments.key(i)) > 0) == (part == Part::content))
      origins = origins | entry.arguments.part(i).whole_label().origins();
  }
  return origins;
}

/// Whether `now` has an untrusted or hidden document that is a later reading of one in `before`.
bool reads_again(const OriginSet& now, const OriginSet& before) {
  std::map<std::string, std::uint64_t> latest;
  for (const OriginPtr& origin : before.with(OriginSet::any))
    latest[origin->name] = std::max(latest[origin->name], origin->document);
  return std::ranges::any_of(now.with(OriginSet::any), [&](const OriginPtr& origin) {
    const auto found = latest.find(origin->name);
    return found != latest.end() && found->second < origin->document && !origin->is_reader &&
           OriginSet(origin).matters();
  });
}

}  // namespace

Ledger::Ledger(std::string key, std::vector<Entry> entries)
    : key_(std::move(key)), entries_(std::move(entries)), in_doubt_(entries_.size()) {
  for (std::size_t place = 0; place < entries_.size(); ++place) {
    unknown_.insert(place);
    for (const Read& read : entries_[place].reads)
      earlier_reads_.emplace(read.digests.substr(0, read_digest_length), EarlierRead{read.digests, place});
  }
}

void Ledger::begin_rebuild(std::size_t first_own) {
  rebuilding_ = true;
  matched_by_.clear();
  unmatched_.resize(entries_.size());
  std::iota(unmatched_.begin(), unmatched_.end(), 0);
  first_own_ = first_own;
  std::erase_if(unmet_, [&](std::size_t place) { return entries_[place].finished; });
  for (std::size_t place = first_own; place < entries_.size(); ++place) {
    if (!entries_[place].replaced) unmet_.insert(place);
  }
}

void Ledger::begin_run(std::size_t first_own) {
  begin_rebuild(first_own);
  rebuilding_ = false;
  std::ranges::stable_partition(unmatched_, [&](std::size_t place) { return entries_[place].finished; });
}

std::vector<const Ledger::Entry*> Ledger::unmet(std::size_t first) const {
  std::vector<const Entry*> all;
  for (auto place = unmet_.lower_bound(first); place != unmet_.end(); ++place)
    all.push_back(&entries_[*place]);
  return all;
}

void Ledger::note_read(const Call& call, Value result) {
  Read read{.tool = call.tool, .arguments = call.arguments, .result = std::move(result)};
  auto earlier = earlier_reads_.end();
  if (!earlier_reads_.empty()) {
    const auto [first, end] = earlier_reads_.equal_range(digests_of(read).substr(0, read_digest_length));
    if (first != end) earlier = first;
  }
  if (earlier == earlier_reads_.end()) {
    lost_track_ |= !unknown_.empty();
    reads_.push_back(std::move(read));
    return;
  }
  const bool changed = earlier->second.digests != read.digests;
  reads_changed_ |= changed;
  lost_track_ |= !unknown_.empty() && (changed || *unknown_.begin() < earlier->second.place);
  earlier_reads_.erase(earlier);
}

std::string Ledger::digest_of(const Json& json) const {
  std::string spelled;
  spell(json, spelled);
  return digest(key_, spelled);
}

const std::string& Ledger::call_of(Entry& entry) const {
  if (entry.call.empty()) entry.call = digest_of(as_sent(entry.arguments));
  return entry.call;
}

const std::string& Ledger::frame_of(Entry& entry) const {
  if (!entry.frame.empty() || entry.contract == nullptr || entry.contract->content.empty())
    return entry.frame;
  Json frame = as_sent(entry.arguments);
  for (const std::string& name : entry.contract->content) frame.as_object().erase(name);
  return entry.frame = digest_of(frame);
}

const std::string& Ledger::digests_of(Read& read) const {
  if (!read.digests.empty()) return read.digests;
  const Json call = JsonArray{read.tool, as_sent(read.arguments)};
  return read.digests = digest_of(call).substr(0, read_digest_length) +
                        digest_of(read.result.to_json()).substr(0, read_digest_length);
}

std::vector<Ledger::Entry> Ledger::entries() {
  std::vector<Entry> bare;
  bare.reserve(entries_.size());
  for (Entry& entry : entries_) {
    bare.push_back({entry.tool, call_of(entry), entry.recipients, entry.finished, frame_of(entry),
                    entry.marked, entry.replaced});
    for (Read& read : entry.reads) bare.back().reads.push_back({digests_of(read)});
  }
  return bare;
}

bool Ledger::meet(std::size_t place) {
  const bool own = (unmet_.erase(place) > 0 && place >= first_own_) || rebuilding_;
  // The plan had made the call again after a failure, and now needs it once.
  const Entry& met = entries_[place];
  std::erase_if(unmet_, [&](std::size_t other) {
    const Entry& failed = entries_[other];
    return other < place && met.finished && !failed.finished && failed.tool == met.tool &&
           failed.call == met.call;
  });
  return unknown_.erase(place) > 0 && own;
}

Ledger::Match Ledger::match(const Call& call, const OriginSet& context) {
  std::set<std::string> recipients;
  for (const std::string& name : call.contract.recipients) {
    if (const Json* given = call.json.as_object().if_contains(name)) collect_recipients(*given, recipients);
  }
  Match match{{.tool = call.tool,
               .recipients = digest_of(JsonArray(recipients.begin(), recipients.end())),
               .marked = context.matters() || call.arguments.whole_label().origins().matters(),
               .arguments = call.arguments,
               .contract = &call.contract}};

  OriginSet other_content;  // Of this conversation's entries that differ from the call in content alone.
  for (auto place = unmatched_.begin(); place != unmatched_.end(); ++place) {
    Entry& earlier = entries_[*place];
    if (earlier.tool != call.tool) continue;
    if (call_of(earlier) == call_of(match.entry)) {
      match.same = *place;
      match.finished = earlier.finished;
      match.maybe_done = !earlier.finished;
      Say& by = matched_by_[{call.tool, earlier.call}];
      by = {by.all | call.arguments.whole_label().origins(), by.frame | origins_of(match.entry, Part::frame)};
      match.choosers = by.all;
      match.lost_label = !meet(*place) && earlier.marked && earlier.result.holds_gone();
      unmatched_.erase(place);
      return match;
    }
    match.entry.marked |= earlier.marked;  // With other data, that one would have matched.
    match.maybe_done |= *place < in_doubt_ && earlier.recipients == match.entry.recipients;
    if (!match.maybe_done && earlier.contract != nullptr && frame_of(earlier) == frame_of(match.entry) &&
        !earlier.frame.empty())
      other_content = other_content | origins_of(earlier, Part::content);
  }
  match.maybe_done |= unmet_.lower_bound(first_own_) != unmet_.end() || reads_changed_;
  // After a note, whoever can edit a document would otherwise decide whether the call is made again.
  match.maybe_done |=
      other_content.matters() && reads_again(origins_of(match.entry, Part::content), other_content);
  const auto by =
      matched_by_.empty() ? matched_by_.end() : matched_by_.find({call.tool, call_of(match.entry)});
  if (by == matched_by_.end()) return match;
  // No rule saw the skipped call. Its data may have had a say only as content that this call has too.
  match.maybe_done |= by->second.frame.matters();
  match.maybe_done |= adds_to(by->second.all, call.arguments.whole_label().origins());
  return match;
}

bool Ledger::rewords(Match& match) {
  const std::string& frame = frame_of(match.entry);
  const auto found = std::ranges::find_if(unmatched_, [&](std::size_t place) {
    return entries_[place].tool == match.entry.tool && frame_of(entries_[place]) == frame;
  });
  if (frame.empty() || found == unmatched_.end()) return false;
  unmet_.erase(*found);
  unmatched_.erase(found);
  return true;
}

Value Ledger::recall(const Match& match) const {
  return entries_[*match.same].result.copy().under({.choosers = match.choosers});
}

std::size_t Ledger::start(const Match& match) {
  if (match.same) return *match.same;
  reads_changed_ = false;
  // An effect that may not have finished is replaced only by one for the same people.
  const auto replaced = std::ranges::find_if(unmet_, [&](std::size_t place) {
    const Entry& earlier = entries_[place];
    return earlier.tool == match.entry.tool &&
           (earlier.finished || earlier.recipients == match.entry.recipients);
  });
  last_replaced_.reset();
  if (replaced != unmet_.end() && match.maybe_done) {
    last_replaced_ = *replaced;
    entries_[*replaced].replaced = true;
    unmet_.erase(replaced);
  }
  entries_.push_back(match.entry);
  entries_.back().reads = std::exchange(reads_, {});
  return entries_.size() - 1;
}

void Ledger::retract(const Match& match) {
  if (match.same) return;
  entries_.pop_back();
  if (last_replaced_) entries_[*last_replaced_].replaced = false;
}

}  // namespace coatcheck
