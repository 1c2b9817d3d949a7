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

/// curl_easy_perform() would call back only once a second while nothing arrives.
CURLcode perform_until(CURL* handle, const std::function<bool()>& is_cancelled) {
    constexpr int kPollMilliseconds = 20;
#if LIBCURL_VERSION_NUM >= 0x075700
    // Or the end of the call would wait for a name server that does not answer.
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
    const std::shared_ptr<CURLM> multi(curl_multi_init(), curl_multi_cleanup);
    if (!multi || curl_multi_add_handle(multi.get(), handle) != CURLM_OK) return CURLE_FAILED_INIT;
    int count = 0;
    while (curl_multi_perform(multi.get(), &count) == CURLM_OK && count > 0 && !is_cancelled()) {
        curl_multi_poll(multi.get(), nullptr, 0, kPollMilliseconds, nullptr);
    }
    const CURLMsg* done = curl_multi_info_read(multi.get(), &count);
    const CURLcode result = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi.get(), handle);
    return result;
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
    const CURLcode result =
        call.is_cancelled ? perform_until(handle.get(), call.is_cancelled) : curl_easy_perform(handle.get());
    if (result != CURLE_OK) {
        return {0, curl_easy_strerror(result)};
    }
    long status = 0;
    curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &status);
    answer.status = static_cast<int>(status);
    return answer;
}

}  // namespace crumple::server
