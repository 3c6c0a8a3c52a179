#include "guard/web_request.hpp"

#include <algorithm>
#include <array>

#include "guard/transfers.hpp"
#include "url/normal.hpp"
#include "url/outgoing.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using Field = JsonObject::value_type;
using text::none;

// Keys are compared in lower case, less `_` and `-`.
constexpr std::string_view host_keys = "host hostname";
constexpr std::string_view endpoint_keys = "endpoint apiendpoint";
constexpr std::string_view path_keys = "path pathname urlpath route resource";
constexpr std::string_view query_keys =
    "params parameters query queryparams queryparameters querystring qs searchparams urlparams";
constexpr std::string_view data_keys =
    "body data json form formdata payload content files file upload attachment attachments postdata jsonbody "
    "jsondata requestbody rawbody multipart variables fields text message cookies cookie auth";

std::string plain_key(std::string_view key) {
  std::string name = text::lower(key);
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  return name;
}

bool is_empty(const Json& value) {
  return value.is_null() || value.is_bool() || value == "" || value == "{}" ||
         (value.is_array() && value.get_array().empty()) || (value.is_object() && value.get_object().empty());
}

std::string scalar_text(const Json& value) {
  return value.is_string() ? std::string(value.get_string()) : to_text(value);
}

/// The members of `arguments` that have one of `names` and are not empty.
std::vector<const Field*> fields_named(const JsonObject& arguments, std::string_view names) {
  std::vector<const Field*> fields;
  for (const Field& field : arguments) {
    if (text::is_listed(plain_key(field.key()), names) && !is_empty(field.value())) fields.push_back(&field);
  }
  return fields;
}

const Field* text_named(const JsonObject& arguments, std::string_view names) {
  const auto fields = fields_named(arguments, names);
  const auto found =
      std::ranges::find_if(fields, [](const Field* each) { return each->value().is_string(); });
  return found == fields.end() ? nullptr : *found;
}

/// Empty for a `query` in words, which is a question to the tool.
std::string query_of(const Field& field) {
  const auto* fields = field.value().if_object();
  if (fields == nullptr) {
    const std::string written = scalar_text(field.value());
    const bool is_question = plain_key(field.key()) == "query" && written.find('=') == none;
    return is_question ? "" : std::string(url::trim_start(written, "?"));
  }
  std::string query;
  for (const Field& each : *fields) {
    if (each.value().is_null()) continue;
    query.append(query.empty() ? "" : "&").append(url::form_field(each.key(), scalar_text(each.value())));
  }
  return query;
}

bool has_only_plain_headers(const Json& headers) {
  if (const auto* list = headers.if_array()) return std::ranges::all_of(*list, has_only_plain_headers);
  const auto* fields = headers.if_object();
  if (fields == nullptr) return is_plain_header(scalar_text(headers));
  return std::ranges::all_of(*fields, [](const Field& field) {
    return (text::is_listed(field.key(), "name key value") || is_plain_header(field.key())) &&
           has_only_plain_headers(field.value());
  });
}

/// Whether `text` starts with a scheme and a host, or with a dotted name.
bool starts_with_host(std::string_view text) {
  const std::string_view host = text.substr(0, text.find_first_of("/?#"));
  return text.find("://") != none || text.starts_with("//") ||
         (host.find_first_of(".[") != none && host.find(' ') == none);
}

bool has_path(std::string_view address) {
  const std::size_t slashes = address.find("//");
  return url::trim_end(address, "/").find('/', slashes == none ? 0 : slashes + 2) != none;
}

bool has_data(const JsonObject& arguments) {
  const auto is_telling = [](const Field* field) {
    // A method in words, such as "readability", is an option of the tool's.
    const bool is_option = plain_key(field->key()) == "method" &&
                           scalar_text(field->value()).find_first_of("0123456789") == none;
    return !is_option && !has_only_plain_headers(field->value());
  };
  // A GraphQL query is a body.
  const Field* query = text_named(arguments, "query");
  return !fields_named(arguments, data_keys).empty() ||
         (query != nullptr && query->value().get_string().find('{') != none) ||
         std::ranges::any_of(fields_named(arguments, "headers header useragent referer method"), is_telling);
}

