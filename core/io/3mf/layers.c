/* Blending multiproperties, by chapter 5 of the materials extension. */
#include "io/3mf/layers.h"

#include "base/parallel.h"
#include "io/read/srgb.h"

#include <stdlib.h>

/* A cell's side is a power of two, from 4 to 1024 texels. */
enum { LEAST_CELL_BITS = 2, MOST_CELL_BITS = 10 };

/* Cells shrink until they fit in this many texels, or until all are of the least size. */
enum { WANTED_TEXELS = 1 << 22, STACKS_PER_TASK = 4 };

/* One layer of one triangle. */
typedef struct layer {
    const zt_3mf_texture *texture; /* NULL for colours */
    const zt_3mf_image *image;     /* NULL if it is left out */
    float corners[3][4];           /* uvs, or linear colours with alpha */
} layer;

typedef struct cell {
    int bits;
    size_t first_texel; /* in Morton order */
} cell;

typedef struct baking {
    const zt_3mf_document *document;
    const zt_3mf_stack *stacks;
    cell *cells;
    size_t count;
    zt_3mf_atlas *atlas;
    float linear[256]; /* for each sRGB code */
} baking;

uint32_t zt_3mf_layer_index(const zt_3mf_stack *stack, size_t layer_number, int corner) {
    const uint32_t multi = stack->indices[corner], *ends = stack->group->ends.items;
    const size_t place = (multi ? ends[multi - 1] : 0) + layer_number;
    return place < ends[multi] ? stack->group->values.items[place] : 0;
}

static zt_3mf_image *image_of(const zt_3mf_resource *group) {
    const zt_3mf_texture *texture = group->group.texture;
    zt_3mf_image *image = texture && texture->member
                              ? &zt_3mf_part_of(group->part->document, texture->member)->image
                              : NULL;
    return image && image->bytes ? image : NULL;
}

static void gather_layers(const zt_3mf_stack *stack, layer layers[ZT_MAX_3MF_LAYERS]) {
    for (size_t i = 0; i < stack->group->constituents.count; i++) {
        const zt_3mf_group *group = &stack->group->layers[i]->group;
        layers[i] = (layer){.texture = group->texture, .image = image_of(stack->group->layers[i])};
        for (int corner = 0; corner < 3; corner++) {
            const size_t index = zt_3mf_layer_index(stack, i, corner);
            float *value = layers[i].corners[corner];
            if (group->texture) {
                memcpy(value, group->values.items + 2 * index, sizeof(float[2]));
                continue;
            }
            const uint32_t color = group->values.items[index];
            for (int channel = 0; channel < 3; channel++)
                value[channel] = zt_srgb_to_linear((uint8_t)(color >> 8 * channel));
            value[3] = (float)(color >> 24) / 255;
        }
    }
}

/* ---- The colour at a point ---- */

static int wrap_texel(int texel, int size, zt_wrap wrap) {
    if (texel >= 0 && texel < size)
        return texel;
    if (wrap == ZT_WRAP_CLAMP)
        return texel < 0 ? 0 : size - 1;
    const int period = wrap == ZT_WRAP_MIRROR ? 2 * size : size;
    texel = (texel % period + period) % period;
    return texel < size ? texel : period - 1 - texel;
}

/* Turns the uv in `value` into the texture's colour there, with no use of mip levels. */
static void sample_texture(const layer *from, const float linear[256], float value[4]) {
    const float uv[2] = {value[0], value[1]};
    memset(value, 0, sizeof(float[4]));
    if (!from->image)
        return;
    const int sizes[2] = {from->image->header.width, from->image->header.height};
    int texels[2][2];
    float shares[2][2];
    bool clear = false;
    for (int axis = 0; axis < 2; axis++) {
        const float raw = uv[axis] * (float)sizes[axis] - 0.5f;
        const float place = fabsf(raw) < 1e9f ? raw : 0;
        const int below = (int)place - (place < (float)(int)place);
        for (int i = 0; i < 2; i++)
            texels[axis][i] = wrap_texel(below + i, sizes[axis], from->texture->wraps[axis]);
        shares[axis][1] = place - (float)below;
        if (from->texture->filter == ZT_FILTER_NEAREST)
            shares[axis][1] = roundf(shares[axis][1]);
        shares[axis][0] = 1 - shares[axis][1];
        clear |= from->texture->clear_outside[axis] && (uv[axis] < 0 || uv[axis] > 1);
    }
    for (int i = 0; i < 4; i++) {
        const uint8_t *texel =
            from->image->rgba +
            4 * ((size_t)texels[1][i / 2] * (size_t)sizes[0] + (size_t)texels[0][i % 2]);
        const float share = shares[0][i % 2] * shares[1][i / 2];
        for (int channel = 0; channel < 3; channel++)
            value[channel] += share * linear[texel[channel]];
        value[3] += clear ? 0 : share * (float)texel[3] / 255;
    }
}

static void sample_layer(const layer *from, const float weights[3], const float *linear,
                         float value[4]) {
    for (int i = 0; i < 4; i++)
        value[i] = weights[0] * from->corners[0][i] + weights[1] * from->corners[1][i] +
                   weights[2] * from->corners[2][i];
    if (from->texture && linear)
        sample_texture(from, linear, value);
}

