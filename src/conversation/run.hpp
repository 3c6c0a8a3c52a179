#pragma once

// The state that the parts of the machine share, by how long it lasts.

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "conversation/course.hpp"
#include "conversation/early.hpp"
#include "conversation/excerpts.hpp"
#include "conversation/journal.hpp"
#include "conversation/links.hpp"
#include "conversation/setup.hpp"
#include "conversation/task.hpp"
#include "kernel/ledger.hpp"
#include "kernel/permit.hpp"
#include "kernel/store.hpp"

namespace coatcheck {

/// Thrown where a note takes effect.
struct Noted {};

[[nodiscard]] inline Fault stopped() { return {Status::stopped, Advice("Stopped.")}; }

/// A whole conversation.
struct Session {
  explicit Session(Setup given);

  /// Brings the saved journal up to date, if there is one. Both throw `Fault` if that fails or a stop came.
  Task<void> write_journal(WriteJournal::How how = WriteJournal::How::append);
  /// Makes the journal durable, and then the state.
  Task<void> save();
  /// Forgets the open card.
  void close_card();
  /// Has the host replace the guest.
  Task<void> drop_guest();

  const Setup setup;
  const std::vector<Permit> permits;
  Channel channel;
  Record record;
  Journal journal;
  Origins origins;
  /// What the guest has been sent: nothing, only turns' first plans (which are public), or more.
  enum class Told : std::uint8_t { nothing, first_plans, more } guest_told = Told::nothing;
  const void* guest_owner = nullptr;  ///< The `Guest` that has sent it all that it knows, if one has.
  std::size_t cards_made = 0;

  /// From a `begin` or `resume` to its result.
  struct Visit {
    Resumption given;
    Result result;             ///< Its usage, permit and card are filled in on the way.
    std::optional<Card> card;  ///< The open one.
    bool stop_waiting = false;
    bool cut_short = false;  ///< It is blocked by the machine, such as a full disk, and can be resumed.
    bool ending = false;
  } visit;

 private:
  Task<void> write(Request request);
};

/// The user's word on one call that has not been made yet.
struct Grant {
  std::string call;     ///< A fingerprint of the tool and the arguments.
  std::string binding;  ///< One of those and the reasons. Empty for a skip, which holds whatever they are.
  Json arguments;       ///< Those that the user reworded, or null.
  std::string action;   ///< The first line of its card.
};

/// What calls change besides the store. Looking ahead works on a copy, and so spends nothing.
struct Books {
  Ledger ledger;
  Links links;
  Pickers pickers;
  Spent spent;
  std::deque<Grant> grants;
  bool wrote_hidden = false;
};

/// One pass through a turn: its journal first, if it has one, and on from there.
struct Run {
  enum class Moment : bool { in_a_plan, between_plans };

  /// `start` is the journal's first entry.
  Run(Session& within, const Json& start);
  /// What a run needs in order to start from where the saved record stands.
  [[nodiscard]] static Json start_from(const Session& session, const std::map<std::string, Input>& inputs,
                                       Course::Footing footing);

  /// Puts where the turn stands into the record, unless the record is further on.
  void publish();
  Task<void> save();
  /// Throws `Noted` if a note is due.
  void heed_notes() const;
  /// Makes the notes that are due the user's words.
  void take_notes(Moment moment);
  /// Journals a worker's limit or crash. In a replay, where it did not strike before, it cuts the turn short.
  void strike(const std::string& place, const Reply& reply);
  /// Ends the turn if it was resumed with a no that no card has taken.
  void heed_no() const;
  /// A progress event or an audit line.
  void report(JsonObject event);
  [[nodiscard]] Value answers();

  Session& session;
  const Setup& setup;
  Channel& channel;
  Journal& journal;
  Standing past;  ///< What it started from, less the turn.
  TurnRecord turn;
  User user;
  Store store;
  Books books;
  Course course;
  Early early;
  Preloads preloads;
  Value inputs;
  std::map<std::string, Value> finished;                 ///< The results of effects, by `Grant::call`.
  std::vector<std::pair<Skipped, std::string>> skipped;  ///< With their actions.
  std::size_t commands = 0;  ///< Of all its plans. It places notes and limits in the journal.
  std::size_t delegate_plans = 0;
  std::size_t also_ignored = 0;  ///< Cards in a row whose later calls got no answer.

 private:
  void hear(const TurnRecord& from, const std::string& words);
  [[nodiscard]] std::string place_of(Moment moment) const;
  [[nodiscard]] bool note_is_due(Moment moment) const;

  std::optional<Value> answers_;
};

/// Going through one plan's commands: for real, or ahead of time on a fork of the store.
struct Walk {
  enum class Pace : std::uint8_t {
    real,
    look,  ///< Before a card, to find the later calls that would raise one. It waits for reads and questions.
    scout,  ///< To open the reads and questions that can run side by side. It waits for none.
  };
  /// A later call that would raise a card.
  struct Foreseen {
    Card card;
    Grant grant;
  };

  [[nodiscard]] bool real() const { return pace == Pace::real; }

  Run& run;
  Store& store;
  Books& books;
  std::size_t plan = 0;                ///< Unique in the turn.
  std::vector<const ToolSpec*> tools;  ///< Those that it may call.
  std::optional<Value> documents;      ///< Set if a delegate wrote the plan.
  Pace pace = Pace::real;
  /// Walks on from the command under way, at another pace.
  std::function<Task<std::vector<Foreseen>>(Pace)> ahead;

  // For a walk ahead.
  std::map<std::string, std::size_t> passed;  ///< How many early requests with each key are behind it.
  std::size_t opened = 0;
  bool looks_past_effects = false;  ///< It reads what a card needs, though an effect may yet change that.
  /// It has done so. If it then comes to the same question or call again, it is in a loop that an effect
  /// would end.
  bool read_too_soon = false;
  bool past_effect = false;
  std::vector<Foreseen> foreseen;
};

/// A request whose reply goes into the journal.
struct Errand {
  std::string key;  ///< Stands for the request. See `is_question`.
  Channel::Lane lane;
  std::function<Request()> request;
};

/// The reply: from the journal, from a request that was opened early, or from a new one. It is null for a
/// scout that would have to wait. A model's failure ends the turn.
Task<const Reply*> obtain(Walk& walk, const Errand& errand);

}  // namespace coatcheck
