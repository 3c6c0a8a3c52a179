#include "host/callbacks.hpp"

#include <exception>
#include <utility>
#include <variant>

namespace coatcheck {

std::string current_error_text() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

Callbacks::Callbacks(Options options)
    : planner_(std::move(options.planner)),
      reader_(std::move(options.reader)),
      delegate_(std::move(options.delegate)),
      on_card_(std::move(options.on_card)),
      on_event_(std::move(options.on_event)) {
  for (Tool& tool : options.tools) {
    if (!tool.call) throw Error("the tool " + tool.name + " has no `call`");
    std::string name = tool.name;
    tools_.emplace(std::move(name), std::move(tool));
  }
}

Reply Callbacks::serve(const Request& request, const std::stop_token& closed) const {
  try {
    if (const auto* call = std::get_if<CallTool>(&request)) {
      return tools_.at(call->tool).call(call->arguments, closed);
    }
    if (const auto* question = std::get_if<AskModel>(&request)) return ask(*question, closed);
    return ask(std::get<AskContract>(request));
  } catch (const TooDeep& error) {
    return Failure{.message = error.what(), .over_limit = true};
  } catch (const PromptTooLong& error) {
    return Failure{.message = error.what(), .over_limit = std::holds_alternative<AskModel>(request)};
  } catch (...) {
    return Failure{.message = current_error_text()};
  }
}

CardAnswer Callbacks::show(const Card& card, const std::stop_token& closed) const {
  return on_card_(card, closed);
}

void Callbacks::report(const JsonObject& event) const {
  if (on_event_) on_event_(event);
}

Json Callbacks::ask(const AskModel& question, const std::stop_token& closed) const {
  const Model& reader = reader_ ? reader_ : planner_;
  const Model& model = question.role == AskModel::Role::planner                 ? planner_
                       : question.role == AskModel::Role::delegate && delegate_ ? delegate_
                                                                                : reader;
  if (!model) throw Error("no model is configured");
  const ModelReply reply = model(question.prompt, closed);
  return JsonObject{{"text", reply.text},
                    {"usage", JsonObject{{"input_tokens", reply.usage.input_tokens},
                                         {"output_tokens", reply.usage.output_tokens},
                                         {"cached_tokens", reply.usage.cached_tokens}}}};
}

Json Callbacks::ask(const AskContract& question) const {
  const Tool& tool = tools_.at(question.tool);
  if (question.key == "readers") return tool.readers(question.result, question.arguments);
  if (question.key == "says") return Json(tool.says(question.arguments));
  return question.key == "audience" ? tool.audience(question.arguments) : tool.carries(question.arguments);
}

}  // namespace coatcheck
