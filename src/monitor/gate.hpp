#pragma once

#include "monitor/walk.hpp"

namespace coatcheck {

/// The reasons that each permit took off a call.
using Permitted = std::map<const Permit*, std::vector<Finding>>;

/// The gate, for one call. An escort works it, and no order of these methods lets out a call with a reason
/// against it, but for a permit or the user's yes.
class Gate {
 public:
  Gate(Walk& walk, const ToolSpec& tool, Call call);

  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] const OriginSet& context() const { return walk_.store.context(); }
  [[nodiscard]] std::size_t plan() const { return walk_.plan; }
  [[nodiscard]] const Ahead& ahead() const { return walk_.ahead; }
  /// Whether it is a read that nobody but the user sees.
  [[nodiscard]] bool only_user_sees() const;

  /// Finds the rule's reasons, adds `more`, and takes off those that a permit covers. It spends nothing.
  Task<void> judge(std::vector<Finding> more);
  void add_reason(Finding finding) { decision_.findings.push_back(std::move(finding)); }
  [[nodiscard]] const Decision& decision() const { return decision_; }
  [[nodiscard]] const Permitted& permitted() const { return permitted_; }
  /// Stands for the call with its reasons, as a card gives them.
  [[nodiscard]] std::string binding() const;

  /// Adds a grant for each call on this call's card that the user said yes or skip to.
  void hear(const Receipt& shown, const Receipt& said);
  void lapse() { walk_.books.lapse(); }
  /// Uses up the user's first word on this call. A yes that was given for other reasons is void.
  std::optional<Grant> take_grant();

  /// Counts the call against permits and excuses.
  void spend();
  /// The only way to a tool. It spends, and uses up the judgement. Ends the turn if the call may not go out.
  [[nodiscard]] CallTool release();
  /// Labels the reply. Throws `Fault` for a failure.
  Task<void> take(const Receipt& receipt);
  /// The call is not made. If the user skipped it, an earlier result of the same call stands in.
  void pass_over();
  /// Gone, until there is one.
  [[nodiscard]] const Value& result() const { return result_; }

  const ToolSpec& tool;
  const std::string key;  ///< Stands for the tool and the arguments, in any order.

 private:
  enum class Stage : std::uint8_t { unjudged, judged, approved, skipped };

  friend Task<Value> call_tool(Walk& walk, const ToolSpec& tool, Value arguments);
  [[nodiscard]] std::string request_key() const;

  Walk& walk_;
  Call call_;
  const Pickers pickers_;  ///< As they were before this call.
  Stage stage_ = Stage::unjudged;
  bool released_ = false;
  bool settled_ = false;  ///< It has its reply, or may be left out.
  Decision decision_;
  Permitted permitted_;
  Value result_ = Value::gone();
};

/// Checks the arguments and has the escort take the call to its gate. Returns the labelled result, or throws
/// `Fault`.
Task<Value> call_tool(Walk& walk, const ToolSpec& tool, Value arguments);

}  // namespace coatcheck
