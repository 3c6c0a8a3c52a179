#include "bindings.hpp"
#include "values.hpp"

NB_MODULE(_native, module) {
  // A conversation that is still referenced when the interpreter exits is no fault.
  nanobind::set_leak_warnings(false);
  coatcheck::python::translate_errors();
  module.attr("version") = COATCHECK_VERSION;
  coatcheck::python::bind_driver(module);
  coatcheck::python::bind_guard(module);
}
