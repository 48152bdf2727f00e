/* The parts of the page that take work of their own, each as the JSON that report.js reads. */
#ifndef TOOLS_PROFILE_EXHIBITS_H
#define TOOLS_PROFILE_EXHIBITS_H

#include "profile/study.h"

#include <jansson.h>

/* pictures.c. The picture is a PNG in base 64. Overdraw is null for ray casting. */
int draw_picture(const subject *what, json_t **picture);
int map_overdraw(const subject *what, json_t **overdraw);

/* sizes.c: the histogram of areas on screen. NULL if memory runs out. */
json_t *measure_sizes(const zt_scene *scene, const zt_camera *camera);

#endif
