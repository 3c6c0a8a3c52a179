#include "conversation/wording.hpp"

#include "conversation/suggestion.hpp"
#include "kernel/results.hpp"
#include "url/answer.hpp"

namespace coatcheck {

std::string describe(const Fault& fault, std::size_t line) {
  constexpr std::size_t longest_detail = 2000;
  std::string text = fault.advice.text();
  // In these, the first sentence says what happened, and the rest is for the planner.
  const bool ran = fault.status == Status::compute_failed || fault.status == Status::tool_failed ||
                   fault.status == Status::reader_no_answer;
  if (const std::size_t end = text.find(". "); ran && end != std::string::npos) text.resize(end + 1);
  if (line > 0 && !text.starts_with("Line ")) text = "Line " + std::to_string(line) + ": " + text;
  if (!fault.detail.empty()) text += " " + unpadded(std::string_view(fault.detail).substr(0, longest_detail));
  // A detail may be an outsider's text, so no link in it stays. But the cause of a model's failure is the
  // host's own, and often names the server's address.
  return url::safe_text(text, [&](std::string_view /*url*/) { return fault.status == Status::model_failed; });
}

void present(Run& run, const Value& answer, Result& result) {
  const Label label = answer.whole_label();
  result.answer = answer.to_json();
  result.label = save_label(label);
  const auto may_stay = [&](std::string_view url) {
    return run.doubts.links.classify(url) != url::Class::composed;
  };
  // A secret may have chosen which links there are, and a preview would tell their hosts.
  const auto links = label.origins().has(OriginSet::restricted) ? url::Links::in_code : url::Links::live;
  const std::string shown = answer.nullish() ? "Done." : display(result.answer);
  result.text = label.trusted() ? url::safe_text(shown) : url::safe_text(shown, may_stay, links);
}

void add_remarks(const Run& run, Result& result) {
  std::string remarks;
  if (!run.skipped.empty()) {
    const std::size_t count = run.skipped.size();
    remarks = "You skipped " + (count == 1 ? "this call" : "these " + std::to_string(count) + " calls") + ":";
  }
  for (const auto& [call, action] : run.skipped) {
    result.skipped.push_back(call);
    remarks += "\n- " + action.substr(0, action.size() - (action.ends_with('?') ? 1 : 0));
  }
  for (const std::string& tool : run.doubts.ledger.interrupted) {
    if (result.status == Status::ok)
      remarks += (remarks.empty() ? "A call of " : "\n\nA call of ") + url::inert_text(tool) +
                 " was cut short. Check whether it went through.";
  }
  // They come first, where nothing in the answer can hide them.
  if (!remarks.empty()) result.text = remarks + "\n\n" + result.text;
  if (!result.permits.empty()) result.text += "\n\nTo allow it in advance, add this to the configuration:";
  for (const Json& permit : result.permits)
    result.text += "\n\n" + url::inert_text(as_toml(permit.as_object()));
}

}  // namespace coatcheck
