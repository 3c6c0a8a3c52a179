#include "base/seal.hpp"
#include "bindings.hpp"
#include "options.hpp"
#include "schema/schema.hpp"

namespace coatcheck::python {
namespace {

void bind_functions(nb::module_& module) {
  module.def("unchecked_keywords", [](nb::handle schema) {
    nb::list keywords;
    for (const std::string& keyword : unchecked_keywords(from_python(schema)))
      keywords.append(to_str(keyword));
    return keywords;
  });
  module.def("as_json", [](nb::handle value) { return to_python(from_python(value)); });
  module.def("seal", [](nb::handle key, nb::handle place, nb::handle text) {
    std::string head = text_of(place);
    return to_str(seal(bytes_of(key), head, text_of(text)));
  });
  module.def("unseal", [](nb::handle key, nb::handle place, nb::handle line) {
    std::string head = text_of(place);
    const std::optional<std::string> text = unseal(bytes_of(key), head, text_of(line));
    return text ? to_str(*text) : nb::none();
  });
}

}  // namespace
}  // namespace coatcheck::python

NB_MODULE(_native, module) {
  // A conversation that is still referenced when the interpreter exits is no fault.
  nanobind::set_leak_warnings(false);
  coatcheck::python::translate_errors();
  module.attr("version") = COATCHECK_VERSION;
  coatcheck::python::bind_driver(module);
  coatcheck::python::bind_guard(module);
  coatcheck::python::bind_functions(module);
}
