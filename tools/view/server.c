/* HTTP over libmicrohttpd: who is let in, and which function answers.
 *
 * Only this machine can connect, but so can its other users and any site in its browser. The token
 * that starts every path keeps them out. Host and Origin are checked as well, against a site that
 * has its own name resolve to this machine (DNS rebinding). */
#include "view/viewer.h"

#include "viewer_files.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    TOKEN_BYTES = 16,
    PREFIX_LENGTH = 2 * TOKEN_BYTES + 2,
    MOST_CONNECTIONS = 128,
    MOST_REQUEST_BYTES = 32 << 10, /* with the answer's headers */
    STRANGER_SECONDS = 10          /* that a connection may stay silent before it shows the token */
};

static char prefix[PREFIX_LENGTH + 1]; /* "/TOKEN/" */

bool has_hung_up(int socket, int wait_ms) {
    struct pollfd watched = {.fd = socket, .events = POLLRDHUP};
    return poll(&watched, 1, wait_ms) > 0;
}

static int socket_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* ---- Guards ---- */

/* The port may be any, since forwarding changes it. */
static bool is_loopback_host(const char *host) {
    static const char *const names[] = {"localhost", "127.0.0.1", "[::1]"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *port = host + strlen(names[i]);
        const size_t digits = *port == ':' ? strspn(port + 1, "0123456789") : 0;
        return !*port || (digits >= 1 && digits <= 5 && !port[1 + digits]);
    }
    return false;
}

static bool comes_from_loopback(struct MHD_Connection *connection) {
    static const char scheme[] = "http://";
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    const char *origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin");
    return host && is_loopback_host(host) &&
           (!origin || (!strncmp(origin, scheme, strlen(scheme)) &&
                        is_loopback_host(origin + strlen(scheme))));
}

/* Takes the same time however much of the token is right. */
static bool has_token(const char *path) {
    if (strlen(path) < PREFIX_LENGTH)
        return false;
    int differences = 0;
    for (int i = 0; i < PREFIX_LENGTH; i++)
        differences |= path[i] ^ prefix[i];
    return !differences;
}

/* ---- Answers ---- */

/* Takes over the response, which may be NULL. */
static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned code,
                                     const char *type, struct MHD_Response *response) {
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
         "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
        {"Cache-Control", "no-store"}};
    if (!response)
        return MHD_NO;
    bool whole = true;
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        whole &= MHD_add_response_header(response, headers[i][0], headers[i][1]) == MHD_YES;
    const enum MHD_Result result = whole ? MHD_queue_response(connection, code, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_text(struct MHD_Connection *connection, unsigned code, const char *type,
                                 const char *text) {
    return send_response(
        connection, code, type,
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY));
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned code, const char *why) {
    return send_text(connection, code, "text/plain; charset=utf-8", why);
}

static enum MHD_Result send_answer(struct MHD_Connection *connection, const request *asked) {
    char *line = json_dumps(asked->document, JSON_COMPACT);
    const size_t length = line ? strlen(line) : 0, size = length + 1 + asked->image_size;
    char *body = line ? realloc(line, size) : NULL;
    struct MHD_Response *response = NULL;
    if (body) {
        body[length] = '\n';
        if (asked->image)
            memcpy(body + length + 1, asked->image, asked->image_size);
        response = MHD_create_response_from_buffer(size, body, MHD_RESPMEM_MUST_FREE);
    }
    if (response)
        return send_response(connection, MHD_HTTP_OK, "application/octet-stream", response);
    free(body ? body : line);
    return refuse(connection, MHD_HTTP_INTERNAL_SERVER_ERROR, "out of memory");
}

/* Never answers. The page learns that the viewer has ended when this connection closes. */
static int answer_watch(request *asked) {
    (void)has_hung_up(asked->socket, -1);
    return SUPERSEDED;
}

typedef struct route {
    const char *name;
    int (*answer)(request *asked);
    bool needs_scene;
} route;

static const route routes[] = {{"status", answer_status, false},   {"watch", answer_watch, false},
                               {"command", answer_command, false}, {"fit", answer_fit, true},
                               {"frame", answer_frame, true},      {"pick", answer_pick, true}};

typedef struct exchange {
    request asked;
    int status;
    char message[1024];
} exchange;

static void keep_message(void *context, const char *line) {
    exchange *own = context;
    (void)snprintf(own->message, sizeof own->message, "%s", line);
}

