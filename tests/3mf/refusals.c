/* 3MF files that are damaged, past a limit or beyond what is supported. */
#include "package.h"

static void assert_model_refused(const char *model, zt_status status, const char *words) {
    save_model(model);
    assert_refused("a.3mf", status, words);
}

static void what_is_not_supported_is_named(void **state) {
    (void)state;
    assert_model_refused(MODEL_WITH("xmlns:l='" SCHEMAS "beamlattice/2017/02'",
                                    "<object id='1'><mesh><l:beamlattice/></mesh></object>",
                                    ITEM("1")),
                         ZT_ERROR_UNSUPPORTED, "beam lattice");
    assert_model_refused(MODEL_WITH("xmlns:d='http://schemas.3mf.io/3dmanufacturing/displacement/"
                                    "2023/10' requiredextensions='m d'",
                                    SQUARE("1"), ITEM("1")),
                         ZT_ERROR_UNSUPPORTED, "displacement/2023/10");
}

static void wrong_models_are_refused_with_their_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {MODEL(OBJECT("id='1'", "\n<triangle v1='0' v2='1' v3='5'/>"), ""),
         "line 2: vertex index 5"},
        {MODEL(OBJECT("id='1'", "<triangle v1='0' v2='1'/>"), ""), "v3 is missing"},
        {MODEL(OBJECT("id='1'", "<triangle v1='-1' v2='1' v3='2'/>"), ""), "v1 is \"-1\""},
        {MODEL(SQUARE("1"), ITEM("2")), "object 2 is placed but never defined"},
        {MODEL(SQUARE("1") SQUARE("1"), ""), "two resources have the id 1"},
        {MODEL(SQUARE("1"), ""), "no build items"},
        {MODEL(SQUARE("1"), "<item objectid='1' transform='1 0 0'/>"), "twelve numbers"},
        {MODEL(SQUARE("1"), "<item objectid='1'" MOVED("nan") "/>"), "not finite"},
        {MODEL("", "<item objectid='1' parts:path='../b.model'/>"), "no part ../b.model"},
        {MODEL(ASSEMBLY("1", "<component objectid='1'/>"), ITEM("1")), "component of itself"},
        {"<!DOCTYPE model [<!ENTITY a 'b'>]><model/>", "DOCTYPE"},
        {"<model><resources>", "cut off"},
        {"<html/>", "<html> is not"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_model_refused(cases[i][0], ZT_ERROR_FORMAT, cases[i][1]);
}

static void a_damaged_archive_is_refused(void **state) {
    (void)state;
    archive_member members[] = {text_member(ROOT, MODEL(SQUARE("1"), ITEM("1"))), {0}};
    size_t size;
    char *bytes = make_archive(members, (archive_form){0}, &size);
    for (size_t cut = 1; cut < size; cut += 7)
        assert_int_equal(load_bytes("a.3mf", bytes, cut), ZT_ERROR_FORMAT);
    ((char *)memmem(bytes, size, "x='9'", 5))[3] = '8';
    assert_int_equal(load_bytes("a.3mf", bytes, size), ZT_ERROR_FORMAT);
    assert_contains(last.error.message, "checksum");
    free(bytes);
    members->name = "readme.txt";
    save_package(members, (archive_form){0});
    assert_refused("a.3mf", ZT_ERROR_FORMAT, "no 3MF model");
}

static void a_zip_bomb_meets_the_limit_whatever_size_it_states(void **state) {
    (void)state;
    archive_member members[] = {text_member(ROOT, MODEL(SQUARE("1"), ITEM("1"))), {0}};
    members->stated_size = (uint64_t)1 << 40;
    save_package(members, (archive_form){.deflated = true, .zip64 = true});
    assert_refused("a.3mf", ZT_ERROR_LIMIT, "the limit for all that is read");
    members->stated_size = 100;
    save_package(members, (archive_form){.deflated = true});
    assert_refused("a.3mf", ZT_ERROR_FORMAT, "is damaged");
}

/* Each object holds the one before it `copies` times. */
static void save_tower(int levels, int copies) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    (void)fputs("<model><resources>" SQUARE("1"), file);
    for (int id = 2; id <= levels; id++) {
        (void)fprintf(file, "<object id='%d'><components>", id);
        for (int i = 0; i < copies; i++)
            (void)fprintf(file, "<component objectid='%d'/>", id - 1);
        (void)fputs("</components></object>", file);
    }
    (void)fprintf(file, "</resources><build>" ITEM("%d") ITEM("%d") "</build></model>", levels / 2,
                  levels);
    assert_int_equal(fclose(file), 0);
    save_model(text);
    free(text);
}

static void components_that_multiply_or_nest_meet_their_limits(void **state) {
    (void)state;
    save_tower(200, 2);
    assert_refused("a.3mf", ZT_ERROR_LIMIT, "placed more than");
    save_tower(ZT_MAX_NODE_DEPTH, 1);
    load("a.3mf");
    save_tower(ZT_MAX_NODE_DEPTH + 1, 1);
    assert_refused("a.3mf", ZT_ERROR_LIMIT, "nested more than");
}

static void markup_without_end_meets_its_limits(void **state) {
    (void)state;
    enum { SIZE = 20 << 20 };
    char *text = calloc(SIZE + 1, 1), *end = stpcpy(text, "<model>");
    for (int i = 0; i < 300; i++)
        end = stpcpy(end, "<a>");
    assert_model_refused(text, ZT_ERROR_LIMIT, "nested more than");
    memset(text, '>', SIZE);
    memcpy(text, "<model a='", 10); /* NOLINT(bugprone-not-null-terminated-result): more follows */
    assert_model_refused(text, ZT_ERROR_LIMIT, "longer than");
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_supported_is_named),
        cmocka_unit_test(wrong_models_are_refused_with_their_cause),
        cmocka_unit_test(a_damaged_archive_is_refused),
        cmocka_unit_test(a_zip_bomb_meets_the_limit_whatever_size_it_states),
        cmocka_unit_test(components_that_multiply_or_nest_meet_their_limits),
        cmocka_unit_test(markup_without_end_meets_its_limits),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
