#pragma once

#include <cstddef>

namespace coatcheck::worker {

/// Confines this process for good (docs/sandbox.md): it keeps descriptor 0, memory and the rules of
/// `time_zone`, and dies with its parent. Call it from the main thread, with no other running.
/// Throws `std::system_error` if any step fails; the process must then not serve.
void enter_sandbox(const char* time_zone, std::size_t compute_bytes);

}  // namespace coatcheck::worker
