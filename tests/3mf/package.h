/* What the 3MF tests share. They save each package as a.3mf. */
#ifndef ZT_TESTS_3MF_PACKAGE_H
#define ZT_TESTS_3MF_PACKAGE_H

#include "archive.h"
#include "tests/readers/fixture.h"

#define SCHEMAS "http://schemas.microsoft.com/3dmanufacturing/"
#define ROOT "3D/3dmodel.model"

#define MODEL_WITH(attributes, resources, items)                                                   \
    "<model xmlns='" SCHEMAS "core/2015/02' xmlns:m='" SCHEMAS "material/2015/02' "                \
    "xmlns:parts='" SCHEMAS "production/2015/06' " attributes "><resources>" resources             \
    "</resources><build>" items "</build></model>"
#define MODEL(resources, items) MODEL_WITH("", resources, items)

/* The corners of the unit square, and then a point far to the right. */
#define VERTICES                                                                                   \
    "<vertices><vertex x='0' y='0' z='0'/><vertex x='1' y='0' z='0'/><vertex x='1' y='1' z='0'/>"  \
    "<vertex x='0' y='1' z='0'/><vertex x='9' y='0' z='0'/></vertices>"
#define LOWER(properties) "<triangle v1='0' v2='1' v3='2' " properties "/>"
#define UPPER(properties) "<triangle v1='0' v2='2' v3='3' " properties "/>"
#define FAR_TRIANGLE "<triangle v1='4' v2='2' v3='1'/>"
#define MESH(triangles) "<mesh>" VERTICES "<triangles>" triangles "</triangles></mesh>"
#define OBJECT(attributes, triangles) "<object " attributes ">" MESH(triangles) "</object>"
#define SQUARE(id) OBJECT("id='" id "'", LOWER("") UPPER(""))
#define ASSEMBLY(id, components)                                                                   \
    "<object id='" id "'><components>" components "</components></object>"
#define ITEM(id) "<item objectid='" id "'/>"
#define MOVED(x) " transform='1 0 0 0 1 0 0 0 1 " x " 0 0'"

archive_member text_member(const char *name, const char *text);

void save_package(const archive_member *members, archive_form form);

/* A package of a root part, and of one more member if that has a name. */
void save_model_with(const char *model, archive_member other);
void save_model(const char *model);
void load_model(const char *model);

/* Of the latest load. */
void assert_bounds(double min_x, double min_y, double max_x, double max_y);
const zt_mesh_desc *mesh_of_instance(size_t number);

#endif
