#pragma once

// A realm gets a large container as an excerpt: its size and a few parts. It asks for more by failing, and
// the computation runs again in a new realm. A container that it changes comes back as an edit. See
// docs/protocol.md.
//
// No label is decided here: the result has those of the whole inputs. But code can tell what it was shown, so
// that must follow from this computation's inputs and replies alone, and never from an earlier computation.

#include <map>
#include <memory>
#include <set>
#include <span>

#include "wire/wire.hpp"

namespace coatcheck {

/// What the realms of one computation are shown.
struct Shown {
  bool everything = false;
  std::vector<Value> whole;                            ///< The containers that the code goes through.
  std::map<const void*, std::set<std::size_t>> parts;  ///< Of the others, by identity.
};

/// Containers in full, in a form that the worker can keep parsed.
struct Preload {
  explicit Preload(const std::vector<Value>& containers);

  std::vector<Value> values;
  Wire wire;
  std::string name;  ///< A digest of `text`.
  std::string text;
  bool sent = false;
};

/// The values of one request to a realm, and of its reply.
class Excerpts : public Wire {
 public:
  /// `preload` holds `shown.whole`, if there are any.
  Excerpts(std::span<const Value> inputs, Shown& shown, const Preload* preload)
      : Wire(preload != nullptr ? &preload->wire : nullptr), inputs_(inputs), shown_(shown) {}

  /// The message: the inputs, and then the members of `fields`, a JSON object.
  [[nodiscard]] std::string request(std::string_view fields);
  /// Whether any part was left out.
  [[nodiscard]] bool any() const { return !excerpts_.empty(); }
  /// Adds to what is shown the parts for want of which `reply` may be wrong. Returns whether there were any.
  [[nodiscard]] bool widen(const JsonObject& reply);

 private:
  struct Container;

  void write_object(const Value& value, Pen& out) override;
  Value read_object(const Json& json, const Json* tag) override;
  [[nodiscard]] Container excerpt(const Json& number) const;
  Value read_joined(const JsonArray& pieces);
  Value read_edited(const Container& old, const JsonArray& dropped, const JsonArray& entries);
  bool show_holders(const JsonArray& changed);

  std::span<const Value> inputs_;
  Shown& shown_;
  std::set<std::size_t> excerpts_;
  /// The lists in which opaque values keep their parts.
  std::set<const void*> states_;
};

}  // namespace coatcheck
