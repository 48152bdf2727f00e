/* Shading a triangle of a drawing. The light depends on the normal alone, so that the triangles of
 * a flat face look like one. */
#include "methods/drawing/color.h"

#include "geometry/facet.h"
#include "scene/texture.h"

static const zt_vector towards_light = {-0.28, -0.76, -0.586};
/* At most 0.8 together, so that a white facet stands out from the page. */
static const double ambient = 0.09, key_light = 0.58, headlight = 0.19, plain_grey = 0.83;

/* A texture is averaged over a triangular grid with this many points on a side. */
enum { TEXTURE_POINTS = 6 };

void zt_palette_init(zt_palette *palette) {
    for (int code = 0; code < 256; code++)
        palette->linear[code] = zt_decode_srgb((uint8_t)code);
}

static uint8_t nearest_code(const zt_palette *palette, double light) {
    int code = 0;
    for (int step = 128; step > 0; step /= 2)
        if (2 * light >= palette->linear[code + step - 1] + palette->linear[code + step])
            code += step;
    return (uint8_t)code;
}

static const void *corner_value(const zt_mesh_desc *mesh, const zt_attribute *attribute,
                                size_t corner) {
    size_t number = attribute->rate == ZT_PER_VERTEX     ? zt_corner_vertex(mesh, corner)
                    : attribute->rate == ZT_PER_TRIANGLE ? corner / 3
                    : attribute->indices                 ? attribute->indices[corner]
                                                         : corner;
    number = number < attribute->count ? number : attribute->count - 1;
    return (const char *)attribute->values + number * attribute->stride;
}

/* The row or column of a texel. */
static int32_t texel_index(const zt_texture *texture, int axis, double coordinate) {
    if (texture->wraps[axis] == ZT_KERNEL_REPEAT)
        coordinate -= floor(coordinate);
    else if (texture->wraps[axis] == ZT_KERNEL_MIRROR)
        coordinate = fabs(coordinate - 2 * floor(coordinate / 2 + 0.5));
    const int32_t texel = (int32_t)(zt_saturate(coordinate) * texture->size[axis]);
    return texel < texture->size[axis] ? texel : texel - 1;
}

static void apply_texture(const zt_texture *texture, const zt_mesh_desc *mesh,
                          const zt_attribute *from, size_t triangle, double light[3]) {
    float uvs[3][2] = {{0}};
    for (size_t i = 0; i < 3 && from->values; i++)
        memcpy(uvs[i], corner_value(mesh, from, 3 * triangle + i), sizeof uvs[i]);
    double sum[3] = {0}, weight = 0;
    for (int i = 0; i < TEXTURE_POINTS; i++)
        for (int j = 0; i + j < TEXTURE_POINTS; j++) {
            const double u = (i + 1.0 / 3) / TEXTURE_POINTS, v = (j + 1.0 / 3) / TEXTURE_POINTS;
            int32_t at[2];
            for (int axis = 0; axis < 2; axis++)
                at[axis] =
                    texel_index(texture, axis,
                                (1 - u - v) * uvs[0][axis] + u * uvs[1][axis] + v * uvs[2][axis]);
            double texel[3];
            zt_texel_light(texture, at[0], at[1], texel);
            for (int c = 0; c < 3; c++)
                sum[c] += texel[c];
            weight++;
        }
    for (int c = 0; c < 3; c++)
        light[c] *= sum[c] / weight;
}

static const zt_material *material_of(const zt_mesh_desc *mesh, size_t triangle) {
    static const zt_material white = {0};
    const size_t number = mesh->triangle_materials ? mesh->triangle_materials[triangle] : 0;
    return !mesh->material_count
               ? &white
               : &mesh->materials[number < mesh->material_count ? number
                                                                : mesh->material_count - 1];
}

static void apply_base_color(const zt_material *material, const zt_mesh_desc *mesh, size_t triangle,
                             double light[3]) {
    const float *base = material->base_color;
    for (int c = 0; c < 3 && (base[0] != 0 || base[1] != 0 || base[2] != 0 || base[3] != 0); c++)
        light[c] *= base[c];
    if (material->texture)
        apply_texture(material->texture, mesh, &mesh->uvs, triangle, light);
}

static void find_term(const zt_material_term *term, const zt_mesh_desc *mesh, size_t triangle,
                      double value[3]) {
    for (int c = 0; c < 3; c++)
        value[c] = zt_greater(term->factor[c], 0);
    if (term->texture)
        apply_texture(term->texture, mesh, mesh->term_uvs.values ? &mesh->term_uvs : &mesh->uvs,
                      triangle, value);
}

/* These are mixed as in simd/kernels/shading/terms.h, with the sheen that it has on average. */
static void apply_terms(const zt_material *material, const zt_mesh_desc *mesh, size_t triangle,
                        double brightness, double light[3]) {
    double emission[3], specular[3], sheen[3];
    find_term(&material->emission, mesh, triangle, emission);
    find_term(&material->specular, mesh, triangle, specular);
    find_term(&material->sheen, mesh, triangle, sheen);
    const double peak =
        zt_greater(zt_greater(1, emission[0]), zt_greater(emission[1], emission[2]));
    const double scattered =
        1 - zt_saturate(zt_greater(specular[0], zt_greater(specular[1], specular[2])));
    for (int c = 0; c < 3; c++)
        light[c] = light[c] * scattered + brightness * (specular[c] + 0.35 * sheen[c]) +
                   emission[c] / peak;
}

static void apply_mesh_colors(const zt_palette *palette, const zt_mesh_desc *mesh, size_t triangle,
                              double brightness, double light[3]) {
    const zt_material *material = material_of(mesh, triangle);
    for (int c = 0; c < 3 && !mesh->material_count && !mesh->colors.values; c++)
        light[c] *= plain_grey;
    apply_base_color(material, mesh, triangle, light);
    for (int c = 0; c < 3 && mesh->colors.values; c++) {
        double sum = 0;
        for (size_t i = 0; i < 3; i++)
            sum += palette->linear[(
                (const uint8_t *)corner_value(mesh, &mesh->colors, 3 * triangle + i))[c]];
        light[c] = light[c] * sum / 3;
    }
    apply_terms(material, mesh, triangle, brightness, light);
}

void zt_triangle_color(const zt_palette *palette, const zt_instance *instance, size_t triangle,
                       const zt_vector corners[3], zt_facing facing, uint8_t color[3]) {
    const zt_mesh_desc *mesh = &instance->mesh->desc;
    const zt_material *material = material_of(mesh, triangle);
    const bool replaced = instance->coloring == ZT_COLORING_REPLACE;
    zt_vector normal = zt_facet_normal((zt_facet){corners, 3});
    normal = zt_scale(normal, (facing == ZT_FACES_AWAY ? -1 : 1) / zt_length(normal));
    const double brightness = material->unlit && !replaced
                                  ? 1
                                  : ambient +
                                        key_light * zt_greater(zt_dot(normal, towards_light), 0) +
                                        headlight * zt_greater(-normal.z, 0);
    double light[3] = {brightness, brightness, brightness};
    if (!replaced)
        apply_mesh_colors(palette, mesh, triangle, brightness, light);
    for (int c = 0; c < 3; c++)
        color[c] = nearest_code(
            palette, light[c] * (instance->coloring ? palette->linear[instance->color[c]] : 1));
}
