#include "clients/http.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <exception>
#include <memory>

#include "url/text.hpp"

namespace coatcheck::clients {
namespace {

template <typename Handle, auto release>
using Owned = std::unique_ptr<Handle, std::integral_constant<decltype(release), release>>;

/// The URL's part, or "" if it has none or does not parse.
std::string part_of(const std::string& url, CURLUPart part) {
  const Owned<CURLU, curl_url_cleanup> parsed(curl_url());
  char* found = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return "";
  if (curl_url_get(parsed.get(), part, &found, 0) != CURLUE_OK) return "";
  return Owned<char, curl_free>(found).get();
}

bool is_on_this_machine(const std::string& url) {
  const std::string host = text::lower(part_of(url, CURLUPART_HOST));
  in_addr address{};
  if (::inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return host == "localhost" || host == "[::1]";
}

/// libcurl's own default lies in the folder that it was built for, which an installed copy lacks.
const char* certificate_bundle() {
  if (const char* chosen = std::getenv("SSL_CERT_FILE"); chosen != nullptr && *chosen != '\0') return chosen;
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (::access(bundle, R_OK) == 0) return bundle;
  }
  return nullptr;
}

/// One request on a connection of its own: on a reused one that dies, libcurl would send it again.
class Transfer {
 public:
  Transfer(const HttpRequest& request, const BodyReader& read) : read_(read) {
    if (!multi_ || !easy_) throw Error("cannot start libcurl");
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    set(CURLOPT_USERAGENT, "coatcheck/" COATCHECK_VERSION);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // A stop does not wait for a name look-up.
    set(CURLOPT_CONNECTTIMEOUT, 30L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_ERRORBUFFER, cause_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_body);
    set(CURLOPT_WRITEDATA, this);
    if (const char* bundle = certificate_bundle()) set(CURLOPT_CAINFO, bundle);
    if (is_on_this_machine(request.url)) set(CURLOPT_PROXY, "");
    if (!request.body.empty()) {
      set(CURLOPT_POSTFIELDS, request.body.data());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      add_header("Content-Type: application/json");
      add_header("Expect:");
    }
    for (const auto& [name, value] : request.headers)
      add_header(std::string(name).append(value.empty() ? ";" : ": ").append(value));
    set(CURLOPT_HTTPHEADER, headers_.get());
    curl_multi_add_handle(multi_.get(), easy_.get());
  }
  ~Transfer() { curl_multi_remove_handle(multi_.get(), easy_.get()); }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  HttpHead finish(const Patience& patience) {
    const std::stop_callback wake(patience.stop, [this] { curl_multi_wakeup(multi_.get()); });
    for (int running = 1; running != 0;) {
      patience.check();
      const CURLMcode fault = curl_multi_perform(multi_.get(), &running);
      if (fault != CURLM_OK) throw Broken(curl_multi_strerror(fault));
      const auto wait = std::clamp<long long>(patience.left().count(), 1, 1000);
      if (running != 0) curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(wait), nullptr);
    }
    if (thrown_) std::rethrow_exception(thrown_);
    int queued = 0;
    const CURLcode outcome = curl_multi_info_read(multi_.get(), &queued)->data.result;
    if (outcome != CURLE_OK && wants_more_) {
      throw Broken(excerpt(cause_.front() != '\0' ? cause_.data() : curl_easy_strerror(outcome)));
    }
    return head();
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    const CURLcode fault = curl_easy_setopt(easy_.get(), option, value);
    if (fault != CURLE_OK) throw Error(std::string("cannot set up libcurl: ") + curl_easy_strerror(fault));
  }

  void add_header(const std::string& line) {
    curl_slist* longer = curl_slist_append(headers_.get(), line.c_str());
    if (longer == nullptr) throw std::bad_alloc();
    if (!headers_) headers_.reset(longer);
  }

  std::string header(const char* name) const {
    curl_header* found = nullptr;
    return curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
  }

  const HttpHead& head() {
    if (head_.status != 0) return head_;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &head_.status);
    curl_easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &retry_after);
    head_.retry_after = std::chrono::seconds(retry_after);
    head_.content_type = text::lower(header("Content-Type"));
    head_.should_retry = header("X-Should-Retry");
    head_.session = header("Mcp-Session-Id");
    return head_;
  }

  static std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* transfer) {
    auto& self = *static_cast<Transfer*>(transfer);
    try {
      self.wants_more_ = self.read_(self.head(), {data, size});
    } catch (...) {
      self.thrown_ = std::current_exception();
      self.wants_more_ = false;
    }
    return self.wants_more_ ? size : CURL_WRITEFUNC_ERROR;
  }

  const BodyReader& read_;
  std::array<char, CURL_ERROR_SIZE> cause_{};
  Owned<curl_slist, curl_slist_free_all> headers_;
  Owned<CURLM, curl_multi_cleanup> multi_{curl_multi_init()};
  Owned<CURL, curl_easy_cleanup> easy_{curl_easy_init()};
  HttpHead head_;
  bool wants_more_ = true;
  std::exception_ptr thrown_;
};

}  // namespace

HttpHead exchange(const HttpRequest& request, const Patience& patience, const BodyReader& read) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw Error("cannot start libcurl");
  return Transfer(request, read).finish(patience);
}

bool is_http_url(const std::string& url) {
  const std::string scheme = part_of(url, CURLUPART_SCHEME);
  return (scheme == "http" || scheme == "https") && url.find('\0') == std::string::npos;
}

}  // namespace coatcheck::clients
