#pragma once

// The saved state: docs/conversations.md. It has no room for a value, an origin's name or an approval.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/fault.hpp"
#include "kernel/ledger.hpp"
#include "kernel/links.hpp"

namespace coatcheck {

struct PlanRecord {
  std::string text;
  bool ran = false;          ///< It got past the checks before its start.
  std::size_t commands = 0;  ///< How many were carried out.
  /// How it gave way to the next plan: with a failure, or with `ok` for a note.
  std::optional<Status> ended;
  bool grown = false;           ///< The context at its end held an untrusted or hidden origin.
  std::size_t first_entry = 0;  ///< The size of the ledger when it was written.
  std::string marks;            ///< Keyed digests of the path that it took: before each call, and at its end.
  Advice report;                ///< What the planner was told of it.
  bool strayed = false;         ///< Its last rebuild left its path. Not saved.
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
  std::vector<NoteRecord> notes;
  std::vector<PlanRecord> plans;  ///< Of an earlier turn, only the first.
};

struct Record {
  std::vector<TurnRecord> turns;
  bool unfinished = false;            ///< The last turn can be resumed.
  Links::Excuses excuses;             ///< Of that turn.
  std::vector<Ledger::Entry> ledger;  ///< Of that turn.
};

/// JSON, sealed with `key` against edits.
[[nodiscard]] std::string save_record(const Record& record, std::string_view key);
/// Throws `Error`, with the cause, unless `save_record` made `saved` under `key`.
[[nodiscard]] Record open_record(std::string_view saved, std::string_view key);

}  // namespace coatcheck
