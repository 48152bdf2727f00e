/* One shape as many kinds of file. */
#include "samples.h"

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define INDICES "property list uchar int vertex_indices\n"
#define POINTS "0 0 0.5\n2 0 0.5\n2 1 0.5\n0 1 0.5\n"
#define OBJ_POINTS "v 0 0 0.5\nv 2 0 0.5\nv 2 1 0.5\nv 0 1 0.5\n"

/* The corners as floats, little-endian and big-endian. */
#define LITTLE_A "\0\0\0\0\0\0\0\0\0\0\0\x3F"
#define LITTLE_B "\0\0\0\x40\0\0\0\0\0\0\0\x3F"
#define LITTLE_C "\0\0\0\x40\0\0\x80\x3F\0\0\0\x3F"
#define LITTLE_D "\0\0\0\0\0\0\x80\x3F\0\0\0\x3F"
#define LITTLE LITTLE_A LITTLE_B LITTLE_C LITTLE_D
#define BIG                                                                                        \
    "\0\0\0\0\0\0\0\0\x3F\0\0\0\x40\0\0\0\0\0\0\0\x3F\0\0\0"                                       \
    "\x40\0\0\0\x3F\x80\0\0\x3F\0\0\0\0\0\0\0\x3F\x80\0\0\x3F\0\0\0"
#define HALF_DOUBLE "\0\0\0\0\0\0\xE0\x3F"
#define TEN_SPACES "          "

