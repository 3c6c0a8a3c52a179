#pragma once

// The parts of the module `coatcheck._native`. Their Python types are in _native.pyi.

#include <nanobind/nanobind.h>

namespace coatcheck::python {

void bind_driver(nanobind::module_& module);
void bind_guard(nanobind::module_& module);

}  // namespace coatcheck::python
