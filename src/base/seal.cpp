#include "base/seal.hpp"

#include <sodium/crypto_aead_xchacha20poly1305.h>
#include <sodium/crypto_generichash_blake2b.h>
#include <sodium/utils.h>

#include <array>
#include <boost/beast/core/detail/base64.hpp>

namespace coatcheck {
namespace {

// Sealed bytes are no secret, so they need not libsodium's constant-time base64, which is slow.
namespace base64 = boost::beast::detail::base64;

constexpr std::size_t nonce_bytes = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr std::size_t tag_bytes = crypto_aead_xchacha20poly1305_ietf_ABYTES;
using Key = std::array<unsigned char, crypto_aead_xchacha20poly1305_ietf_KEYBYTES>;

const unsigned char* bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* room(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

Key derive(std::string_view key, std::string_view purpose) {
  const std::string both = std::string(purpose).append(1, '\0').append(key);
  Key derived{};
  crypto_generichash_blake2b(derived.data(), derived.size(), bytes(both), both.size(), nullptr, 0);
  return derived;
}

std::string head_of(std::string_view sealed) {
  std::array<char, 2 * nonce_bytes + 1> digits{};
  return sodium_bin2hex(digits.data(), digits.size(), bytes(sealed), nonce_bytes);
}

}  // namespace

std::string seal(std::string_view key, std::string& head, std::string_view text) {
  std::string sealed(nonce_bytes + text.size() + tag_bytes, '\0');
  // The nonce is a keyed hash of the head and the text, so not even a forked process uses one for two texts.
  const Key for_nonce = derive(key, "journal nonce " + head);
  crypto_generichash_blake2b(room(sealed), nonce_bytes, bytes(text), text.size(), for_nonce.data(),
                             for_nonce.size());
  crypto_aead_xchacha20poly1305_ietf_encrypt(room(sealed) + nonce_bytes, nullptr, bytes(text), text.size(),
                                             bytes(head), head.size(), nullptr, bytes(sealed),
                                             derive(key, "journal").data());
  head = head_of(sealed);
  std::string line(base64::encoded_size(sealed.size()), '\0');
  base64::encode(line.data(), sealed.data(), sealed.size());
  return line;
}

std::optional<std::string> unseal(std::string_view key, std::string& head, std::string_view line) {
  std::string sealed(line.size(), '\0');
  sealed.resize(base64::decode(sealed.data(), line.data(), line.size()).first);
  if (sealed.size() < nonce_bytes + tag_bytes) return std::nullopt;
  std::string text(sealed.size() - nonce_bytes - tag_bytes, '\0');
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(room(text), nullptr, nullptr, bytes(sealed) + nonce_bytes,
                                                 sealed.size() - nonce_bytes, bytes(head), head.size(),
                                                 bytes(sealed), derive(key, "journal").data()) != 0) {
    return std::nullopt;
  }
  head = head_of(sealed);
  return text;
}

}  // namespace coatcheck
