#include "plan/lower.hpp"

#include <deque>

#include "coatcheck/json.hpp"
#include "plan/builtins.hpp"
#include "plan/emitter.hpp"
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
  explicit Lowering(std::size_t depth_limit) : depth_limit_(depth_limit) {}

  /// Returns the plan's generator function. The names of tools are checked if `tools` is given.
  std::string add(std::string_view source, const std::vector<std::string>* tools) {
    Attempt& attempt = attempts_.emplace_back(source, depth_limit_);
    Node& program = attempt.syntax.program();
    resolve(program, inherited_, attempt.scopes);
    for (const Node& node : attempt.syntax.nodes()) {
      check_supported(node);
      check_tool(node, tools);
      stateful_regexes_ = stateful_regexes_ || makes_stateful_regex(node);
    }
    mark_guest(attempt.syntax, attempt.scopes);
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
  std::size_t depth_limit_;
  std::deque<Attempt> attempts_;
  Inherited inherited_;
  bool stateful_regexes_ = false;
};

std::string number(const Json& value) { return std::to_string(value.to_number<std::int64_t>()); }

Json lower(const Json& message) {
  Lowering lowering(message.at("limits").at("depth").to_number<std::size_t>());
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
  std::vector<std::string> tools;
  for (const Json& tool : message.at("tools").as_array()) tools.emplace_back(tool.as_string());
  try {
    const std::string body = lowering.add(message.at("plan").as_string(), &tools);
    program += concat("{first:", number(message.at("first")), ",body:", body, "}]");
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
