/* Cuts a bucket into clusters. Its triangles are sorted once along each axis, and every cut keeps
 * the three lists sorted, so that medians and extents are simply read off them (Brown, "Building a
 * Balanced k-d Tree in O(kn log n) Time", 2015). */
#include "base/memory.h"
#include "scene/hierarchy/stages.h"

enum {
    DIGIT_BITS = 10,
    DIGITS = 1 << DIGIT_BITS,
    /* A node keeps a slot free, for a cluster that has to be halved for its vertices. */
    NODE_CLUSTERS = ZT_NODE_WIDTH - 1,
    /* Setting large triangles apart leaves clusters part empty, so it needs this many in all. */
    LEAST_TO_SET_APART = 4 * ZT_CLUSTER_TRIANGLES,
    /* Below this depth parts are only halved, which 2^31 triangles can be 30 times. */
    DEEPEST_SETTING_APART = 32
};

_Static_assert(DEEPEST_SETTING_APART + 30 <= 4 * ZT_HIERARCHY_DEPTH,
               "a node takes in four levels of cuts");

/* Triangles go by their place in the bucket as it came. */
typedef struct splitter {
    zt_centroid *centroids;
    uint32_t *sorted[3], *lists[3]; /* along each axis: as a whole, and within each part */
    uint32_t *spare, *keys, *old_ids;
    uint8_t *is_upper;
    uint32_t *ids;
    uint8_t *cuts;
    size_t cluster_triangles;
} splitter;

size_t zt_split_scratch_bytes(size_t triangles) {
    const size_t bytes = triangles * (sizeof(zt_centroid) + 9 * sizeof(uint32_t) + 1);
    return (bytes / ZT_CACHE_LINE + 1) * ZT_CACHE_LINE;
}

/* Returns the largest size. */
static float find_centroids(const splitter *job, const zt_mesh_desc *mesh, size_t count) {
    float largest = 0;
    for (size_t first = 0; first < count; first += ZT_CENTROID_BATCH) {
        const size_t end = first + ZT_CENTROID_BATCH < count ? first + ZT_CENTROID_BATCH : count;
        for (size_t i = end; i < end + ZT_CENTROID_BATCH && i < count; i++)
            zt_prefetch_indices(mesh, job->old_ids[i]);
        zt_find_centroids(mesh, job->old_ids + first, end - first, job->centroids + first);
        for (size_t i = first; i < end; i++)
            largest = largest > job->centroids[i].size ? largest : job->centroids[i].size;
    }
    return largest;
}

/* A radix sort on the leading bits of the distance from a typical triangle. As floats, those keep
 * their detail however far off the bucket or an outlier in it lies. */
static void sort_along(const splitter *job, int axis, uint32_t count) {
    uint32_t low[DIGITS] = {0}, high[DIGITS] = {0};
    uint32_t *restrict keys = job->keys, *restrict spare = job->spare;
    const float typical = job->centroids[count / 2].centre[axis];
    for (uint32_t i = 0; i < count; i++) {
        keys[i] =
            zt_ordered_bits(job->centroids[i].centre[axis] - typical) >> (32 - 2 * DIGIT_BITS);
        low[keys[i] % DIGITS]++;
        high[keys[i] / DIGITS]++;
    }
    for (uint32_t digit = 0, low_start = 0, high_start = 0; digit < DIGITS; digit++) {
        low_start += low[digit];
        high_start += high[digit];
        low[digit] = low_start - low[digit];
        high[digit] = high_start - high[digit];
    }
    for (uint32_t i = 0; i < count; i++)
        spare[low[keys[i] % DIGITS]++] = i;
    for (uint32_t i = 0; i < count; i++)
        job->sorted[axis][high[keys[spare[i]] / DIGITS]++] = spare[i];
}

/* Stable, and without a branch to mispredict. */
static void partition(const splitter *job, uint32_t *list, size_t count) {
    const uint8_t *is_upper = job->is_upper;
    uint32_t *spare = job->spare;
    size_t upper = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t triangle = list[i];
        list[i - upper] = spare[upper] = triangle;
        upper += is_upper[triangle];
    }
    memcpy(list + count - upper, spare, upper * sizeof *list);
}

