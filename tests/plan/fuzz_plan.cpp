// Any text is refused or lowered, and the program of a plan that compiles also compiles.

#include <quickjs/quickjs.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "plan/lower.hpp"
#include "plan/start.hpp"

namespace {

bool compiles(const boost::json::string& source) {
  JSRuntime* runtime = JS_NewRuntime();
  JS_SetMaxStackSize(runtime, std::size_t{4} << 20);
  JSContext* context = JS_NewContext(runtime);
  const JSValue code = JS_Eval(context, source.c_str(), source.size(), "plan", JS_EVAL_FLAG_COMPILE_ONLY);
  const bool valid = JS_IsException(code) == 0;
  JS_FreeValue(context, code);
  JS_FreeContext(context);
  JS_FreeRuntime(runtime);
  return valid;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace coatcheck;
  // A form feed parts an earlier attempt from the plan.
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::size_t split = text.find('\f');
  try {
    JsonArray earlier;
    if (split != std::string_view::npos) {
      const Json first = parse_json(plan::lower_message(plan::start_message(text.substr(0, split))));
      if (first.as_object().contains("refused") || !compiles(first.at("check").at(0).as_string())) return 0;
      earlier.push_back(
          JsonObject{{"plan", text.substr(0, split)}, {"first", 0}, {"done", 1}, {"replies", JsonArray()}});
    }
    const Json lowered =
        parse_json(plan::lower_message(plan::start_message(text.substr(split + 1), earlier)));
    if (lowered.as_object().contains("refused") || !compiles(lowered.at("check").at(0).as_string())) return 0;
    if (compiles(lowered.at("program").as_string())) return 0;
    std::cerr << std::string_view(lowered.at("program").as_string()) << '\n';
    std::abort();
  } catch (const Error&) {
    return -1;  // Not UTF-8.
  }
}
