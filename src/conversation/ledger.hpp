#pragma once

#include <map>
#include <optional>
#include <string>

#include "kernel/call.hpp"

namespace coatcheck {

/// The causes of `maybe-done`.
namespace cause {
inline constexpr const char* interrupted = "interrupted";  ///< The call had started, and no reply came.
inline constexpr const char* same_viewer = "same-viewer";  ///< Another plan sent to one of these people.
inline constexpr const char* same_call = "same-call";      ///< Another plan made this call, `content` aside.
inline constexpr const char* lost_track = "lost-track";    ///< A resume can't tell what this tool has done.
}  // namespace cause

/// The effects that the plans of one turn have started. It only ever adds a reason to a card.
class Ledger {
 public:
  /// Why `call` may repeat an effect of another plan than `plan`, or null.
  [[nodiscard]] const char* doubt(const Call& call, const People& viewers, std::size_t plan) const;
  void start(const Call& call, const People& viewers, std::size_t plan);

  /// The tools with a call that got no reply, and that the user has not answered a card for since.
  std::set<std::string> interrupted;

 private:
  /// For each tool that sends, and each other effect less its `content`: who saw it, by plan.
  std::map<std::string, std::map<std::size_t, People>> started_;
};

}  // namespace coatcheck
