/* A writer of ZIP archives, after PKWARE's APPNOTE. */
#include "archive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void put(FILE *file, uint64_t value, size_t bytes) { (void)fwrite(&value, bytes, 1, file); }

/* What a member's header shares with its entry in the directory. */
static void put_fields(FILE *file, const archive_member *member, archive_form form,
                       size_t packed_size) {
    put(file, 45, 4); /* the version, and no flags */
    put(file, form.deflated ? 8 : 0, 6);
    put(file, crc32_z(0, member->bytes, member->size), 4);
    put(file, form.zip64 ? UINT32_MAX : packed_size, 4);
    put(file, form.zip64 ? UINT32_MAX : member->stated_size, 4);
    put(file, strlen(member->name), 2);
    put(file, form.zip64 ? 20 : 0, 2);
}

static void put_name(FILE *file, const archive_member *member, archive_form form,
                     size_t packed_size) {
    (void)fputs(member->name, file);
    if (!form.zip64)
        return;
    put(file, 16 << 16 | 1, 4);
    put(file, member->stated_size, 8);
    put(file, packed_size, 8);
}

static void put_member(FILE *file, FILE *directory, archive_member member, archive_form form) {
    member.stated_size = member.stated_size ? member.stated_size : member.size;
    uLongf size = form.deflated ? compressBound(member.size) : member.size;
    Bytef *packed = form.deflated ? malloc(size) : NULL;
    if (packed && compress2(packed, &size, member.bytes, member.size, 1) != Z_OK)
        abort();
    /* zlib puts two bytes before the deflated data, and four after it. */
    size -= packed ? 6 : 0;
    put(directory, 0x02014B50, 6);
    put_fields(directory, &member, form, size);
    put(directory, 0, 6);
    put(directory, (uint64_t)ftell(file) << 32, 8);
    put_name(directory, &member, form, size);
    put(file, 0x04034B50, 4);
    put_fields(file, &member, form, size);
    put_name(file, &member, form, size);
    (void)fwrite(packed ? packed + 2 : member.bytes, 1, size, file);
    free(packed);
}

char *make_archive(const archive_member *members, archive_form form, size_t *size) {
    char *bytes, *entries;
    size_t entry_bytes, count = 0;
    FILE *file = open_memstream(&bytes, size), *directory = open_memstream(&entries, &entry_bytes);
    for (; members[count].name; count++)
        put_member(file, directory, members[count], form);
    (void)fclose(directory);
    const uint64_t start = (uint64_t)ftell(file);
    (void)fwrite(entries, 1, entry_bytes, file);
    free(entries);
    if (form.zip64) {
        put(file, 0x06064B50, 4);
        put(file, 44, 8);
        put(file, 45 << 16 | 45, 4);
        (void)fwrite(
            (uint64_t[]){0, count, count, entry_bytes, start, 0x07064B50, start + entry_bytes}, 8,
            7, file);
        put(file, 1, 4);
    }
    put(file, 0x06054B50, 8);
    put(file, form.zip64 ? UINT32_MAX : count << 16 | count, 4);
    put(file, form.zip64 ? UINT32_MAX : entry_bytes, 4);
    put(file, form.zip64 ? UINT32_MAX : start, 6);
    (void)fclose(file);
    return bytes;
}
