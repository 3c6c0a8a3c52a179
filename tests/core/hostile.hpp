#pragma once

#include "core/office.hpp"

namespace coatcheck::test {

/// A planner, guest, reader and realm that do anything at all. Each is a function of `seed` and of
/// all that it has been told, so whatever one of them learns shows in what it does next.
/// Text that the guest supplies holds the marker "gst".
[[nodiscard]] Parties hostile(std::uint64_t seed, const Office& office);

}  // namespace coatcheck::test
