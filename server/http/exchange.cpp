#include "server/http/exchange.h"

#include "server/platform/json_writer.h"

namespace crumple::server {

HttpResponse error_response(int status, const std::string& message) {
    HttpResponse response{status, JsonWriter().begin_object().field("error", message).end_object().text() + "\n"};
    if (status == 401) {
        response.headers["WWW-Authenticate"] = "Bearer";
    } else if (status == 429 || status == 503) {
        response.headers["Retry-After"] = "1";
    }
    return response;
}

}  // namespace crumple::server