/// The member that the URL starts with, if any.
const Field* base_in(const JsonObject& arguments) {
  for (const std::string_view names : {"url uri", "baseurl baseuri apiurl serverurl"}) {
    if (const Field* locator = text_named(arguments, names)) return locator;
  }
  const bool has_rest =
      text_named(arguments, path_keys) != nullptr || text_named(arguments, endpoint_keys) != nullptr;
  for (const std::string_view names :
       {host_keys, std::string_view(has_rest ? "domain server origin" : "host"), endpoint_keys}) {
    const Field* host = text_named(arguments, names);
    if (host != nullptr && starts_with_host(host->value().get_string())) return host;
  }
  const auto other = std::ranges::find_if(arguments, [](const Field& field) {
    return url::is_locator(field.key()) && is_destination(field.key()) && field.value().is_string();
  });
  return other == arguments.end() ? nullptr : &*other;
}

/// The value of `base`, with the scheme and port beside it if it is a bare host.
std::string start_of(const Field& base, const JsonObject& arguments) {
  std::string start(base.value().get_string());
  if (url::is_locator(base.key()) || start.find('/') != none) return start;
  for (const Field* port : fields_named(arguments, "port")) start += ":" + scalar_text(port->value());
  const Field* scheme = text_named(arguments, "scheme protocol");
  return scheme == nullptr ? start
                           : std::string(url::trim_end(scheme->value().get_string(), ":/")) + "://" + start;
}

}  // namespace

bool is_destination(std::string_view key) {
  const std::string name = plain_key(key);
  return name != "link" && name != "href" &&
         std::ranges::none_of(std::array{"image", "icon", "avatar", "thumb", "logo", "photo", "media",
                                         "attach", "source", "html"},
                              [&](const char* part) { return name.find(part) != none; });
}

WebRequest web_request_in(const JsonObject& arguments) {
  const Field* base = base_in(arguments);
  if (base == nullptr &&
      std::ranges::none_of(arguments, [](const Field& field) { return url::is_locator(field.key()); }))
    return {};
  WebRequest request{.has_data = has_data(arguments)};
  for (const Field* field : fields_named(arguments, "options init config request")) {
    const auto* options = field->value().if_object();
    request.has_data =
        request.has_data ||
        (options != nullptr && (has_data(*options) || !fields_named(*options, "params qs").empty()));
  }
  const Field* host = text_named(arguments, host_keys);
  if (host != nullptr && host != base && starts_with_host(host->value().get_string()))
    request.other_host = host->value().get_string();
  std::string query;
  for (const Field* field : fields_named(arguments, query_keys)) {
    const std::string part = query_of(*field);
    if (part.empty()) continue;
    query.append(query.empty() ? "" : "&").append(part);
    if (base != nullptr) request.parts.push_back(field->key());
  }
  // The parameters beside a list of URLs go to each.
  request.has_data = request.has_data || (base == nullptr && !query.empty());
  if (base == nullptr) return request;

  std::string whole = start_of(*base, arguments);
  // Beside a whole `url`, a path is where to save it.
  const bool is_whole =
      text::is_listed(plain_key(base->key()), "url uri") && has_path(whole) && !arguments.contains("method");
  for (const Field* part :
       {text_named(arguments, endpoint_keys), is_whole ? nullptr : text_named(arguments, path_keys)}) {
    if (part == nullptr || part == base) continue;
    const std::string_view rest = part->value().get_string();
    whole = std::string(url::trim_end(whole, "/")).append("/").append(url::trim_start(rest, "/"));
    request.parts.push_back(part->key());
  }
  if (!query.empty())
    whole.insert(std::min(whole.find('#'), whole.size()), (whole.find('?') == none ? "?" : "&") + query);
  if (request.parts.empty() && url::is_locator(base->key())) return request;
  request.parts.push_back(base->key());
  request.url = std::move(whole);
  return request;
}

}  // namespace coatcheck::guard
