#pragma once

// What a resume falls back on when it has no journal: docs/conversations.md.

#include "kernel/call.hpp"
#include "kernel/record.hpp"

namespace coatcheck {

/// Keeps a turn's `Progress`. A run that starts from some progress first retraces it: it reads and asks
/// again, passes over effects, and at the last mark compares the trail. Throws `Diverged` if that differs.
class Course {
 public:
  enum class Footing : bool { retrace, lost };

  /// With an empty key, no trail is kept.
  Course(Progress past, Footing footing, std::string key);

  [[nodiscard]] const Progress& progress() const { return now_; }
  [[nodiscard]] bool lost() const { return lost_; }
  [[nodiscard]] bool retracing() const { return now_.marks < past_.marks; }
  /// Whether the last effect before the resume gave a result.
  [[nodiscard]] bool was_settled() const { return past_.settled; }

  void read(const std::string& tool, const Json& arguments, const Value& result);
  void heard(const Json& from_model);
  void start(const Call& call);
  void settle(bool has_result);
  void end_plan();

  /// Having lost track: whether the tool has made effects before the resume.
  [[nodiscard]] bool doubts(const std::string& tool) const { return lost_ && past_.effects.contains(tool); }
  /// Whether `call` is the last of them again, `content` aside.
  [[nodiscard]] bool repeats_last(const Call& call) const {
    return lost_ && frame_of(call) == past_.last_frame;
  }
  /// The user has answered for one of them.
  void account_for(const std::string& tool);
  [[nodiscard]] const std::map<std::string, std::size_t>& unaccounted() const { return unaccounted_; }

  /// The same for what is digested already.
  void add(std::string_view digests);
  void start_digested(const std::string& tool, std::string_view arguments);

 private:
  [[nodiscard]] std::string frame_of(const Call& call) const;
  void mark();

  Progress past_;
  Progress now_;
  bool lost_;
  std::string key_;
  std::string trail_;
  std::map<std::string, std::size_t> unaccounted_;
};

/// Each turn has its own, so that two saved states do not show that they made the same call.
[[nodiscard]] std::string trail_key(std::string_view key, std::int64_t started_ms);

/// Version 1 of the state listed each effect with the reads before it. Going through them again gives their
/// trail.
[[nodiscard]] Progress progress_in_version_1(const JsonArray& ledger, const Json& turn, std::string_view key);

}  // namespace coatcheck
