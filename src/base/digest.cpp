#include "base/digest.hpp"

#include <boost/hash2/sha2.hpp>

namespace coatcheck {

std::string digest(std::string_view key, std::string_view text) {
  boost::hash2::hmac_sha2_256 mac(reinterpret_cast<const unsigned char*>(key.data()), key.size());
  mac.update(text.data(), text.size());
  return to_string(mac.result());
}

}  // namespace coatcheck