const sample samples[] = {
    SAMPLE("plain.ply", "ply\nformat ascii 1.0\nelement vertex 4\n" XYZ "element face 2\n" INDICES
                        "end_header\n" POINTS "3 0 1 2\n3 0 2 3\n"),
    SAMPLE("reordered.PLY",
           "\xEF\xBB\xBFply\r\nformat ascii 1.0\r\ncomment element face 9\r\nobj_info x\r\n"
           "element face 1\r\nproperty uchar red\r\nproperty list uint8 int32 vertex_index\r\n"
           "property list uchar float texcoord\r\nelement edge 1\r\nproperty int a\r\n"
           "element vertex 4\r\nproperty double z\r\nproperty float nx\r\nproperty int y\r\n"
           "property float32 x\r\nend_header\r\n9 4 0 1 2 3 8 0 0 1 0 1 1 0 1\r\n\r\n7\r\n"
           ".5 1 0 0\r\n5e-1 1 0 +2\r\n0.5 1 1 2.\r\n0.5\t1\t1\t-0"),
    SAMPLE("wrapped.ply", "ply\nformat ascii 1.0\nelement vertex 4\n" XYZ "element face 1\n" INDICES
                          "end_header\n0 0 0.5 2 0 0.5 2 1\n0.5 0 1 0.5 4\n0\n1\n2.0\n3\n"),
    SAMPLE("strips.ply", "ply\nformat ascii 1.0\nelement vertex 4\n" XYZ
                         "element tristrips 1\nproperty list int int vertex_indices\n"
                         "end_header\n" POINTS "7 0 1 3 2 -1 0 -1\n"),
    SAMPLE("little.ply",
           "ply\nformat binary_little_endian 1.0\nelement vertex 4\n" XYZ "element face 2\n" INDICES
           "end_header\n" LITTLE "\3\0\0\0\0\1\0\0\0\2\0\0\0\3\0\0\0\0\2\0\0\0\3\0\0\0"),
    SAMPLE("big.ply",
           "ply\nformat binary_big_endian 1.0\nelement vertex 4\n" XYZ
           "element face 1\nproperty list ushort short vertex_indices\nend_header\r\n" BIG
           "\0\4\0\0\0\1\0\2\0\3"),
    SAMPLE("mixed_types.ply",
           "ply\nformat binary_little_endian 1.0\nelement note 1\nproperty list uchar char text\n"
           "element vertex 4\nproperty char x\nproperty ushort y\nproperty double z\n"
           "element face 1\n" INDICES "end_header\n\nabcdefghij"
           "\0\0\0" HALF_DOUBLE "\2\0\0" HALF_DOUBLE "\2\1\0" HALF_DOUBLE "\0\1\0" HALF_DOUBLE
           "\4\0\0\0\0\1\0\0\0\2\0\0\0\3\0\0\0"),
    SAMPLE("plain.obj", OBJ_POINTS "f 1 2 3\nf 1 3 4\n"),
    SAMPLE("relative.Obj",
           "\xEF\xBB\xBFv 0 0 .5 1\r# C:\\folder\\\rv\t2 0 \\\r 5E-01\rv 2 1 0.5 1 0 0\r"
           "v 0 1 0.5 # end\rvt 0 0\rvn 0 0 1\rl 1 2\rp 1\rg a b\rusemtl none\r"
           "f -4/1/1 -3//-1 \\\r-2/1 -1//\rv 1.#QNAN nan -inf\r#MRGB ff102030"),
    SAMPLE("forward.obj", "f 1/1/1 2/2/2 3/3/3 4/4/4\r\n" OBJ_POINTS),
    SAMPLE("utf16.obj", "\xFF\xFEv\0 \0"
                        "0\0 \0"
                        "0\0 \0.\0"
                        "5\0\n\0v\0 \0"
                        "2\0 \0"
                        "0\0 \0.\0"
                        "5\0\n\0"
                        "v\0 \0"
                        "2\0 \0"
                        "1\0 \0.\0"
                        "5\0\n\0v\0 \0"
                        "0\0 \0"
                        "1\0 \0.\0"
                        "5\0\n\0"
                        "f\0 \0"
                        "1\0 \0"
                        "2\0 \0"
                        "3\0 \0"
                        "4\0"),
    SAMPLE("plain.off", "OFF\n4 2 0\n" POINTS "3 0 1 2\n3 0 2 3\n"),
    SAMPLE("bare.off", "# no keyword\n\n4 1 4\n" POINTS "4 0 1 2 3 0.5 0.5 0.5# grey"),
    SAMPLE("full.OFF", " STCN4OFF4 1 0\n0 0 1 2 0 0 1 9 9 9 255 0 0\n4 0 1 2 0 0 1 9 9 9 255 1 0\n"
                       "4 2 1 2 0 0 1 9 9 9 1 1\n0 2 1 2 0 0 1 0 1\n4 0 1 2 3\n"),
    SAMPLE("binary.off", "OFF BINARY\n\0\0\0\4\0\0\0\1\0\0\0\0" BIG
                         "\0\0\0\4\0\0\0\0\0\0\0\1\0\0\0\2\0\0\0\3\0\0\0\0"),
    SAMPLE("plain.stl", "solid a vertex\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0.5\n"
                        "vertex 2 0 0.5\nvertex 2 1 0.5\nendloop\nendfacet\n"
                        "facet normal 0 0 1\nouter loop\nvertex -0 0 0.5\n"
                        "vertex 2 1 0.5\nvertex 0 1 0.5\nendloop\nendfacet\nendsolid"),
    SAMPLE("solids.STL",
           "SOLID a\r\nFACET NORMAL 0 0 0\r\nOUTER LOOP\r\nVERTEX 0 0 0.5\r\n"
           "VERTEX 2 0 0.5\r\nVERTEX 2 1 0.5\r\nENDLOOP\r\nENDFACET\r\nENDSOLID a\r\n"
           "solid\nendsolid\nsolid b facet normal nan nan nan outer loop vertex 0 0 0.5 "
           "vertex 2 1 0.5 vertex 0 1 0.5 endloop endfacet end solid b\n"),
    SAMPLE("binary.stl",
           "solid, not" TEN_SPACES TEN_SPACES TEN_SPACES TEN_SPACES TEN_SPACES TEN_SPACES TEN_SPACES
           "\2\0\0\0" LITTLE_A LITTLE_A LITTLE_B LITTLE_C "\0\0" LITTLE_A LITTLE_A LITTLE_C LITTLE_D
           "\x1F\x80"),
};

const size_t sample_count = sizeof samples / sizeof *samples;