static enum MHD_Result take_argument(void *context, enum MHD_ValueKind kind, const char *name,
                                     const char *value) {
    (void)kind;
    exchange *own = context;
    own->status = read_argument(&own->asked, name, value);
    return own->status ? MHD_NO : MHD_YES;
}

static enum MHD_Result follow_route(struct MHD_Connection *connection, viewer *run,
                                    const route *way) {
    if (way->needs_scene && !run->ready)
        return refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE, "the models are not loaded");
    exchange own = {.asked = {.viewer = run,
                              .query.view = default_view_options(),
                              .options = json_object(),
                              .socket = socket_of(connection)}};
    const message_listener listener = {.hear = keep_message, .context = &own};
    listen_to_messages(&listener);
    (void)MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, take_argument, &own);
    int status = own.status ? own.status : check_query(&own.asked);
    if (!status)
        status = way->answer(&own.asked);
    listen_to_messages(NULL);

    const enum MHD_Result result =
        !status                ? send_answer(connection, &own.asked)
        : status == SUPERSEDED ? refuse(connection, MHD_HTTP_NO_CONTENT, "")
        : status == BUSY
            ? refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE, "too many tabs are drawing at once")
            : refuse(connection, MHD_HTTP_BAD_REQUEST, own.message);
    json_decref(own.asked.options);
    json_decref(own.asked.document);
    free(own.asked.image);
    return result;
}

static enum MHD_Result send_file(struct MHD_Connection *connection, const char *name) {
    static const struct {
        const char *name;
        const unsigned char *text;
    } files[] = {PAGE_FILES};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (!strcmp(name, files[i].name))
            return send_text(connection, MHD_HTTP_OK,
                             strstr(name, ".html")  ? "text/html; charset=utf-8"
                             : strstr(name, ".css") ? "text/css; charset=utf-8"
                                                    : "text/javascript; charset=utf-8",
                             (const char *)files[i].text);
    return refuse(connection, MHD_HTTP_NOT_FOUND, "The viewer has no such page.\n");
}

/* It is called once the headers are in, and again once the request is whole. An answer in the first
 * call closes the connection, with any body unread. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body,
                              size_t *body_size, // NOLINT(readability-non-const-parameter)
                              void **admitted) {
    (void)version;
    (void)body;
    if (!*admitted) {
        if (!comes_from_loopback(connection))
            return refuse(connection, MHD_HTTP_FORBIDDEN,
                          "The viewer answers only to localhost. Forward its port with ssh -L.\n");
        if (!has_token(path))
            return refuse(
                connection, MHD_HTTP_FORBIDDEN,
                "Open the whole URL that ztile view printed. It changes with each run.\n");
        if (url_is_exposed() && is_another_users(socket_of(connection)))
            return refuse(
                connection, MHD_HTTP_FORBIDDEN,
                "The viewer serves other users only if it is started with --no-browser.\n");
        if (strcmp(method, "GET") != 0)
            return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "The viewer takes only GET.\n");
        /* A frame may take any time. */
        (void)MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
        *admitted = context;
        return MHD_YES;
    }
    if (*body_size)
        return MHD_NO;
    const char *name = path + PREFIX_LENGTH;
    for (const route *way = routes; way < routes + sizeof routes / sizeof *routes; way++)
        if (!strcmp(name, way->name))
            return follow_route(connection, context, way);
    return send_file(connection, *name ? name : "viewer.html");
}

/* ---- Starting ---- */

/* The socket is opened here, so that a failure has its reason. Returns it, or -1. */
static int listen_on_loopback(int *port) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)*port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, (struct sockaddr *)&address, sizeof address) ||
        listen(listener, SOMAXCONN) ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}))
        return -1;
    *port = ntohs(address.sin_port);
    return listener;
}

int start_server(viewer *run, int port, char url[URL_BYTES]) {
    unsigned long long token[2];
    _Static_assert(sizeof token == TOKEN_BYTES, "two words make the token");
    if (getentropy(token, sizeof token))
        return input_error("cannot make a random token: %s", strerror(errno));
    (void)snprintf(prefix, sizeof prefix, "/%016llx%016llx/", token[0], token[1]);
    const int listener = listen_on_loopback(&port);
    if (listener < 0)
        return input_error("cannot listen on port %d: %s; see --port", port, strerror(errno));
    (void)snprintf(url, URL_BYTES, "http://127.0.0.1:%d%s", port, prefix);
    static struct MHD_Daemon *daemon;
    daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        handle, run, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MOST_REQUEST_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)STRANGER_SECONDS, MHD_OPTION_END);
    return daemon ? 0 : input_error("libmicrohttpd cannot start its server");
}
