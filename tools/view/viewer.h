/* One run of the viewer. The page keeps the camera and the settings, and sends them with each
 * request as the options of `ztile render`. So tabs share nothing but the scene, which is only
 * read. Each connection has a thread, and draws on it. */
#ifndef TOOLS_VIEW_VIEWER_H
#define TOOLS_VIEW_VIEWER_H

#include "shared/json.h"
#include "shared/models.h"

#include <stdatomic.h>

/* Of one picture. A side may be up to ZT_MAX_IMAGE_SIZE. */
enum { MOST_PIXELS = 1 << 24 };

typedef struct viewer {
    view_options view; /* from the command line */
    operands models;
    json_t *first_options; /* those of them that the page takes over, by name */
    int most_threads;

    atomic_bool ready; /* from then on, the members below do not change */
    loaded_scene loaded;
    zt_bounds bounds;
} viewer;

typedef enum overlay { OVERLAY_NONE, OVERLAY_TILES, OVERLAY_OVERDRAW, OVERLAY_CLUSTERS } overlay;

/* What a request's query asks for. */
typedef struct query {
    view_options view;
    zt_show show;
    zt_method method;

    /* Of the requests on one channel, one is drawn at a time, and the greatest serial wins. */
    uint64_t channel, serial;
    bool draft;   /* of a moving camera: lossy, and never cut short by a newer request */
    bool measure; /* for the laboratory */
    overlay overlay;
    number_list pixel; /* to pick */
} query;

typedef struct request {
    viewer *viewer;
    query query;
    json_t *options; /* those of `ztile render` in the query, by name; true stands for a flag */
    int socket;

    /* The answer is a line of JSON, followed by an image if there is one. */
    json_t *document;
    char *image;
    size_t image_size;
} request;

/* Beside the exit statuses, an answer may give these. Neither has a message. */
enum { SUPERSEDED = -1, BUSY = -2 };

/* query.c */
extern const option_spec picture_options[]; /* --show and --method, over a query */
int read_argument(request *asked, const char *name, const char *value);
int check_query(const request *asked);
/* Notes an option under its name, if it is one that the page may send. */
int note_page_option(json_t *options, const option_spec *spec, const char *value);

/* loading.c */
int load_models(viewer *run);
int answer_status(request *asked);
/* Whether a page has asked, or is expected to, and has not yet been sent the failure to load. */
bool page_is_waiting(bool expected);

/* pictures.c */
int answer_fit(request *asked);
int answer_frame(request *asked);
int answer_pick(request *asked);

/* render_line.c */
int answer_command(request *asked);

/* server.c. Gives the page's URL. The server runs until the process ends. */
enum { URL_BYTES = 64 };
int start_server(viewer *run, int port, char url[URL_BYTES]);
bool has_hung_up(int socket, int wait_ms);

/* browser.c. Opens it once the models are loaded or have taken a while, so that a model that cannot
 * be read at all opens no window. */
void open_browser_soon(char *url);
/* Gives whether a browser is being opened. */
bool settle_browser(bool loaded);
/* Whether the URL has been on a command line, where every user of the machine can read it. */
bool url_is_exposed(void);

/* peer.c. Whether a user other than this one or root made a connection. False if the system cannot
 * tell, as when the other end is on the host of a virtual machine. */
bool is_another_users(int connection);

#endif
