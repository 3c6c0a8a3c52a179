#include "conversation/session.hpp"

#include "base/digest.hpp"

namespace coatcheck {

Run::Run(Session& within)
    : session(within),
      setup(within.setup),
      channel(within.channel),
      turn(within.record.turns.back()),
      user(setup.addresses),
      store(setup.limits, within.origins),
      // Keys for each turn, so that two saved states do not show that they made the same call.
      links(digest(setup.key, "links " + std::to_string(turn.started_ms))),
      ledger(digest(setup.key, "ledger " + std::to_string(turn.started_ms)), within.record.ledger) {
  links.add_copyable(setup.instructions);
  for (const TurnRecord& each : session.record.turns) {
    hear(each, each.sentence);
    for (const NoteRecord& note : each.notes) hear(each, note.text);
  }
  links.inherit(session.answer_sources);
  for (const auto& [identifier, value] : session.inputs) {
    // An earlier answer that comes back may hold a URL that a plan or the reader composed.
    const OriginPtr origin = value.label().content.with(OriginSet::any).front();
    if (origin->pattern.starts_with("input:")) links.add({{}, {{origin, value, false}}});
  }
}

void Run::hear(const TurnRecord& from, const std::string& words) {
  if (turn.unattended || from.unattended) return;
  user.add_words(words);
  &from == &turn ? links.add_words(words) : links.add_copyable(words);
}

Task<void> Run::save() {
  if (!setup.saves) co_return;
  if (session.record.unfinished) session.record.ledger = ledger.entries();
  channel.open(Save{save_record(session.record, setup.key)});
  const Reply reply = co_await channel;
  if (const Failure* failure = std::get_if<Failure>(&reply)) {
    save_failed = true;
    fail(Status::blocked, Advice("The state could not be saved."), failure->message);
  }
  if (stop_waiting) throw stopped();
}

void Run::heed_note() const {
  if (note_waiting && !rebuilding) throw Noted{};
}

}  // namespace coatcheck
