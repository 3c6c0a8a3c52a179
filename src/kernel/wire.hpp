#pragma once

#include <boost/json/serializer.hpp>
#include <unordered_map>
#include <vector>

#include "kernel/value.hpp"

namespace coatcheck {

/// Values as workers read and write them (docs/protocol.md). One `Wire` serves one request and its
/// reply, and numbers the objects in both. Labels never cross it.
class Wire {
 public:
  /// Appends JSON text to `out`.
  void write(const Value& value, std::string& out);
  /// The caller lays the label over what comes back. Throws if `json` is malformed.
  [[nodiscard]] Value read(const Json& json);

  [[nodiscard]] bool wrote_tags() const { return wrote_tags_; }
  /// About how much memory `read` has taken.
  [[nodiscard]] std::size_t memory() const { return memory_; }
  /// The object of that number. Throws if there is none.
  [[nodiscard]] const Value& object(const Json& number) const;

 private:
  void open_tag(std::string_view tag, std::string& out);
  void write_container(const Value& value, std::string& out);
  template <class Scalar>
  void append(Scalar scalar, std::string& out);
  Value read_container(const Json& json);

  std::vector<std::optional<Value>> objects_;
  std::unordered_map<const void*, std::size_t> written_;
  boost::json::serializer serializer_;
  std::size_t memory_ = 0;
  bool wrote_tags_ = false;
};

}  // namespace coatcheck
