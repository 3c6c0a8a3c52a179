#pragma once

#include <boost/json/serializer.hpp>
#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "kernel/value.hpp"
#include "wire/pen.hpp"

namespace coatcheck {

/// Values as workers read and write them (docs/protocol.md). One `Wire` serves one request and its
/// reply, and numbers the objects in both. Labels never cross it.
class Wire {
 public:
  /// The numbers go on from those of `before`, which must outlive this one.
  explicit Wire(const Wire* before = nullptr)
      : before_(before), first_(before ? before->objects_.size() : 0) {}
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  virtual ~Wire() = default;

  /// Appends JSON text to `out`.
  void write(const Value& value, Pen& out);
  /// The caller lays the label over what comes back. Throws if `json` is malformed.
  [[nodiscard]] Value read(const Json& json);

  [[nodiscard]] bool wrote_tags() const { return wrote_tags_; }
  [[nodiscard]] bool wrote_gone() const {
    return wrote_gone_ || (before_ != nullptr && before_->wrote_gone_);
  }
  /// About how much memory `read` has taken.
  [[nodiscard]] std::size_t memory() const { return memory_; }
  [[nodiscard]] std::size_t objects() const { return first_ + objects_.size(); }
  /// The object of that number. Throws if there is none.
  [[nodiscard]] const Value& object(std::size_t number) const;

 protected:
  // For an object that has just got its number.
  virtual void write_object(const Value& value, Pen& out);
  virtual Value read_object(const Json& json, const Json* tag);

  void open_tag(std::string_view tag, Pen& out);
  void spend(std::size_t memory) { memory_ += memory; }

 private:
  void write_text(std::string_view text, Pen& out);
  void write_scalar(const Json& scalar, Pen& out);
  void write_container(const Value& value, Pen& out);
  template <class Scalar>
  void append(Scalar scalar, Pen& out);
  Value read_container(const Json& json);

  const Wire* before_;
  std::size_t first_;
  std::vector<std::optional<Value>> objects_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const void*, std::size_t> written_{&arena_};
  boost::json::serializer serializer_;
  std::size_t memory_ = 0;
  bool wrote_tags_ = false;
  bool wrote_gone_ = false;
};

}  // namespace coatcheck
