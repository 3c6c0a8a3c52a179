#include "monitor/messages.hpp"

#include "kernel/fault.hpp"

namespace coatcheck {

const Reply& Receipt::reply_to(std::string_view wanted_kind, std::string_view wanted_key) const {
  if (kind == wanted_kind && key == wanted_key) return reply;
  fail(Status::blocked, Advice("A reply came back for another request."));
}

std::string Receipt::line() const {
  constexpr std::size_t deepest = 900;  // Past every limit, and within what can be parsed again.
  const Json* value = std::get_if<Json>(&reply);
  if (value != nullptr && measure(*value).depth <= deepest)
    return '[' + to_text(Json(kind)) + ',' + to_text(Json(key)) + ',' + to_text(*value) + ']';
  const Failure failure = value != nullptr ? Failure{"", true} : std::get<Failure>(reply);
  return to_text(JsonArray{kind, key, failure.message, failure.over_limit});
}

Receipt Receipt::in_line(Json line) {
  const auto text = [&](std::size_t place) { return std::string(line.at(place).as_string()); };
  if (line.as_array().size() > 3) return {text(0), text(1), Failure{text(2), line.at(3).as_bool()}};
  return {text(0), text(1), std::move(line.at(2))};
}

}  // namespace coatcheck
