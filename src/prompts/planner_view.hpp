#pragma once

#include <deque>

#include "kernel/step.hpp"

namespace coatcheck {

/// How one attempt went, as the planner is told.
class PlannerView {
 public:
  /// Keeps the latest calls and reader questions.
  void add(Step step);
  /// `at` is the command that failed, if one did.
  void fail(const Fault& fault, const Step* at);
  /// Without a failure, a note interrupted the plan.
  [[nodiscard]] Advice report() const;

 private:
  std::deque<Step> steps_;
  std::size_t left_out_ = 0;
  Advice failure_;
};

/// Such as " sendMail (2) pay (1)".
[[nodiscard]] Advice tools_named(const std::map<std::string, std::size_t>& effects);

/// For the tools with a call that got no reply.
[[nodiscard]] Advice cut_short_notice(const std::set<std::string>& tools);

}  // namespace coatcheck