static void blend_onto(float below[4], const float above[4], bool multiply) {
    for (int i = 0; i < 4; i++)
        below[i] = multiply ? above[i] * below[i]
                            : (i < 3 ? above[i] : 1) * above[3] + below[i] * (1 - above[3]);
}

/* A material in the first layer stays out of the blending, and the result is then mixed over it.
 * Any other first layer is opaque. */
static void blend(const zt_3mf_group *group, const layer *layers, const float weights[3],
                  const float *linear, float color[4]) {
    const zt_3mf_kind kind = group->layers[0]->kind;
    const size_t count = group->constituents.count;
    const bool on_material =
        count > 1 && (kind == ZT_3MF_BASE_MATERIALS || kind == ZT_3MF_COMPOSITES);
    float coat[4], next[4];
    sample_layer(&layers[0], weights, linear, color);
    color[3] = 1;
    if (on_material)
        sample_layer(&layers[1], weights, linear, coat);
    for (size_t i = on_material ? 2 : 1; i < count; i++) {
        sample_layer(&layers[i], weights, linear, next);
        if (!layers[i].texture || layers[i].image)
            blend_onto(on_material ? coat : color, next, group->multiplied >> i & 1);
    }
    if (on_material)
        blend_onto(color, coat, false);
}

void zt_3mf_blend_corners(const zt_3mf_stack *stack, uint32_t colors[3]) {
    layer layers[ZT_MAX_3MF_LAYERS] = {0};
    gather_layers(stack, layers);
    for (int corner = 0; corner < 3; corner++) {
        float weights[3] = {0}, color[4];
        weights[corner] = 1;
        blend(stack->group, layers, weights, NULL, color);
        colors[corner] = 0xFF000000;
        for (int channel = 0; channel < 3; channel++)
            colors[corner] |= (uint32_t)zt_linear_to_srgb(color[channel]) << 8 * channel;
    }
}

/* ---- The atlas ---- */

static zt_status refuse_memory(const zt_reader *reader) {
    return zt_fail(reader->error, ZT_ERROR_LIMIT,
                   "%s: its layered textures need more than the limit of %s; raise it with "
                   "--texture-memory SIZE",
                   reader->file.path, zt_write_size(zt_reader_texture_limit(reader)).text);
}

/* Leaves out an image that cannot be decoded. `bytes` is the total so far. */
static zt_status decode(const zt_reader *reader, const zt_3mf_resource *group, size_t *bytes) {
    zt_3mf_image *image = image_of(group);
    if (!image || image->rgba)
        return ZT_OK;
    const zt_zip_member *member = group->group.texture->member;
    const size_t row_bytes = 4 * (size_t)image->header.width;
    if (!zt_reader_has_room_for_textures(reader,
                                         *bytes += row_bytes * (size_t)image->header.height))
        return refuse_memory(reader);
    if (!(image->rgba = zt_allocate((size_t)image->header.height, row_bytes)))
        return zt_out_of_memory(reader->error);
    const zt_file file = {.path = member->name.at,
                          .bytes = {image->bytes, image->bytes + member->size}};
    const zt_pixels to = {image->rgba, row_bytes, image->header.width, image->header.height};
    zt_error damage = {0}, problem;
    const zt_status status = zt_decode_image(&file, to, &damage, &problem);
    if (status == ZT_ERROR_MEMORY)
        return zt_out_of_memory(reader->error);
    if (status || damage.status)
        zt_reader_warn(reader, "%s%s: %s", status ? "texture left out: " : "", reader->file.path,
                       status ? problem.message : damage.message);
    if (status) {
        free(image->bytes);
        image->bytes = NULL;
    }
    return ZT_OK;
}

/* The cell that has about a texel for each texel along the triangle's edges, in any layer. */
static int wanted_bits(const zt_3mf_stack *stack) {
    layer layers[ZT_MAX_3MF_LAYERS];
    gather_layers(stack, layers);
    float length = 0;
    for (size_t i = 0; i < stack->group->constituents.count; i++)
        for (int corner = 1; layers[i].image && corner < 3; corner++) {
            const float *from = layers[i].corners[0], *to = layers[i].corners[corner];
            length = fmaxf(length, fabsf(to[0] - from[0]) * (float)layers[i].image->header.width);
            length = fmaxf(length, fabsf(to[1] - from[1]) * (float)layers[i].image->header.height);
        }
    /* A tiny image would be blurred a second time in a cell that was as small as it is. */
    length = fmaxf(length, fminf(8 * length, 32));
    int bits = LEAST_CELL_BITS;
    while (bits < MOST_CELL_BITS && (float)(1 << bits) < length)
        bits++;
    return bits;
}

/* Cells follow one another in Morton order, largest first. Each is then an aligned square, which
 * leaves no gaps and keeps its own colour through the mip levels. Returns the texels in all. */
