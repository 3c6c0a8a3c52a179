#include "prompts/planner_view.hpp"

namespace coatcheck {
namespace {

Advice describe(const Step& step) {
  Advice text =
      Advice("#") + static_cast<std::size_t>(step.ticket) + " = " + Advice::vouched(name_of(step.op));
  if (!step.tool.text().empty()) text = text + " " + step.tool;
  for (const Ticket input : step.inputs) text = text + " #" + static_cast<std::size_t>(input);
  return text + " at line " + step.line + ", column " + step.column + ": " +
         Advice::vouched(name_of(step.status));
}

}  // namespace

void PlannerView::add(Step step) {
  constexpr std::size_t kept = 40;
  if (step.op != Op::run && step.op != Op::extract && step.op != Op::delegate) return;
  steps_.push_back(std::move(step));
  if (steps_.size() <= kept) return;
  steps_.pop_front();
  ++left_out_;
}

void PlannerView::fail(const Fault& fault, const Step* at) {
  failure_ = Advice("The plan failed with ") + Advice::vouched(name_of(fault.status)) + ". " + fault.advice;
  if (at == nullptr) return;
  steps_.push_back(*at);
  steps_.back().status = fault.status;
}

Advice PlannerView::report() const {
  Advice text = failure_.text().empty() ? Advice("The user interrupted the plan.") : failure_;
  if (steps_.empty()) return text + "\nIt called no tool.";
  text = text + "\nWhat ran:";
  if (left_out_ > 0) text = text + "\n(" + left_out_ + " earlier calls)";
  for (const Step& step : steps_) text = text + "\n" + describe(step);
  return text;
}

Advice tools_named(const std::map<std::string, std::size_t>& effects) {
  Advice text;
  for (const auto& [tool, count] : effects) text = text + " " + Advice::vouched(tool) + " (" + count + ")";
  return text;
}

Advice cut_short_notice(const std::set<std::string>& tools) {
  Advice text;
  for (const std::string& tool : tools)
    text =
        text + "\nA call of " + Advice::vouched(tool) + " had started, and may or may not have gone through.";
  return text;
}

}  // namespace coatcheck
