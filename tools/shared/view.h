/* The view options, which every command that draws takes. A command lists the tables that apply to
 * it as groups over one view_options, and calls parse_view_command. */
#ifndef TOOLS_SHARED_VIEW_H
#define TOOLS_SHARED_VIEW_H

#include "shared/look.h"

#include <ztile/framing.h>
#include <ztile/inspect.h>
#include <ztile/io/model.h>

/* For an option_spec: the words for zt_show and zt_method, in their order. */
#define SHOW_CHOICES "color|depth|normals|ids|wireframe"
#define METHOD_CHOICES "zbuffer|backface|painter|raycast|priority"

typedef enum front_end { PATH_AUTO, PATH_STREAM, PATH_PREPARED } front_end;
typedef enum sample_choice { SAMPLES_1, SAMPLES_4, SAMPLES_8 } sample_choice;

/* Numbers are 0 where they were not given. */
typedef struct view_options {
    int size[2];
    number_list eye, target, up, intrinsics, pose;
    int named_view; /* one less than a zt_named_view, as the option lacks "auto" */
    double fov_degrees, near_distance, far_distance;
    double ortho_height; /* may be FITTED */
    zt_cull cull;
    zt_winding front_face;

    const char *cameras;
    int orbit;
    int applied_transform; /* 0 to keep it, 1 to undo it, and -1 if the option is not given */

    zt_shading shading;
    sample_choice samples;
    uint8_t background[4];
    look_options look;

    zt_renderer_desc renderer;
    front_end path;

    folder_list assets;
    size_t texture_bytes;
    const char *cache_folder;
    bool no_cache;
    bool no_progress; /* for loading and preparing, as parts of work that has a bar of its own */
} view_options;

extern const option_spec camera_options[];   /* --size, which is first, to --front-face */
extern const option_spec path_options[];     /* --cameras to --orbit */
extern const option_spec color_options[];    /* --shading, --samples, --background */
extern const option_spec renderer_options[]; /* --isa, --threads, --no-hiz, --path */
extern const option_spec tile_options[];     /* --tile-size, --bin-budget */
extern const option_spec placing_options[];  /* --transform */
extern const option_spec loading_options[];  /* --assets, --texture-memory */
extern const option_spec cache_options[];    /* --cache, --no-cache */

view_options default_view_options(void);

/* Refuses options that contradict each other, and an instruction set that this CPU lacks. */
int check_view_options(const view_options *view);

/* Parses the line, whose groups fill `view`, and then checks the options. */
int parse_view_command(const command_line *line, int argc, char **argv, const view_options *view,
                       operands *models);

/* The library's forms of the loading and camera options. They point into `view`. Loading
 * neither maps the model nor uses its cache. */
zt_load_desc describe_loading(const view_options *view);
zt_framing_desc describe_framing(const view_options *view);

/* zt_camera_fit, for which a senseless camera is a mistake in the options. */
int fit_cameras(const zt_scene *scene, const zt_framing_desc *desc, zt_camera *cameras,
                size_t count);

/* The frame that the options ask for, by the z-buffer and with nothing measured. */
zt_frame_desc describe_frame(const view_options *view, const zt_camera *camera);

/* Whether any option says where the camera is, or what its lens is. */
bool sets_camera(const view_options *view);

/* Warns that a view is empty. `lead` opens the message, which ends with the options to check. */
void warn_of_empty_view(const char *lead, zt_empty_cause cause, const view_options *view,
                        bool from_camera_file);

/* Gives that warning for a command's only view, if these images of it are empty. */
void warn_if_empty(const zt_scene *scene, const zt_frame_desc *frame, const zt_images *images,
                   const view_options *view);

#endif
