#include <algorithm>

#include "coatcheck/json.hpp"
#include "plan/lower.hpp"
#include "worker/channel.hpp"
#include "worker/engine.hpp"
#include "worker/role.hpp"

extern "C" const std::uint8_t guest_bytecode[];
extern "C" const std::uint32_t guest_bytecode_size;

namespace coatcheck::worker {
namespace {

class Guest : public Role {
 public:
  explicit Guest(std::size_t memory_limit)
      : engine_({guest_bytecode, guest_bytecode_size}, memory_limit),
        start_(engine_.exported("guest", "start")),
        resume_(engine_.exported("guest", "resume")) {
    engine_.save();
  }

  std::string reply(const std::string& message) override {
    JSContext* context = engine_.context();
    if (message.starts_with(R"({"replies")")) {
      return take_text(context, engine_.call(resume_, new_string(context, message)));
    }
    engine_.reset();
    std::string lowered = plan::lower_message(message);
    const JsonObject parts = parse_json(lowered).as_object();
    if (parts.contains("refused")) return lowered;
    for (const Json& check : parts.at("check").as_array()) {
      const JSValue compiled = evaluate(check.as_string(), JS_EVAL_FLAG_COMPILE_ONLY);
      if (JS_IsException(compiled)) return syntax_refusal(JS_GetException(context));
      JS_FreeValue(context, compiled);
    }
    const JSValue program = engine_.checked(evaluate(parts.at("program").as_string(), 0));
    std::string reply = take_text(context, engine_.call(start_, program));
    // A refusal's message goes to the planner, so it must never come from code that has run.
    if (parse_json(reply).as_object().contains("refused")) send_fault("a running plan sent a refusal");
    return reply;
  }

  void rest() override { engine_.heap().trim(); }

 private:
  JSValue evaluate(const boost::json::string& source, int flags) {
    return JS_Eval(engine_.context(), source.c_str(), source.size(), "plan", JS_EVAL_TYPE_GLOBAL | flags);
  }

  std::string syntax_refusal(JSValue error) {
    JSContext* context = engine_.context();
    std::int32_t line = 0;
    JS_ToInt32(context, &line, JS_GetPropertyStr(context, error, "lineNumber"));
    // QuickJS cuts a long message at a byte, and may quote half a surrogate pair.
    const JSValue message = JS_GetPropertyStr(context, error, "message");
    const JSValue quoted = engine_.checked(JS_JSONStringify(context, message, JS_UNDEFINED, JS_UNDEFINED));
    const JsonObject refusal{{"status", "PLAN_SYNTAX"},
                             {"line", std::max(line, 1)},
                             {"message", parse_json(text_of(context, quoted))}};
    return to_text(JsonObject{{"refused", refusal}});
  }

  Engine engine_;
  JSValue start_;
  JSValue resume_;
};

}  // namespace

std::unique_ptr<Role> make_guest(std::size_t memory_limit) { return std::make_unique<Guest>(memory_limit); }

}  // namespace coatcheck::worker
