#include "server/http/http_client.h"

#include <cstdio>
#include <memory>
#include <system_error>

#include <curl/curl.h>

namespace crumple::server {
namespace {

std::size_t append_answer(char* bytes, std::size_t /*unit*/, std::size_t count, void* answer) {
    std::string& body = static_cast<HttpAnswer*>(answer)->body;
    return body.append(bytes, count).size() <= HttpAnswer::kMaxBodyBytes ? count : 0;
}

std::shared_ptr<curl_slist> header_list(const HttpCall& call) {
    std::vector<std::string> lines = call.headers;
    if (!call.bearer_token.empty()) lines.push_back("Authorization: Bearer " + call.bearer_token);
    if (call.file.empty() && call.method != "GET") lines.emplace_back("Content-Type: application/json");
    curl_slist* list = nullptr;
    for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
    return {list, curl_slist_free_all};
}

}  // namespace

HttpAnswer call_http(const HttpCall& call) {
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    const std::shared_ptr<CURL> handle(started == CURLE_OK ? curl_easy_init() : nullptr, curl_easy_cleanup);
    if (!handle) return {0, "libcurl could not start"};
    const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(handle.get(), option, value); };
    const std::shared_ptr<curl_slist> headers = header_list(call);
    HttpAnswer answer;
    set(CURLOPT_URL, (call.origin + call.path).c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, long{call.timeout_seconds});
    set(CURLOPT_LOW_SPEED_TIME, long{call.timeout_seconds});
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_CUSTOMREQUEST, call.method.c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_WRITEFUNCTION, append_answer);
    set(CURLOPT_WRITEDATA, static_cast<void*>(&answer));
    if (call.signer) {
        set(CURLOPT_AWS_SIGV4, ("aws:amz:" + call.signer->region + ":s3").c_str());
        set(CURLOPT_USERNAME, call.signer->access_key.c_str());
        set(CURLOPT_PASSWORD, call.signer->secret_key.c_str());
    }
    std::shared_ptr<std::FILE> file;
    if (!call.file.empty()) {
        std::error_code error;
        const std::uintmax_t size = file_size(call.file, error);
        std::FILE* opened = error ? nullptr : std::fopen(call.file.c_str(), "rbe");
        if (opened == nullptr) return {0, "the file cannot be read"};
        file.reset(opened, std::fclose);
        set(CURLOPT_UPLOAD, 1L);
        set(CURLOPT_READDATA, opened);
        set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(size));
    } else if (call.method != "GET") {
        set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
        set(CURLOPT_POSTFIELDS, call.body.data());
    }
    if (const CURLcode result = curl_easy_perform(handle.get()); result != CURLE_OK) {
        return {0, curl_easy_strerror(result)};
    }
    long status = 0;
    curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &status);
    answer.status = static_cast<int>(status);
    return answer;
}

}  // namespace crumple::server
