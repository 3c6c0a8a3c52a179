// The module `coatcheck._clients`: model and MCP clients. Its Python types are in _clients.pyi.

#include <chrono>
#include <stop_token>
#include <utility>

#include "clients/connect.hpp"
#include "interpreter_lock.hpp"
#include "options.hpp"

namespace coatcheck::python {
namespace {

struct Stop {
  std::stop_source source;
};

struct BoundModel {
  Model model;
};

struct BoundCall {
  decltype(Tool::call) call;
  std::size_t concurrency;
};

template <typename Action>
auto unlocked(Action action) {
  const Unlocked unlocked;
  return action();
}

std::chrono::milliseconds milliseconds_of(nb::handle number) {
  return std::chrono::milliseconds(nb::cast<std::int64_t>(number));
}

std::map<std::string, std::string> text_map_of(const nb::dict& given) {
  std::map<std::string, std::string> texts;
  for (const auto [key, value] : given) texts.emplace(text_of(key), text_of(value));
  return texts;
}

ModelServer read_model_server(const nb::dict& settings) {
  return {.base_url = text_of(settings["base_url"]),
          .model = text_of(settings["model"]),
          .key = text_of(settings["key"]),
          .max_tokens = nb::cast<std::size_t>(settings["max_tokens"]),
          .timeout = milliseconds_of(settings["timeout"]),
          .max_wait = milliseconds_of(settings["max_wait"]),
          .parameters = from_python(settings["parameters"]).as_object(),
          .headers = text_map_of(nb::dict(settings["headers"])),
          .concurrency = nb::cast<std::size_t>(settings["concurrency"])};
}

McpServer read_mcp_server(nb::handle settings) {
  McpServer server;
  server.name = text_of(settings["name"]);
  server.command = text_of(settings["command"]);
  server.args = texts_of(settings["args"]);
  server.env = text_map_of(nb::dict(settings["env"]));
  server.cwd = bytes_of(settings["cwd"]);
  server.url = text_of(settings["url"]);
  server.headers = text_map_of(nb::dict(settings["headers"]));
  server.prefix = text_of(settings["prefix"]);
  server.contracts = from_python(settings["contracts"]).as_object();
  server.start_timeout = milliseconds_of(settings["start_timeout"]);
  server.call_timeout = milliseconds_of(settings["call_timeout"]);
  server.concurrency = nb::cast<std::size_t>(settings["concurrency"]);
  return server;
}

nb::object ask(const BoundModel& self, nb::handle given, const Stop& stop) {
  Prompt prompt{.system = text_of(given.attr("system")), .schema = from_python(given.attr("schema"))};
  for (const nb::handle message : given.attr("messages")) {
    prompt.messages.push_back({.role = text_of(message[0]), .text = text_of(message[1])});
    for (const nb::handle file : nb::getattr(message, "attachments", nb::tuple())) {
      prompt.messages.back().attachments.push_back({text_of(file[0]), text_of(file[1])});
    }
  }
  const nb::module_ types = nb::module_::import_("coatcheck._models");
  try {
    const auto [text, usage] = unlocked([&] { return self.model(prompt, stop.source.get_token()); });
    return types.attr("ModelReply")(
        to_str(text), types.attr("TokenUsage")(usage.input_tokens, usage.output_tokens, usage.cached_tokens));
  } catch (const PromptTooLong& error) {
    PyErr_SetObject(types.attr("PromptTooLong").ptr(), to_str(error.what()).ptr());
    throw nb::python_error();
  }
}

nb::object call(const BoundCall& self, nb::handle given, const Stop& stop) {
  const Json arguments = from_python(given);
  return to_python(unlocked([&] { return self.call(arguments, stop.source.get_token()); }));
}

nb::object bound(const Model& model) { return model ? nb::cast(BoundModel{model}) : nb::none(); }

nb::list bound(const std::vector<Tool>& tools) {
  nb::list all;
  for (const Tool& tool : tools) {
    const JsonObject described{{"name", tool.name},
                               {"description", tool.description},
                               {"input_schema", tool.input_schema},
                               {"output_schema", tool.output_schema},
                               {"contract", tool.contract}};
    all.append(nb::make_tuple(BoundCall{tool.call, tool.concurrency}, to_python(described)));
  }
  return all;
}

JsonObject to_json(const Limits& limits) {
  return {{"plan_bytes", limits.plan_bytes},
          {"plan_depth", limits.plan_depth},
          {"commands", limits.commands},
          {"tool_calls", limits.tool_calls},
          {"reader_questions", limits.reader_questions},
          {"value_bytes", limits.value_bytes},
          {"value_depth", limits.value_depth},
          {"compute_ms", limits.compute_ms},
          {"compute_bytes", limits.compute_bytes},
          {"turn_bytes", limits.turn_bytes},
          {"attempts", limits.attempts},
          {"delegations", limits.delegations}};
}

nb::tuple start_servers(const nb::dict& settings, const Stop& stop) {
  std::vector<McpServer> servers;
  for (const nb::handle server : settings["servers"]) servers.push_back(read_mcp_server(server));
  JsonArray notices;
  const McpOptions options{.limits = read_limits(nb::dict(settings["limits"])),
                           .on_notice = [&](const std::string& line) { notices.emplace_back(line); },
                           .pins_file = bytes_of(settings["pins_file"]),
                           .accept = texts_of(settings["accept"])};
  const auto tools = unlocked([&] { return mcp_tools(servers, options, stop.source.get_token()); });
  return nb::make_tuple(bound(tools), to_python(Json(notices)));
}

nb::tuple open_config(nb::handle given, const Stop& stop) {
  const std::string path = bytes_of(given);
  JsonArray notices;
  const auto keep = [&](const std::string& line) { notices.emplace_back(line); };
  const Options options =
      unlocked([&] { return options_with_tools(load_config(path), keep, stop.source.get_token()); });
  const JsonObject plain{{"addresses", JsonArray(options.addresses.begin(), options.addresses.end())},
                         {"instructions", options.instructions},
                         {"reader_instructions", options.reader_instructions},
                         {"time_zone", options.time_zone},
                         {"permits", options.permits},
                         {"journal", options.journal},
                         {"limits", to_json(options.limits)}};
  return nb::make_tuple(
      to_python(plain),
      nb::make_tuple(bound(options.planner), bound(options.reader), bound(options.delegate)),
      bound(options.tools), to_python(Json(notices)));
}

void bind_clients(nb::module_& module) {
  nb::class_<Stop>(module, "Stop").def(nb::init<>()).def("request", [](Stop& self) {
    unlocked([&] { self.source.request_stop(); });
  });
  nb::class_<BoundModel>(module, "Model")
      .def("__call__", &ask)
      .def_prop_ro("concurrency", [](const BoundModel& self) { return self.model.concurrency; });
  nb::class_<BoundCall>(module, "Call").def("__call__", &call).def_ro("concurrency", &BoundCall::concurrency);
  module.def("openai_model",
             [](const nb::dict& settings) { return BoundModel{openai_model(read_model_server(settings))}; });
  module.def("anthropic_model", [](const nb::dict& settings) {
    return BoundModel{anthropic_model(read_model_server(settings))};
  });
  module.def("start_servers", &start_servers);
  module.def("open_config", &open_config);
}

}  // namespace
}  // namespace coatcheck::python

NB_MODULE(_clients, module) {
  nanobind::set_leak_warnings(false);
  coatcheck::python::translate_errors();
  coatcheck::python::bind_clients(module);
}
