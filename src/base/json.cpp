#include "coatcheck/json.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace coatcheck {

Json parse_json(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = 1000;
  options.numbers = boost::json::number_precision::precise;
  options.allow_invalid_utf16 = true;
  boost::system::error_code error;
  Json value = boost::json::parse(text, error, {}, options);
  if (error == boost::json::error::too_deep) throw TooDeep("JSON is nested more than 1,000 levels deep");
  if (error) throw Error("not JSON: " + error.message());
  return value;
}

std::string to_text(const Json& value) { return boost::json::serialize(value); }

}  // namespace coatcheck
