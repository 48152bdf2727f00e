/* Many views, usually of one scene. What a program does with a finished image, such as encoding it,
 * usually keeps only one core busy, so several views are in hand at once. Each has a worker, with a
 * renderer of its own and a share of the threads. */
#ifndef ZTILE_BATCH_H
#define ZTILE_BATCH_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct zt_batch_view {
    size_t index;
    int worker; /* below the number of threads; has one view at a time, so may reuse its images */
    zt_renderer *renderer; /* the worker's */
    zt_frame_desc frame;
    zt_images images;
} zt_batch_view;

/* Runs on the worker's thread, at the same time as the steps of other views. A step that fails
 * fills in `error`, which is never NULL. */
typedef zt_status zt_batch_step(void *context, zt_batch_view *view, zt_error *error);

typedef struct zt_batch_desc {
    size_t view_count;
    zt_batch_step *begin;  /* fills in the view's frame and images */
    zt_batch_step *draw;   /* default: zt_render */
    zt_batch_step *finish; /* hears that the images are drawn; default: nothing */
    void *context;
    zt_renderer_desc renderer; /* its threads are shared among the workers */
    int max_workers;           /* with 1, views go in order on the caller's thread; default: any */
    size_t worker_bytes; /* the steps' memory, kept to a quarter of the machine's; default: none */
    zt_progress progress;
} zt_batch_desc;

typedef struct zt_batch_report {
    zt_renderer_desc renderer; /* as zt_renderer_describe has it, with all the workers' threads */
    int workers;
} zt_batch_report;

/* Views are begun in order, and none is begun after a failure. Of views that fail together,
 * the earliest gives the error. `report` may be NULL. So may `scene` if there is a `draw` step,
 * which can then load and draw a model of its own for each view. */
ZT_API zt_status zt_render_batch(const zt_scene *scene, const zt_batch_desc *desc,
                                 zt_batch_report *report, zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
