#include "guard/request.hpp"

#include <utility>

#include "guard/fields.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

constexpr std::string_view own_fields =
    "messages new_messages system state user_words unattended untrusted subagent approved answer";
/// What is left when an app passes on its request to the model.
constexpr std::string_view ignored_fields =
    "id model tools tool_choice parallel_tool_calls max_tokens max_completion_tokens temperature top_p "
    "stream metadata thinking";

}  // namespace

Request read_request(const Json& request) {
  if (!request.is_object()) return {.fault = "the request is not an object"};
  const bool only_new = !member(request, "new_messages").is_null();
  const Json& messages = member(request, only_new ? "new_messages" : "messages");
  const bool only_answer = messages.is_null() && member(request, "answer").is_string();
  if (!messages.is_array() && !only_answer) return {.fault = "`messages` must be a list"};

  static const JsonArray no_messages;
  auto [items, fault] =
      read_transcript(member(request, "system"), only_answer ? no_messages : messages.get_array());
  Request read{.items = std::move(items), .only_new = only_new || only_answer, .fault = std::move(fault)};
  try {
    if (only_new && !member(request, "messages").is_null())
      throw Error("give `messages` or `new_messages`, not both");
    for (const auto& field : request.get_object()) {
      // A misspelt `untrusted` must not pass unnoticed.
      if (!text::is_listed(field.key(), own_fields) && !text::is_listed(field.key(), ignored_fields)) {
        throw Error("a request has no field `" + text::escape_line(field.key().substr(0, 40)) + "`");
      }
    }
    read.user_words = optional_text(request, "user_words");
    read.answer = optional_text(request, "answer");
    read.unattended = flag(request, "unattended");
    read.untrusted = flag(request, "untrusted");
    read.subagent = flag(request, "subagent");
    for (std::string& id : texts_of(request, "approved")) read.approved.insert(std::move(id));
  } catch (const Error& error) {
    read.fault = error.what();
  }
  return read;
}

}  // namespace coatcheck::guard
