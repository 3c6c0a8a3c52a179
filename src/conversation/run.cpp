#include "conversation/run.hpp"

#include "base/digest.hpp"
#include "conversation/setup_checks.hpp"
#include "kernel/results.hpp"
#include "monitor/state.hpp"

namespace coatcheck {

Session::Session(Setup given) : Session(permits_of(given), std::move(given)) {}

Session::Session(std::vector<Permit> read, Setup&& given)
    : Ground{std::move(given), std::move(read)},
      journal(setup.key, digest(setup.nonce, "journal").substr(0, 32)) {
  check_setup(setup);
  record.journal = journal.head();
}

Task<void> Session::write(Request request) {
  const bool to_journal = std::holds_alternative<WriteJournal>(request);
  const Receipt came = co_await channel.ask(std::move(request), visit.ending ? Phase::ending : Phase::saving);
  if (const Failure* failure = std::get_if<Failure>(&came.reply)) {
    visit.cut_short = true;
    if (to_journal) journal.write_failed();
    fail(Status::blocked, Advice("The state could not be saved."), failure->message);
  }
  if (std::exchange(visit.stop_waiting, false)) throw stopped();
}

Task<void> Session::write_journal(WriteJournal::How how) {
  std::optional<WriteJournal> unwritten = setup.journals ? journal.unwritten(how) : std::nullopt;
  if (unwritten) co_await write(std::move(*unwritten));
}

Task<void> Session::save() {
  if (!setup.saves) co_return;
  co_await write_journal(WriteJournal::How::commit);
  // A journal that is no longer kept up must not pass for this state's.
  record.journal = setup.journals ? journal.head() : digest(setup.nonce, "no journal").substr(0, 32);
  Save request{save_record(record, setup.key)};
  co_await write(std::move(request));
}

void Session::close_card() {
  record.card.clear();
  record.last.asked.clear();
  visit.card.reset();
}

Run::Run(Session& within, const Receipt& start)
    : session(within),
      setup(within.setup),
      channel(within.channel),
      journal(within.journal),
      monitor(within, within.record, start, journal.answers()),
      doubts{.wrote_hidden = monitor.past().wrote_hidden},
      course(
          monitor.past().progress,
          std::get<Json>(start.reply).at("lost").as_bool() ? Course::Footing::lost : Course::Footing::retrace,
          setup.saves ? trail_key(setup.key, monitor.turn().started_ms) : ""),
      early(channel),
      asked(monitor.past().asked) {
  doubts.links.add_copyable(setup.instructions);
  const auto take_all = [&](const TurnRecord& from) {
    take_links(from, from.sentence);
    for (const NoteRecord& note : from.notes) take_links(from, note.text);
  };
  for (const TurnRecord& earlier : session.record.earlier) take_all(earlier);
  take_all(monitor.turn());
  for (const auto& [number, answer] : journal.answers()) {
    if (number + 1 >= session.record.turns) continue;
    for (const Json& link : answer.at("links").as_array()) doubts.links.add_copyable(link.as_string());
  }
  for (const auto& [identifier, given] : std::get<Json>(start.reply).at("inputs").as_object()) {
    const std::optional<Value> input = monitor.inputs().member(identifier);
    // An earlier answer that comes back may hold a URL that a plan or the reader composed.
    if (input && !is_saved_label(given.at(1))) doubts.links.add({}, *input);
  }
}

void Run::take_links(const TurnRecord& from, const std::string& words) {
  if (monitor.turn().unattended || from.unattended) return;
  &from == &monitor.turn() ? doubts.links.add_words(words) : doubts.links.add_copyable(words);
}

void Run::publish() {
  if (journal.replaying()) return;
  Standing& last = session.record.last;
  monitor.publish(last, !course.retracing());
  last.wrote_hidden = doubts.wrote_hidden;
  if (!course.retracing()) last.progress = course.progress();
}

Task<void> Run::save() {
  if (!setup.saves || journal.replaying()) co_return;
  publish();
  co_await session.save();
}

std::string Run::place_of(Moment moment) const {
  return (moment == Moment::in_a_plan ? "before " : "after ") + std::to_string(commands);
}

bool Run::note_is_due(Moment moment) const {
  if (journal.replaying()) return journal.is_next("note", place_of(moment));
  return !session.record.notes.empty() && !course.retracing();
}

void Run::heed_notes() const {
  if (note_is_due(Moment::in_a_plan)) throw Noted{};
}

void Run::heed_no() const {
  const Resumption& given = session.visit.given;
  if (!given.card.empty() && given.answer.approve == Answer::no && !journal.replaying())
    fail(Status::user_said_no, Advice("You said no, so the turn went no further."));
}

void Run::strike(const std::string& place, const Reply& reply) {
  if (journal.replaying()) {
    session.visit.cut_short = true;
    fail(Status::blocked, Advice("The sandbox met a limit or crashed where it had not before. Resume again, "
                                 "or raise the limits."));
  }
  journal.add({"struck", place, reply});
}

void Run::take_notes(Moment moment) {
  while (note_is_due(moment)) {
    const Receipt* note = journal.take("note", place_of(moment));
    if (note == nullptr) {
      std::vector<std::string>& waiting = session.record.notes;
      note = &journal.add({"note", place_of(moment), Json(waiting.front())});
      waiting.erase(waiting.begin());
    }
    // Also for the last entry of a replay, which a kill may have kept from the state.
    if (!journal.replaying()) {
      if (!session.record.card.empty()) report({{"event", "withdrawn"}, {"id", session.record.card}});
      session.close_card();
    }
    asked.clear();
    monitor.take_note(*note);
    take_links(monitor.turn(), monitor.turn().notes.back().text);
  }
}

void Run::report(JsonObject event) {
  if (journal.replaying()) event["replayed"] = true;
  channel.events.push_back(std::move(event));
}

}  // namespace coatcheck
