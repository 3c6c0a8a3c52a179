#include "prompts/signature.hpp"

#include "prompts/type_reader.hpp"

namespace coatcheck {
namespace {

struct Signature {
  TypeTable::Id arguments;
  std::optional<TypeTable::Id> result;
};

Signature read_signature(const ToolSpec& tool, Types& types) {
  Signature signature{tool.input_schema.is_object()
                          ? read_type(tool.input_schema, tool.name + " arguments", types)
                          : types.table.word("object")};
  if (!tool.contract.returns.empty()) {
    signature.result = types.table.add({{flattened(tool.contract.returns)}}, tool.name + " result");
  } else if (tool.output_schema.is_object() && !tool.contract.parse_json) {
    signature.result = read_type(tool.output_schema, tool.name + " result", types);
  }
  types.table.use(signature.arguments);
  if (signature.result) types.table.use(*signature.result);
  return signature;
}

}  // namespace

std::string signatures_of(const std::vector<ToolSpec>& tools,
                          const std::function<std::string(const ToolSpec&)>& remark) {
  Types types;
  std::vector<Signature> signatures;
  signatures.reserve(tools.size());
  for (const ToolSpec& tool : tools) signatures.push_back(read_signature(tool, types));

  std::string calls;
  for (std::size_t i = 0; i < tools.size(); ++i) {
    const ToolSpec& tool = tools[i];
    const auto& [arguments, result] = signatures[i];
    const std::string about = flattened(
        tool.description + (tool.contract.block ? " (Blocked: do not call it.) " : " ") + remark(tool));
    if (!about.empty()) calls += "// " + about + "\n";
    calls += "run(" + flattened(to_text(Json(tool.name))) + ", " + types.table.text_of(arguments) + ")";
    calls += result ? ": " + types.table.text_of(*result) + "\n" : "\n";
  }
  return types.table.definitions() + calls;
}

}  // namespace coatcheck
