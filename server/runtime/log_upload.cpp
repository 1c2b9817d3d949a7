#include "server/runtime/log_upload.h"

#include <algorithm>

#include <fmt/core.h>

#include "content/text/text.h"
#include "crumple/error.h"
#include "server/http/url.h"
#include "server/recovery/log_archiver.h"

namespace crumple::server {
namespace {

/// Such as "NoSuchBucket". The rest of an error can repeat the request's credentials.
std::string s3_error_code(std::string_view body) {
    constexpr std::string_view kOpening = "<Code>";
    const std::size_t start = body.find(kOpening);
    if (start == std::string_view::npos) return {};
    body.remove_prefix(start + kOpening.size());
    return " " + content::in_quotes(body.substr(0, body.find('<')));
}

}  // namespace

LogUpload::LogUpload(const std::string& url, const std::function<const char*(const char*)>& environment) {
    const std::size_t host = url.find("//") + 2;
    if ((!url.starts_with("http://") && !url.starts_with("https://")) ||
        url.find_first_of("@?#") != std::string::npos || host == url.size() || url[host] == '/') {
        throw InputError(
            "expected a bucket's URL, such as https://BUCKET.s3.eu-west-1.amazonaws.com/PREFIX or "
            "http://HOST:9000/BUCKET/PREFIX");
    }
    call_.origin = url.substr(0, url.find('/', host));
    // The signature covers the path as S3 would escape it.
    for (const std::filesystem::path& segment :
         std::filesystem::path(url.substr(call_.origin.size())).relative_path()) {
        if (!segment.empty()) call_.path += "/" + percent_encoded(percent_decoded(segment.string()));
    }
    const auto variable = [&](const char* name) {
        const char* given = environment(name);
        std::string value = given != nullptr ? given : "";
        // A secret that was made from a file often ends in a newline.
        value.erase(value.find_last_not_of(" \r\n") + 1);
        if (value != content::printable(value)) throw InputError(std::string(name) + " must be one line of text");
        return value;
    };
    const std::string region = variable("AWS_REGION");
    call_.signer = {variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                    region.empty() ? "us-east-1" : region};
    if (call_.signer->access_key.empty() || call_.signer->secret_key.empty()) {
        throw InputError("it needs the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    if (const std::string token = variable("AWS_SESSION_TOKEN"); !token.empty()) {
        call_.headers.push_back("x-amz-security-token: " + token);
    }
}

std::string LogUpload::operator()(const std::filesystem::path& log, const std::function<bool()>& is_cancelled) const {
    HttpCall call = call_;
    call.path += "/" + percent_encoded(log.filename().string());
    // The storage checks the bytes that arrive against it.
    call.headers.push_back("x-amz-content-sha256: " + sha256_of_file(log));
    call.file = log;
    call.is_cancelled = is_cancelled;
    const HttpAnswer answer = call_http(call);
    if (answer.status == 0) return "got no answer: " + answer.body;
    return answer.status == 200 ? "" : fmt::format("got the status {}{}", answer.status, s3_error_code(answer.body));
}

}  // namespace crumple::server
