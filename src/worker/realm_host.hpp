#pragma once

#include <quickjs/quickjs.h>

#include <string_view>

namespace coatcheck::worker {

/// The `Host` of realm/host.ts. `time_zone` names the zone that the C library has loaded.
[[nodiscard]] JSValue new_realm_host(JSContext* context, std::string_view time_zone);

}  // namespace coatcheck::worker
