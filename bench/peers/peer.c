/* What all peers have in common: their limits, and the check of their pictures. */
#include "peers/peer.h"

#include "harness/failure.h"

#include <string.h>

#ifndef HAVE_LLVMPIPE
const peer_type *const llvmpipe_peer = NULL, *const llvmpipe_depth_peer = NULL;
#endif
#ifndef HAVE_EMBREE
const peer_type *const embree_peer = NULL;
#endif

static bool is_more_than_a_color(const zt_material *material) {
    for (int c = 0; c < 3; c++)
        if (material->emission.factor[c] + material->specular.factor[c] +
                material->sheen.factor[c] + material->transmission.factor[c] >
            0)
            return true;
    return material->unlit;
}

static const char *unsupported_feature(const peer_desc *desc) {
    const zt_instance *instance;
    for (size_t i = 0; (instance = zt_scene_instance(desc->scene, i)); i++) {
        const zt_mesh_desc *mesh = zt_mesh_describe(instance->mesh);
        for (size_t k = 0; k < mesh->material_count; k++) {
            const zt_material *material = &mesh->materials[k];
            if (material->alpha_mode == ZT_ALPHA_CUTOUT)
                return "alpha cut-outs";
            if (desc->color && material->alpha_mode == ZT_ALPHA_BLEND)
                return "blended materials";
            if (desc->color && is_more_than_a_color(material))
                return "unlit materials, or those with terms";
            if (desc->color && material->texture && material->texture != desc->texture)
                return "a model's own textures";
        }
    }
    return NULL;
}

zt_status peer_create(const peer_type *type, const peer_desc *desc, void **peer, zt_error *error) {
    *peer = NULL;
    const char *feature = unsupported_feature(desc);
    if (feature)
        return fail(error, ZT_ERROR_UNSUPPORTED, "left out: %s is not set up for %s", type->name,
                    feature);
    const zt_status status = type->create(desc, peer, error);
    if (status) {
        type->destroy(*peer);
        *peer = NULL;
    }
    return status;
}

zt_status peer_compare(const peer_type *type, void *peer, const peer_desc *desc,
                       const zt_camera *camera, agreement *counts, zt_error *error) {
    zt_frame_desc frame = desc->frame;
    frame.camera = *camera;
    memcpy(frame.background, background_color, sizeof frame.background);
    if (!type->culls)
        frame.cull = ZT_CULL_NONE;
    picture ours = picture_create(camera->width, camera->height, desc->color);
    picture theirs = picture_create(camera->width, camera->height, desc->color);
    const zt_status status = picture_draw(&ours, desc->scene, &frame, error);
    if (!status) {
        type->draw(peer, camera);
        type->read(peer, camera, &theirs);
        *counts = compare_pictures(desc->scene, camera, &ours, &theirs);
    }
    picture_destroy(&ours);
    picture_destroy(&theirs);
    return status;
}
