#include "wire/workers.hpp"

#include <algorithm>
#include <cmath>

#include "url/text.hpp"

namespace coatcheck {
namespace {

bool is_sum(std::string_view code, std::size_t terms) {
  std::string sum = "$=>$(0)";
  for (std::size_t i = 1; i < terms; ++i) sum += "+$(" + std::to_string(i) + ")";
  return terms > 0 && code == sum;
}

bool is_template(std::string_view code, std::size_t terms) {
  std::string text = "$=>`";
  for (std::size_t i = 0; i < terms; ++i) text += "${$(" + std::to_string(i) + ")}";
  return code == text + '`';
}

/// Whether JavaScript would write it as C++ does.
bool is_whole(const Json& json) {
  constexpr std::int64_t most = std::int64_t{1} << 53;
  return json.is_int64() && json.get_int64() > -most && json.get_int64() < most;
}

JsonObject worker_limits(const Limits& limits) {
  return {{"depth", limits.plan_depth},
          {"commands", limits.commands},
          {"ms", limits.compute_ms},
          {"bytes", limits.compute_bytes}};
}

}  // namespace

std::optional<Json> plain_sum(const Computation& computation, std::string_view code) {
  const bool adds = code.starts_with("$=>$") && is_sum(code, computation.inputs.size());
  if (!adds && !(code.starts_with("$=>`") && is_template(code, computation.inputs.size())))
    return std::nullopt;
  const auto followed = [](const Json& path) { return path.get_array().empty(); };
  if (!std::ranges::all_of(computation.paths, followed)) return std::nullopt;
  const auto all_are = [&](auto is_kind) {
    return std::ranges::all_of(computation.inputs, [&](const Value& term) {
      return term.type() == Value::Type::scalar && is_kind(term.json());
    });
  };
  if (all_are([&](const Json& term) { return term.is_string() || (!adds && is_whole(term)); })) {
    boost::json::string text;
    text.reserve(computation.bytes);
    for (const Value& term : computation.inputs) {
      const Json& json = term.json();
      json.is_string() ? text.append(json.get_string()) : text.append(std::to_string(json.get_int64()));
    }
    return Json(std::move(text));
  }
  if (!adds || !all_are([](const Json& term) { return term.is_number(); })) return std::nullopt;
  double sum = -0.0;
  for (const Value& term : computation.inputs) sum += term.json().to_number<double>();
  const bool whole = sum == std::trunc(sum) && std::abs(sum) < 0x1p53 && !(sum == 0 && std::signbit(sum));
  return whole ? Json(static_cast<std::int64_t>(sum)) : Json(sum);
}

void fail_unsupported(const Json& what) {
  const auto refuse = [](Advice::Literal advice) { fail(Status::plan_unsupported, Advice(advice)); };
  if (what == "function")
    refuse("A function can't be kept in data. Declare it with `const` or `function`, and call it.");
  if (what == "cycle") refuse("An object can't hold itself. Keep an id or an index in its place.");
  if (what == "builtin") {
    refuse(
        R"(That built-in is not available for these values. Use toLocaleString only with "en-US" or "en-GB" and no )"
        "timeZone, or toFixed or toISOString; sort text with sort() alone, and write dates as ISO 8601.");
  }
  fail(Status::plan_unsupported,
       Advice("Keep only plain data, Dates, Maps and Sets in variables. Spread an iterator "
              "into an array, and use an object in place of a class."));
}

std::string plan_message(const std::string& plan, Ticket first, const JsonArray& earlier,
                         const std::vector<const ToolSpec*>& tools, const Limits& limits) {
  JsonArray names;
  JsonArray reads;
  for (const ToolSpec* tool : tools) {
    names.emplace_back(tool->name);
    if (!tool->contract.is_effect()) reads.emplace_back(tool->name);
  }
  return to_text(JsonObject{{"plan", plan},
                            {"first", static_cast<std::size_t>(first)},
                            {"earlier", earlier},
                            {"tools", std::move(names)},
                            {"reads", std::move(reads)},
                            {"limits", worker_limits(limits)}});
}

// No code has run yet, so the message is the lowering's, about text that the planner wrote itself.
void fail_refused(const Json& refusal, std::size_t line) {
  Status status = Status::plan_unsupported;
  for (const Status known : {Status::plan_syntax, Status::unknown_tool, Status::limit}) {
    if (refusal.at("status") == name_of(known)) status = known;
  }
  const std::string message = text::escape_line(refusal.at("message").as_string().subview(0, 1000));
  fail(status, Advice("Line ") + line + ": " + Advice::vouched(message));
}

std::string realm_fields(std::string_view code, const JsonArray& paths, bool writes, std::int64_t now_ms,
                         std::string_view seed, const Limits& limits) {
  JsonObject fields(8);
  fields["code"] = code;
  fields["paths"] = paths;
  fields["writes"] = writes;
  fields["now"] = now_ms;
  fields["seed"] = seed;
  fields["limits"] = worker_limits(limits);
  return to_text(std::move(fields));
}

}  // namespace coatcheck
