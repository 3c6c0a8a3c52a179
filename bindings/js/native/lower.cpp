// lower.wasm: the lowering, which runs beside the guest and never sees a value.

#include "plan/lower.hpp"

#include "exchange.hpp"

std::string coatcheck::js::serve(std::string_view request) { return plan::lower_message(request); }
