// The saved form is a chain of sealed lines (base/seal.hpp). The first is `{"version", "head", "answers"}`,
// and gives the chain its head anew. Each other is an entry, as `Receipt::line` writes it.

#include "conversation/journal.hpp"

#include "base/seal.hpp"

namespace coatcheck {
namespace {

constexpr int version = 1;

}  // namespace

void Journal::open(std::string_view saved) {
  if (saved.starts_with("\xEF\xBB\xBF")) saved.remove_prefix(3);
  Journal found(key_, "");
  bool pinned = false;
  for (std::size_t end = saved.find('\n'); end != std::string_view::npos; end = saved.find('\n')) {
    const bool first = found.head_.empty();
    const std::optional<std::string> text = unseal(key_, found.head_, saved.substr(0, end));
    if (!text) break;
    saved.remove_prefix(end + 1);
    Json line = parse_json(*text);
    if (first) {
      if (line.at("version") != version)
        throw Error("the journal is of a version that this release does not know");
      found.head_ = found.base_ = line.at("head").as_string();
      for (auto& answer : line.at("answers").as_object())
        found.answers_[std::stoul(answer.key())] = std::move(answer.value());
    } else if (Receipt entry = Receipt::in_line(std::move(line)); entry.kind == "result") {
      found.answers_[std::stoul(entry.key)] = std::get<Json>(std::move(entry.reply));
      if (found.head_ == head_) found.clear(head_);  // Otherwise the state is from before the turn's end.
      pinned |= found.head_ == head_;
      break;
    } else {
      found.entries_.push_back(std::move(entry));
    }
    pinned |= found.head_ == head_;
    if (saved.empty()) found.written_ = found.entries_.size();
  }
  if (pinned) *this = std::move(found);
}

void Journal::clear(std::string head) {
  if (!entries_.empty() || head != base_) written_.reset();
  entries_.clear();
  head_ = base_ = std::move(head);
  next_ = 0;
  passed_stop_ = false;
}

bool Journal::is_next(std::string_view kind, std::string_view key) const {
  return replaying() && entries_[next_].kind == kind && entries_[next_].key == key;
}

const Receipt* Journal::take(std::string_view kind, std::string_view key) {
  if (!is_next(kind, key)) return nullptr;
  const Receipt* entry = &entries_[next_++];
  for (; is_next("stop", ""); ++next_) passed_stop_ = true;
  return entry;
}

const Receipt* Journal::expect(std::string_view kind, std::string_view key) {
  if (replaying() && !is_next(kind, key)) throw Diverged{};
  return take(kind, key);
}

const Receipt& Journal::add(Receipt entry) {
  if (replaying()) throw Diverged{};
  ++next_;
  return entries_.emplace_back(std::move(entry));
}

void Journal::add_answer(std::size_t turn, Json answer, std::size_t oldest) {
  answers_.erase(answers_.begin(), answers_.lower_bound(oldest));
  entries_.push_back({"result", std::to_string(turn), answer});
  answers_[turn] = std::move(answer);
}

std::optional<WriteJournal> Journal::unwritten(WriteJournal::How how) {
  using How = WriteJournal::How;
  if (written_ == entries_.size() && (committed_ || how == How::append)) return std::nullopt;
  WriteJournal write{written_ ? how : How::replace};
  if (!written_) {
    JsonObject first{{"version", version}, {"head", base_}};
    JsonObject& answers = first["answers"].emplace_object();
    for (const auto& [turn, answer] : answers_) answers[std::to_string(turn)] = answer;
    head_.clear();
    write.text = seal(key_, head_, to_text(std::move(first))) + '\n';
    head_ = base_;
  }
  for (std::size_t i = written_.value_or(0); i < entries_.size(); ++i)
    write.text.append(seal(key_, head_, entries_[i].line())) += '\n';
  written_ = entries_.size();
  committed_ = write.how != How::append;
  return write;
}

}  // namespace coatcheck
