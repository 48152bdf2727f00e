/* Finds how much of the sun reaches each fragment.
 *
 * This is percentage-closer filtering (Reeves, Salesin and Cook, "Rendering Antialiased Shadows
 * with Depth Maps", SIGGRAPH 1987): 6x6 texels are each compared with the receiver, and the answers
 * are averaged. Their weights fall off smoothly, which hides the texels' corners.
 *
 * That alone goes wrong where texels show the receiver itself or something that touches it. A
 * surface shadows itself in spots (acne), and a bias that prevents this lets light in under
 * whatever stands on it. So only the texels that lie far in front of the receiver's plane are
 * counted one by one. Those that lie near it have their depths averaged, and are compared once. The
 * weights reproduce a plane exactly, so this tells on which side of a wall a point lies, even
 * within a texel of the wall's foot. */
#include "simd/kernels/shading/shadows.h"

/* The point lies just past the centre of the tap that has so many before it. */
enum { TAPS = ZT_SHADOW_TAPS, BEFORE = TAPS / 2 - 1 };

/* Lengths are in texels. A receiver is lifted along its normal, clear of its own surface. In a
 * corner that would leave it on the wall. So it is also lifted towards the eye: since it is seen,
 * nothing lies that way, and it comes clear of the wall on the side where it belongs. */
static const float lift_along_normal = 1, lift_towards_eye = 1.5f;
/* The light fades over this distance, as what is near comes up to the lifted point. */
static const float fade = 0.5f;
/* Depths within this of a plane that faces the sun are near it. A sloping plane gets more. */
static const float near_enough = 8;
/* In sun space, what rounding may put between two depths of the same point. */
static const float depth_error = 0x1p-21f;
/* A plane that the light only grazes is taken to be no steeper than this cosine makes it. */
static const float least_cosine = 0.125f;

/* Where a vector of receivers lies in the maps. */
typedef struct place {
    unsigned lanes;       /* those that face the sun; the others read nothing */
    vint level, first[2]; /* of the texels to read, along x and y */
    vfloat fractions[2];  /* how far the lifted point lies past a texel's centre */
    triple lift;
    vfloat depth, per_texel;
} place;

/* Where smooth normals face the sun but their flat triangle does not, the shadow's border would
 * follow the triangles' edges. Moving the point out to the smooth surface prevents that (Hanika,
 * "Hacking the Shadow Terminator", Ray Tracing Gems II, 2021). It would also shift the shadows of
 * other things, so it is done only as the light comes to graze the surface. */
LANE_INLINE triple smooth_position(const receiver *r) {
    const vfloat share = clamp_floats(1.5f + 3 * r->normal.z, floats(0), floats(1));
    return add(r->position, scale(r->normal, max_floats(r->bulge, floats(0)) * share));
}

LANE_INLINE place find_place(const zt_sun *sun, const receiver *r) {
    enum { FINEST = 127 + ZT_FINEST_SHADOW_POWER, COARSEST = FINEST + ZT_SHADOW_LEVELS - 1 };
    const triple p = smooth_position(r);
    const vfloat offset = max_floats(abs_floats(p.x), abs_floats(p.y));
    const vfloat width = max_floats(dot(p, triple_of(sun->width_plane)) + sun->width_plane[3],
                                    offset * sun->width_per_offset);
    /* A float's exponent rounds it down to a power of two. */
    const vint exponent = float_bits(clamp_floats(width, bits_float(ints(FINEST << 23)),
                                                  bits_float(ints(COARSEST << 23)))) >>
                          23;
    const triple to_eye = subtract(triple_of(sun->eye), scale(p, floats(sun->eye[3])));
    place found = {.lanes = mask_bits(less_floats(r->normal.z, floats(0))),
                   .level = exponent - FINEST,
                   .lift = add(scale(r->normal, floats(lift_along_normal)),
                               scale(normalize(to_eye), floats(lift_towards_eye))),
                   .depth = p.z,
                   .per_texel = bits_float((2 * 127 - exponent) << 23)};
    const vfloat at[2] = {p.x, p.y}, lift[2] = {found.lift.x, found.lift.y};
    const vfloat reach = floats(ZT_SHADOW_REACH + TAPS);
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        const vfloat texel =
            clamp_floats(at[axis] * found.per_texel + (lift[axis] - 0.5f), -reach, reach);
        const vfloat whole = floor_floats(texel);
        found.first[axis] = truncate_to_ints(whole) - BEFORE;
        found.fractions[axis] = texel - whole;
    }
    return found;
}

/* Takes the first of the `lanes` out of them, along with all that have the same level, and returns
 * those. Mostly that is all of them. */
LANE_INLINE vmask take_same_level(const place *at, unsigned *lanes, int *level) {
    *level = lane_int(at->level, lowest_bit(*lanes));
    const unsigned same = *lanes & mask_bits(equal_ints(at->level, ints(*level)));
    *lanes ^= same;
    return bits_mask(same);
}

/* Widens a range of texels to take in the taps of some lanes. */
LANE_INLINE void take_in(vint first, vmask lanes, int32_t *begin, int32_t *end) {
    if (any(lanes & less_ints(first, ints(*begin))))
        *begin = least_int(select_ints(lanes, first, ints(INT32_MAX)));
    if (any(lanes & less_ints(ints(*end), first + TAPS)))
        *end = TAPS - least_int(select_ints(lanes, -first, ints(INT32_MAX)));
}

