#include "worker/realm_host.hpp"

#include <boost/json/serialize.hpp>
#include <cmath>
#include <ctime>
#include <string>

#include "worker/engine.hpp"
#include "worker/url_parts.hpp"

namespace coatcheck::worker {
namespace {

JSValue utc_offset(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  double time = 0;
  if (JS_ToFloat64(context, &time, arguments[0]) != 0) return JS_EXCEPTION;
  std::tm local{};
  if (std::abs(time) < 1e16) {
    const auto seconds = static_cast<std::time_t>(std::floor(time / 1000));
    ::localtime_r(&seconds, &local);
  }
  return JS_NewInt64(context, local.tm_gmtoff * 1000);
}

JSValue url(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  const auto text = [&](int index) -> std::optional<std::string> {
    if (JS_IsUndefined(arguments[index])) return std::nullopt;
    return text_of(context, arguments[index]);
  };
  const std::optional<std::string> parts =
      url_parts(text(0).value_or(""), text(1), text(2), text(3).value_or(""));
  return parts ? new_string(context, *parts) : JS_UNDEFINED;
}

JSValue quote(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  return new_string(context, boost::json::serialize(std::string_view(text_of(context, arguments[0]))));
}

}  // namespace

JSValue new_realm_host(JSContext* context, std::string_view time_zone) {
  const JSValue host = JS_NewObject(context);
  JS_SetPropertyStr(context, host, "timeZone", new_string(context, time_zone));
  // QuickJS pads the arguments with `undefined` up to the length given here.
  JS_SetPropertyStr(context, host, "utcOffset", JS_NewCFunction(context, utc_offset, "utcOffset", 1));
  JS_SetPropertyStr(context, host, "url", JS_NewCFunction(context, url, "url", 4));
  JS_SetPropertyStr(context, host, "quote", JS_NewCFunction(context, quote, "quote", 1));
  return host;
}

}  // namespace coatcheck::worker
