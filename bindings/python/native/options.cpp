#include "options.hpp"

namespace coatcheck::python {
namespace {

/// Stands for a function that Python calls itself: `Driver` only looks whether there is one.
template <typename Returned>
constexpr auto present = [](const auto&... /*arguments*/) -> Returned { throw Error("served in Python"); };

Tool read_tool(nb::handle settings) {
  Tool tool;
  tool.name = text_of(settings["name"]);
  tool.description = text_of(settings["description"]);
  tool.input_schema = from_python(settings["input_schema"]);
  tool.output_schema = from_python(settings["output_schema"]);
  tool.contract = from_python(settings["contract"]);
  tool.call = present<Json>;
  const nb::set functions(settings["functions"]);
  if (functions.contains("readers")) tool.readers = present<Json>;
  if (functions.contains("audience")) tool.audience = present<Json>;
  if (functions.contains("carries")) tool.carries = present<Json>;
  if (functions.contains("says")) tool.says = present<std::string>;
  tool.concurrency = nb::cast<std::size_t>(settings["concurrency"]);
  return tool;
}

std::map<std::string, Input> read_inputs(const nb::dict& inputs) {
  std::map<std::string, Input> all;
  for (const auto [identifier, input] : inputs) {
    all.emplace(text_of(identifier), Input{.value = from_python(input[0]), .label = from_python(input[1])});
  }
  return all;
}

}  // namespace

Limits read_limits(const nb::dict& given) {
  Limits limits;
  for (const auto [key, value] : given) {
    const std::string name = text_of(key);
    const Json number = from_python(value);
    if (!number.is_int64()) throw Error("the limit " + name + " must be an integer");
    limits.set(name.c_str(), number.get_int64());
  }
  return limits;
}

std::vector<std::string> texts_of(nb::handle texts) {
  if (nb::isinstance<nb::str>(texts)) return {text_of(texts)};
  std::vector<std::string> all;
  for (const nb::handle text : texts) all.push_back(text_of(text));
  return all;
}

std::string bytes_of(nb::handle bytes) {
  if (!nb::isinstance<nb::bytes>(bytes)) {
    throw Error(std::string("expected bytes, not ") + nb::inst_name(bytes).c_str());
  }
  const auto view = nb::borrow<nb::bytes>(bytes);
  return {view.c_str(), view.size()};
}

Options read_options(const nb::dict& settings) {
  Options options;
  for (const nb::handle tool : settings["tools"]) options.tools.push_back(read_tool(tool));
  if (nb::cast<bool>(settings["can_ask"])) options.on_card = present<Answer>;
  if (nb::cast<bool>(settings["has_planner"])) options.planner = present<ModelReply>;
  options.reader = Model(present<ModelReply>, nb::cast<std::size_t>(settings["reader_concurrency"]));
  options.permits = from_python(nb::list(settings["permits"])).as_array();
  options.addresses = texts_of(settings["addresses"]);
  options.instructions = text_of(settings["instructions"]);
  options.reader_instructions = text_of(settings["reader_instructions"]);
  options.time_zone = text_of(settings["time_zone"]);
  options.limits = read_limits(nb::dict(settings["limits"]));
  options.state_file = bytes_of(settings["state_file"]);
  if (!settings["saved"].is_none()) options.saved = text_of(settings["saved"]);
  options.journal = nb::cast<bool>(settings["journal"]);
  options.saved_journal = text_of(settings["saved_journal"]);
  options.key = bytes_of(settings["key"]);
  options.audit_file = bytes_of(settings["audit_file"]);
  options.worker = bytes_of(settings["worker"]);
  return options;
}

Resumption read_resumption(const nb::dict& settings) {
  return {.inputs = read_inputs(nb::dict(settings["inputs"])),
          .card = text_of(settings["card"]),
          .answer = read_answer(from_python(settings["answer"])),
          .note = text_of(settings["note"])};
}

Turn read_turn(const nb::dict& settings) {
  Turn turn;
  turn.sentence = text_of(settings["sentence"]);
  turn.inputs = read_inputs(nb::dict(settings["inputs"]));
  turn.unattended = nb::cast<bool>(settings["unattended"]);
  if (!settings["plan"].is_none()) turn.plan = text_of(settings["plan"]);
  turn.answer_schema = from_python(settings["answer_schema"]);
  return turn;
}

}  // namespace coatcheck::python