void PER_ISA(survey_receivers)(const zt_sun *sun, const receiver *receivers, int vectors,
                               zt_shadow_survey *survey) {
    for (int i = 0; i < vectors; i++) {
        const place at = find_place(sun, &receivers[i]);
        for (unsigned lanes = at.lanes; lanes;) {
            int level;
            const vmask same = take_same_level(&at, &lanes, &level);
            zt_rectangle *texels = &survey->texels[level];
            take_in(at.first[0], same, &texels->left, &texels->right);
            take_in(at.first[1], same, &texels->top, &texels->bottom);
        }
    }
}

/* Where each lane's texels begin among the keys, and how far apart their rows are. The survey has
 * taken in every fragment that shows. Others may be shaded too, behind layers that turn out to hide
 * them, so all are held to their map. */
LANE_INLINE void find_texels(const zt_sun *sun, const place *at, vint *starts, vint *pitches) {
    *starts = *pitches = ints(0);
    for (unsigned lanes = at->lanes; lanes;) {
        int level;
        const vmask same = take_same_level(at, &lanes, &level);
        const zt_shadow_map *map = &sun->maps[level];
        const zt_rectangle texels = map->texels;
        const int32_t width = texels.right - texels.left, height = texels.bottom - texels.top;
        const vint x = min_ints(max_ints(at->first[0] - texels.left, ints(0)), ints(width - TAPS));
        const vint y = min_ints(max_ints(at->first[1] - texels.top, ints(0)), ints(height - TAPS));
        *starts = select_ints(same, map->start + y * width + x, *starts);
        *pitches = select_ints(same, ints(width), *pitches);
    }
}

LANE_INLINE void load_texels(const zt_sun *sun, vint starts, vint keys[TAPS]) {
    uint32_t offsets[LANES];
    const char *first_four[LANES];
    const void *last_two[LANES];
    store_ints(offsets, starts);
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++) {
        first_four[lane] = (const char *)(sun->keys + offsets[lane]);
        last_two[lane] = sun->keys + offsets[lane] + 4;
    }
    load_rows(first_four, keys);
    load_double_words(last_two, &keys[4], &keys[5]);
}

/* A bell over five texels, moved on by a fraction of one. */
LANE_INLINE void weigh_taps(vfloat fraction, vfloat weights[TAPS]) {
    static const float bell[TAPS + 1] = {0, 0.125f, 0.25f, 0.25f, 0.25f, 0.125f, 0};
    UNROLLED_FOR (int k = 0; k < TAPS; k++)
        weights[k] = bell[k + 1] + fraction * (bell[k] - bell[k + 1]);
}

/* And 0 elsewhere. With one lane, a choice between floats would be a branch. */
LANE_INLINE vfloat only_where(vmask mask, vfloat value) {
    return bits_float(float_bits(value) & select_ints(mask, ints(-1), ints(0)));
}

/* A texel's *height* is how far it lies in front of the receiver's plane, along the light. The
 * lifted point has the height `clearance`. */
LANE_INLINE vfloat share_lit(const zt_sun *sun, const receiver *r, const place *at) {
    vint starts, pitches;
    find_texels(sun, at, &starts, &pitches);
    const vfloat secant = 1 / max_floats(-r->normal.z, floats(least_cosine));
    const vfloat slopes[2] = {r->normal.x * secant, r->normal.y * secant};
    const vfloat rise_under_lift = slopes[0] * at->lift.x + slopes[1] * at->lift.y;
    const vfloat clearance = rise_under_lift - at->lift.z;
    const vfloat error = depth_error * at->per_texel;
    const vfloat near = (near_enough + error) * secant;
    vfloat weights[2][TAPS], rises[2][TAPS];
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        weigh_taps(at->fractions[axis], weights[axis]);
        UNROLLED_FOR (int k = 0; k < TAPS; k++)
            rises[axis][k] = slopes[axis] * ((float)(k - BEFORE) - at->fractions[axis]);
    }
    vfloat far_share = floats(0), near_sum = floats(0);
    UNROLLED_FOR (int row = 0; row < TAPS; row++) {
        vint keys[TAPS];
        load_texels(sun, starts + row * pitches, keys);
        const vfloat row_rise = rises[1][row] + rise_under_lift;
        vfloat far_in_row = floats(0), near_in_row = floats(0);
        UNROLLED_FOR (int k = 0; k < TAPS; k++) {
            /* The key of nothing becomes a NaN, which is neither near nor in front. */
            const vfloat depth = bits_float(keys[k] ^ INT32_MAX);
            const vfloat height = (at->depth - depth) * at->per_texel + (rises[0][k] + row_rise);
            far_in_row += only_where(less_equal_floats(near, height), weights[0][k]);
            near_in_row +=
                only_where(less_floats(abs_floats(height), near), weights[0][k] * height);
        }
        far_share += weights[1][row] * far_in_row;
        near_sum += weights[1][row] * near_in_row;
    }
    const vfloat rest = 1 - far_share;
    const vfloat lit = ((clearance + error * secant) * rest - near_sum) * (1 / fade);
    return max_floats(min_floats(lit, rest), floats(0));
}

void PER_ISA(light_receivers)(const zt_sun *sun, const receiver *receivers, int vectors,
                              vfloat *sunlight) {
    for (int i = 0; i < vectors; i++) {
        const receiver *r = &receivers[i];
        const place at = find_place(sun, r);
        sunlight[i] =
            at.lanes ? max_floats(-r->normal.z, floats(0)) * share_lit(sun, r, &at) : floats(0);
    }
}