static size_t lay_out(const baking *job) {
    size_t texels = 0;
    for (size_t i = 0; i < job->count; i++) {
        job->cells[i].bits = wanted_bits(&job->stacks[i]);
        texels += (size_t)1 << 2 * job->cells[i].bits;
    }
    while (texels > WANTED_TEXELS && texels > job->count << 2 * LEAST_CELL_BITS) {
        texels = 0;
        for (size_t i = 0; i < job->count; i++) {
            job->cells[i].bits -= job->cells[i].bits > LEAST_CELL_BITS;
            texels += (size_t)1 << 2 * job->cells[i].bits;
        }
    }
    size_t next = 0;
    for (int bits = MOST_CELL_BITS; bits >= LEAST_CELL_BITS; bits--)
        for (size_t i = 0; i < job->count; i++)
            if (job->cells[i].bits == bits) {
                job->cells[i].first_texel = next;
                next += (size_t)1 << 2 * bits;
            }
    return texels;
}

/* The triangle takes the upper left half of its cell, inside a border of one texel. The layers go
 * on past its edges, so that filtering there finds the right colours. */
static void bake_cell(const baking *job, const zt_3mf_stack *stack, cell place) {
    const zt_3mf_atlas *atlas = job->atlas;
    int left = 0, top = 0;
    for (int bit = 0; place.first_texel >> 2 * bit; bit++) {
        left |= (int)(place.first_texel >> 2 * bit & 1) << bit;
        top |= (int)(place.first_texel >> (2 * bit + 1) & 1) << bit;
    }
    const int side = 1 << place.bits, span = side - 2;
    for (int corner = 0; corner < 3; corner++) {
        stack->uvs[2 * corner] = (float)(left + 1 + (corner == 1) * span) / (float)atlas->width;
        stack->uvs[2 * corner + 1] = (float)(top + 1 + (corner == 2) * span) / (float)atlas->height;
    }
    layer layers[ZT_MAX_3MF_LAYERS] = {0};
    gather_layers(stack, layers);
    for (int y = 0; y < side; y++) {
        uint8_t *texel =
            atlas->bgra + 4 * ((size_t)(top + y) * (size_t)atlas->width + (size_t)left);
        for (int x = 0; x < side; x++, texel += 4) {
            const float u = fminf(fmaxf(((float)x - 0.5f) / (float)span, 0), 1);
            const float v = fminf(fmaxf(((float)y - 0.5f) / (float)span, 0), 1);
            float color[4];
            blend(stack->group, layers, (float[]){1 - u - v, u, v}, job->linear, color);
            for (int channel = 0; channel < 3; channel++)
                texel[channel] = zt_linear_to_srgb(color[2 - channel]);
        }
    }
}

static zt_status bake_cells(void *context, size_t task, zt_error *error) {
    (void)error;
    const baking *job = context;
    for (size_t i = task * STACKS_PER_TASK; i < zt_task_end(task, STACKS_PER_TASK, job->count); i++)
        bake_cell(job, &job->stacks[i], job->cells[i]);
    return ZT_OK;
}

static zt_status bake(baking *job) {
    zt_reader *reader = job->document->reader;
    zt_3mf_atlas *atlas = job->atlas;
    const size_t texels = lay_out(job);
    if (texels > (size_t)ZT_MAX_TEXTURE_SIZE * ZT_MAX_TEXTURE_SIZE)
        return zt_fail(reader->error, ZT_ERROR_LIMIT,
                       "%s: more than %d triangles have layered textures", reader->file.path,
                       ZT_MAX_TEXTURE_SIZE * ZT_MAX_TEXTURE_SIZE >> 2 * LEAST_CELL_BITS);
    atlas->width = atlas->height = 1;
    while ((size_t)atlas->width * (size_t)atlas->height < texels)
        *(atlas->width > atlas->height ? &atlas->height : &atlas->width) *= 2;
    if (!zt_reader_has_room_for_textures(reader, zt_texture_bytes(atlas->width, atlas->height)))
        return refuse_memory(reader);
    const size_t bytes = 4 * (size_t)atlas->width * (size_t)atlas->height;
    if (!(atlas->bgra = zt_allocate(bytes, 1)))
        return zt_out_of_memory(reader->error);
    memset(atlas->bgra, 255, bytes);
    for (int code = 0; code < 256; code++)
        job->linear[code] = zt_srgb_to_linear((uint8_t)code);
    return zt_reader_run(reader, zt_task_count(job->count, STACKS_PER_TASK), bake_cells, job,
                         reader->progress);
}

zt_status zt_3mf_bake(const zt_3mf_document *document, const zt_3mf_stack *stacks, size_t count,
                      zt_3mf_atlas *atlas) {
    zt_status status = ZT_OK;
    size_t decoded_bytes = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < stacks[i].group->constituents.count && !status; j++)
            status = decode(document->reader, stacks[i].group->layers[j], &decoded_bytes);
    if (status)
        return status;
    baking job = {document, stacks, zt_allocate(count, sizeof(cell)), count, atlas, {0}};
    status = job.cells ? bake(&job) : zt_out_of_memory(document->reader->error);
    free(job.cells);
    return status;
}
