#pragma once

// The saved state: docs/conversations.md. It has no room for a value, an origin's name or an approval, and
// does not grow with a turn's calls.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernel/fault.hpp"

namespace coatcheck {

/// How many earlier turns a conversation remembers.
inline constexpr std::size_t turns_kept = 20;

struct PlanRecord {
  std::string text;
  bool ran = false;          ///< It got past the checks before its start.
  std::size_t commands = 0;  ///< How many were carried out.
  /// How it gave way to the next plan: with a failure, or with `ok` for a note.
  std::optional<Status> ended;
  bool grown = false;  ///< The context at its end held an untrusted or hidden origin.
  Advice report;       ///< What the planner was told of it.
};

struct NoteRecord {
  std::string text;
  std::size_t after_plans = 0;
};

struct TurnRecord {
  std::string sentence;
  bool unattended = false;
  std::int64_t started_ms = 0;
  std::string salt;                 ///< With the key, it decides what `Math.random` gives.
  std::vector<std::string> inputs;  ///< Identifiers.
  Json answer_schema;
  std::vector<NoteRecord> notes;
  std::vector<PlanRecord> plans;  ///< Of an earlier turn, only the first.
  bool answered = false;          ///< It ended as `ok`.
  std::set<std::string> called;   ///< The tools whose effects it started before its context mattered.
  bool called_known = true;       ///< False if its context came to matter, so that it may have called more.
};

/// How far the last turn got, for a resume with no journal.
struct Progress {
  std::size_t marks = 0;      ///< The effects that were started, and the plans that gave way to another.
  std::string trail;          ///< A keyed digest of those, and of every reply before the last of them.
  bool settled = true;        ///< The last effect gave a result.
  bool has_questions = true;  ///< Version 1 left the models' replies out of the trail.
  std::string last_frame;     ///< A keyed digest of the last effect, `content` aside.
  std::map<std::string, std::size_t> effects;  ///< How many were started, by tool.
};

/// What the last turn has spent, so that no resume refills it.
struct Spent {
  std::map<std::string, std::size_t> permits;  ///< By `Permit::id`.
  std::size_t delegations = 0;
  bool excuses = false;  ///< A private origin has had a say in a computed recipient.
};

/// The last turn, as a run of it finds it and leaves it.
struct Standing {
  TurnRecord turn;
  Progress progress;
  Spent spent;
  std::string asked;          ///< The tool whose card is open or parked.
  bool wrote_hidden = false;  ///< Some turn has made an effect with hidden content.
};

/// What a turn's planner may know of those before it.
struct History {
  std::size_t turns = 0;            ///< How many there have been.
  std::vector<TurnRecord> earlier;  ///< Those before the last, as far as they are kept.
};

struct Record : History {
  /// Makes `turn` the last. Of the one before, only the first plan stays: it alone was written with no
  /// context.
  void begin(TurnRecord turn);

  Standing last;
  bool unfinished = false;         ///< The last turn can be resumed.
  std::vector<std::string> notes;  ///< Those that have not taken effect yet.
  std::string card;                ///< The id of the card that is open or parked.
  std::string card_digest;         ///< Keyed, of its call and reasons.
  std::string journal;             ///< The journal's head when this was saved.
};

}  // namespace coatcheck
