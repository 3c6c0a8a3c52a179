#include "conversation/run.hpp"

#include "base/digest.hpp"
#include "conversation/packing.hpp"
#include "kernel/results.hpp"

namespace coatcheck {

Session::Session(Setup given)
    : setup(std::move(given)),
      permits(permits_of(setup)),
      journal(setup.key, digest(setup.nonce, "journal").substr(0, 32)) {
  check_setup(setup);
  record.journal = journal.head();
}

Task<void> Session::write(Request request) {
  const bool to_journal = std::holds_alternative<WriteJournal>(request);
  const Reply reply = co_await channel.ask(std::move(request), visit.ending ? Phase::ending : Phase::saving);
  if (const Failure* failure = std::get_if<Failure>(&reply)) {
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

Task<void> Session::drop_guest() {
  guest_owner = nullptr;
  const Channel::Wait wait = channel.ask(DropGuest(), visit.ending ? Phase::ending : Phase::working);
  const Reply reply = co_await wait;
  if (const Failure* failure = std::get_if<Failure>(&reply))
    fail(Status::blocked, Advice("The sandbox could not be replaced."), failure->message);
  guest_told = Told::nothing;
}

Json Run::start_from(const Session& session, const std::map<std::string, Input>& inputs,
                     Course::Footing footing) {
  JsonObject start{{"lost", footing == Course::Footing::lost}};
  start["past"] = to_json(session.record.last);
  JsonObject& given = start["inputs"].emplace_object();
  for (const auto& [identifier, input] : inputs) given[identifier] = JsonArray{input.value, input.label};
  return start;
}

Run::Run(Session& within, const Json& start)
    : session(within),
      setup(within.setup),
      channel(within.channel),
      journal(within.journal),
      past(read_standing(start.at("past"))),
      turn(std::move(past.turn)),
      user(setup.addresses),
      store(setup.limits, within.origins),
      books{
          .pickers = {.unknown = past.spent.excuses}, .spent = past.spent, .wrote_hidden = past.wrote_hidden},
      course(past.progress, start.at("lost").as_bool() ? Course::Footing::lost : Course::Footing::retrace,
             setup.saves ? trail_key(setup.key, turn.started_ms) : ""),
      early(channel) {
  books.links.add_copyable(setup.instructions);
  const auto hear_all = [&](const TurnRecord& from) {
    hear(from, from.sentence);
    for (const NoteRecord& note : from.notes) hear(from, note.text);
  };
  for (const TurnRecord& earlier : session.record.earlier) hear_all(earlier);
  hear_all(turn);
  for (const auto& [number, answer] : journal.answers()) {
    if (number + 1 >= session.record.turns) continue;
    for (const Json& link : answer.at("links").as_array()) books.links.add_copyable(link.as_string());
  }
  std::vector<Value> values;
  for (const std::string& identifier : turn.inputs) {
    const Json* given = start.at("inputs").as_object().if_contains(identifier);
    values.push_back(given == nullptr
                         ? Value::gone()
                         : label_input(identifier, {given->at(0), given->at(1)}, session.origins));
    // An earlier answer that comes back may hold a URL that a plan or the reader composed.
    if (given != nullptr && !is_saved_label(given->at(1))) books.links.add({}, values.back());
  }
  inputs = Value::object(turn.inputs, std::move(values)).under(store.literal);
}

// An unattended turn has no words of the user, and gives none.
void Run::hear(const TurnRecord& from, const std::string& words) {
  if (turn.unattended || from.unattended) return;
  user.add_words(words);
  &from == &turn ? books.links.add_words(words) : books.links.add_copyable(words);
}

void Run::publish() {
  if (journal.replaying()) return;
  Standing& last = session.record.last;
  last.spent = books.spent;
  last.wrote_hidden = books.wrote_hidden;
  if (course.retracing()) return;
  turn.called_known &= !store.grown();
  last.turn = turn;
  last.progress = course.progress();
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
  journal.add("struck", place, reply);
}

void Run::take_notes(Moment moment) {
  while (note_is_due(moment)) {
    const Reply* note = journal.take("note", place_of(moment));
    if (note == nullptr) {
      std::vector<std::string>& waiting = session.record.notes;
      note = &journal.add("note", place_of(moment), Json(waiting.front()));
      waiting.erase(waiting.begin());
      if (!session.record.card.empty()) report({{"event", "withdrawn"}, {"id", session.record.card}});
      session.close_card();
    }
    past.asked.clear();
    turn.notes.push_back({std::string(std::get<Json>(*note).as_string()), turn.plans.size()});
    hear(turn, turn.notes.back().text);
  }
}

void Run::report(JsonObject event) {
  if (journal.replaying()) event["replayed"] = true;
  channel.events.push_back(std::move(event));
}

Value Run::answers() {
  if (answers_) return *answers_;
  std::vector<Value> all(session.record.turns - 1, Value::gone());
  for (const auto& [number, answer] : journal.answers()) {
    if (number < all.size()) all[number] = unpack(answer, session.origins);
  }
  return answers_.emplace(Value::array(std::move(all)).under(session.origins.plan()));
}

Task<const Reply*> obtain(Walk& walk, const Errand& errand) {
  Run& run = walk.run;
  if (const Reply* kept = walk.real() ? run.journal.expect("reply", errand.key) : nullptr) {
    run.early.take(errand.key);
    co_return kept;
  }
  if (walk.read_too_soon && is_question(errand.key) && walk.passed[errand.key] > 0)
    fail(Status::result_gone, {});
  const bool scouts = walk.pace == Walk::Pace::scout;
  std::optional<Channel::Number> number =
      run.early.find(errand.key, walk.real() ? 0 : walk.passed[errand.key]);
  if (!number) {
    if (scouts && errand.lane.width == 1) co_return nullptr;
    number = run.early.add(errand.key, run.channel.open(errand.request(), errand.lane));
    ++walk.opened;
    if (!scouts && errand.lane.width > 1) co_await walk.ahead(Walk::Pace::scout);
  }
  if (!walk.real()) ++walk.passed[errand.key];
  if (!scouts) co_await run.channel.wait(*number);

  const Reply* reply = run.channel.reply_to(*number);
  const Failure* failure = std::get_if<Failure>(reply);
  if (failure != nullptr && is_question(errand.key) && !failure->over_limit)
    fail(Status::model_failed, Advice("The model that reads documents could not be asked."),
         failure->message);
  if (!walk.real()) co_return reply;
  reply = &run.journal.add("reply", errand.key, *run.early.take(errand.key));
  co_await run.session.write_journal();
  co_return reply;
}

}  // namespace coatcheck