/* Marks as upper the triangles that are longer than `reach`, and returns how many are not. */
static size_t set_large_apart(const splitter *job, size_t first, size_t count, float reach,
                              float *largest) {
    const uint32_t *list = job->lists[0];
    const zt_centroid *centroids = job->centroids;
    uint8_t *is_upper = job->is_upper;
    size_t small = count;
    float longest = 0;
    for (size_t i = first; i < first + count; i++) {
        const float size = centroids[list[i]].size;
        is_upper[list[i]] = size > reach;
        small -= size > reach;
        longest = longest > size ? longest : size;
    }
    *largest = longest;
    return small;
}

/* About half, in whole nodes or clusters so that only the last of a part is not full. */
static size_t lower_half(size_t count, size_t cluster) {
    const size_t clusters = (count + cluster - 1) / cluster;
    const size_t whole = clusters > NODE_CLUSTERS ? NODE_CLUSTERS : 1;
    return (clusters + whole - 1) / whole / 2 * whole * cluster;
}

static void take_order(const splitter *job, int axis, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++)
        job->ids[i] = job->old_ids[job->lists[axis][i]];
}

/* No triangle of the part is longer than `largest`. */
static void split(const splitter *job, size_t first, size_t count, int depth, float largest) {
    float sides[3];
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = job->centroids[job->lists[axis][first + count - 1]].centre[axis] -
                      job->centroids[job->lists[axis][first]].centre[axis];
    const int longest = zt_longest_axis(sides);
    if (count <= 2 * job->cluster_triangles) {
        take_order(job, longest, first, count);
        if (count > job->cluster_triangles)
            job->cuts[first + job->cluster_triangles] = (uint8_t)depth;
        return;
    }
    /* A triangle longer than the whole part would bloat every box below here that held it. */
    size_t lower = 0;
    if (largest > sides[longest] && count >= LEAST_TO_SET_APART && depth <= DEEPEST_SETTING_APART)
        lower = set_large_apart(job, first, count, sides[longest], &largest);
    const bool by_size = lower >= job->cluster_triangles && lower < count;
    if (!by_size) {
        lower = lower_half(count, job->cluster_triangles);
        const uint32_t *restrict list = job->lists[longest] + first;
        uint8_t *restrict is_upper = job->is_upper;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            is_upper[list[i]] = i >= lower;
    }
    for (int axis = 0; axis < 3; axis++)
        if (by_size || axis != longest)
            partition(job, job->lists[axis] + first, count);
    job->cuts[first + lower] = (uint8_t)depth;
    split(job, first, lower, depth + 1, by_size ? sides[longest] : largest);
    split(job, first + lower, count - lower, depth + 1, largest);
}

static splitter splitter_in(void *scratch, const zt_build *build, const zt_bucket *bucket) {
    const size_t count = bucket->count;
    uint32_t *words = (uint32_t *)((zt_centroid *)scratch + count);
    return (splitter){.centroids = scratch,
                      .sorted = {words, words + count, words + 2 * count},
                      .lists = {words + 3 * count, words + 4 * count, words + 5 * count},
                      .spare = words + 6 * count,
                      .keys = words + 7 * count,
                      .old_ids = words + 8 * count,
                      .is_upper = (uint8_t *)(words + 9 * count),
                      .ids = build->ids + bucket->first,
                      .cuts = build->cuts + bucket->first};
}

static void cut_into_clusters(splitter *job, const zt_build *build, const zt_bucket *bucket,
                              size_t cluster_triangles, float largest) {
    job->cluster_triangles = cluster_triangles;
    memset(job->cuts + 1, 0, bucket->count - 1);
    for (int axis = 0; axis < 3; axis++)
        memcpy(job->lists[axis], job->sorted[axis], bucket->count * sizeof(uint32_t));
    split(job, 0, bucket->count, build->bucket_depth + 1, largest);
}

void zt_split_bucket(const zt_build *build, const zt_bucket *bucket, void *scratch) {
    const size_t count = bucket->count;
    if (!count)
        return;
    splitter job = splitter_in(scratch, build, bucket);
    job.cuts[0] = bucket->cut;
    memcpy(job.old_ids, job.ids, count * sizeof *job.ids);
    const float largest = find_centroids(&job, &build->mesh, count);
    for (int axis = 0; axis < 3; axis++)
        sort_along(&job, axis, (uint32_t)count);
    cut_into_clusters(&job, build, bucket, ZT_CLUSTER_TRIANGLES, largest);
    /* Triangles that share few vertices are cut again, into smaller clusters. */
    const size_t fewer = zt_better_cluster_size(build, bucket);
    if (fewer)
        cut_into_clusters(&job, build, bucket, fewer, largest);
}
