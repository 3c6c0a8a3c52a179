#include "plan/lower.hpp"

#include <deque>

#include "coatcheck/json.hpp"
#include "plan/builtins.hpp"
#include "plan/emitter.hpp"
#include "plan/ending.hpp"
#include "plan/reach.hpp"
#include "plan/refusal.hpp"
#include "plan/writes.hpp"

namespace coatcheck::plan {
namespace {

struct Attempt {
  Attempt(std::string_view source, std::size_t depth_limit) : syntax(source, depth_limit) {}

  Syntax syntax;
  Scopes scopes;
};

/// Lowers the attempts of one turn, oldest first. Each can use the top-level variables of those before it.
class Lowering {
 public:
  Lowering(std::size_t depth_limit, std::vector<std::string> reads)
      : depth_limit_(depth_limit), reads_(std::move(reads)) {}

  /// Returns the plan's generator function. The names of tools are checked if `tools` is given.
  std::string add(std::string_view source, const std::vector<std::string>* tools) {
    Attempt& written = read(source, depth_limit_);
    for (const Node& node : written.syntax.nodes()) {
      check_supported(node);
      check_tool(node, tools);
      stateful_regexes_ = stateful_regexes_ || makes_stateful_regex(node);
    }
    mark_guest(written.syntax, written.scopes);
    const std::optional<std::string> meant = with_answer(written.syntax, reads_);
    Attempt& attempt = meant ? read(*meant, depth_limit_ + kAddedDepth) : written;
    if (meant) mark_guest(attempt.syntax, attempt.scopes);
    mark_for_each(attempt.syntax);
    Node& program = attempt.syntax.program();
    std::string body = Emitter(attempt.scopes, AliasFinder(stateful_regexes_)).plan(program);
    for (const Binding* binding : program.scope->bindings) {
      if (binding->origin != Binding::Origin::attached) inherited_[binding->name] = binding;
    }
    return body;
  }

  /// The last plan as a script, on the same lines.
  [[nodiscard]] std::string script() const {
    return concat("(async function(){", attempts_.back().syntax.source(), "\n})");
  }

 private:
  /// More than `with_answer` adds.
  static constexpr std::size_t kAddedDepth = 10;

  Attempt& read(std::string_view source, std::size_t depth_limit) {
    Attempt& attempt = attempts_.emplace_back(source, depth_limit);
    resolve(attempt.syntax.program(), inherited_, attempt.scopes);
    return attempt;
  }

  std::size_t depth_limit_;
  std::vector<std::string> reads_;
  std::deque<Attempt> attempts_;
  Inherited inherited_;
  bool stateful_regexes_ = false;
};

std::string number(const Json& value) { return std::to_string(value.to_number<std::int64_t>()); }

std::vector<std::string> names(const Json& list) {
  std::vector<std::string> all;
  for (const Json& name : list.as_array()) all.emplace_back(name.as_string());
  return all;
}

Json lower(const Json& message) {
  const Json* reads = message.as_object().if_contains("reads");
  Lowering lowering(message.at("limits").at("depth").to_number<std::size_t>(),
                    names(reads != nullptr ? *reads : JsonArray()));
  std::string program = "[";
  for (const Json& earlier : message.at("earlier").as_array()) {
    try {
      const std::string body = lowering.add(earlier.at("plan").as_string(), nullptr);
      if (const Json* gone = earlier.as_object().if_contains("gone")) {
        program += concat("{gone:", number(*gone), "},\n");
        continue;
      }
      program += concat("{first:", number(earlier.at("first")), ",done:", number(earlier.at("done")),
                        ",replies:", to_text(earlier.at("replies")), ",body:", body, "},\n");
    } catch (const Refusal&) {
      continue;  // It never started, so it left no variable.
    }
  }
  const std::vector<std::string> tools = names(message.at("tools"));
  try {
    const Json* most = message.at("limits").as_object().if_contains("commands");
    const std::string body = lowering.add(message.at("plan").as_string(), &tools);
    program += concat("{first:", number(message.at("first")), most != nullptr ? ",most:" + number(*most) : "",
                      ",body:", body, "}]");
    return JsonObject{{"program", program}, {"check", JsonArray{Json(lowering.script())}}};
  } catch (const Refusal& refusal) {
    return JsonObject{
        {"refused",
         JsonObject{{"status", refusal.status}, {"line", refusal.line}, {"message", refusal.what()}}}};
  }
}

}  // namespace

std::string lower_message(std::string_view start_message) {
  try {
    return to_text(lower(parse_json(start_message)));
  } catch (const boost::system::system_error& error) {
    throw Error(concat("The message that starts a plan is malformed: ", error.code().message()));
  }
}

}  // namespace coatcheck::plan
