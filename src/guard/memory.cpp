#include "guard/memory.hpp"

#include <algorithm>
#include <boost/hash2/siphash.hpp>
#include <cstdint>

#include "url/normal.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

// A page is a run of records: a space, the digest, and the value with its spaces and percent signs escaped.
// Of two records with one digest, the later holds.
constexpr std::size_t page_count = 64;
constexpr std::size_t digest_length = 10;
using text::none;

struct Slot {
  std::size_t page;
  std::string digest;
};

/// The 64 bits need only keep a model from finding a second URL with the digest of a given one.
Slot slot_of(std::string_view key) {
  boost::hash2::siphash_64 hash;
  hash.update(key.data(), key.size());
  std::uint64_t bits = hash.result();
  Slot address{.page = static_cast<std::size_t>(bits % page_count)};
  while (address.digest.size() < digest_length)
    address.digest += "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"[(bits >>= 6) % 64];
  return address;
}

std::string record_of(std::string_view digest, std::string_view value) {
  std::string record = " " + std::string(digest);
  for (const char c : value) record += c == ' ' ? "%20" : c == '%' ? "%25" : std::string_view(&c, 1);
  return record;
}

}  // namespace

Memory::Memory(const Json& pages, GuardArchive* archive) : archive_(archive) {
  if (pages.is_null()) return;
  if (!pages.is_array() || pages.get_array().size() != page_count ||
      !std::ranges::all_of(pages.get_array(), &Json::is_string)) {
    throw Error("`state` is damaged: its pages are not whole");
  }
  for (const Json& page : pages.get_array()) pages_.emplace_back(page.get_string());
}

std::optional<std::string> Memory::find(const std::string& key) const {
  if (const auto found = fresh_.find(key); found != fresh_.end()) return found->second;
  if (auto found = archive_ != nullptr ? archive_->find(key) : std::nullopt) return found;
  if (pages_.empty()) return std::nullopt;
  const auto [index, digest] = slot_of(key);
  const std::string_view page = pages_[index];
  std::size_t last = none;
  for (std::size_t at = page.find(digest, 1); at != none; at = page.find(digest, at + 1)) {
    if (page[at - 1] == ' ') last = at + digest_length;
  }
  if (last == none) return std::nullopt;
  return url::percent_decoded(page.substr(last, page.find(' ', last) - last));
}

void Memory::keep(std::string key, std::string value) {
  if (find(key) != value) fresh_.insert_or_assign(std::move(key), std::move(value));
}

void Memory::flush() {
  if (archive_ == nullptr) return;
  for (const auto& [key, value] : fresh_) archive_->keep(key, value);
  fresh_.clear();
}

JsonArray Memory::save(const std::vector<std::pair<std::string, std::string>>& more) const {
  std::vector<std::vector<std::string>> added(page_count);
  const auto add = [&](const auto& entries) {
    for (const auto& [key, value] : entries) {
      const auto [page, digest] = slot_of(key);
      added[page].push_back(record_of(digest, value));
    }
  };
  add(fresh_);
  add(more);
  JsonArray pages;
  for (std::size_t index = 0; index < page_count; ++index) {
    auto& page = pages.emplace_back(pages_.empty() ? std::string_view() : pages_[index]).get_string();
    std::ranges::sort(added[index]);
    for (const std::string& record : added[index]) page += record;
  }
  return pages;
}

}  // namespace coatcheck::guard
