/* The camera models that COLMAP knows, and which of them ztile can draw. */
#include "io/cameras/cameras.h"

/* By COLMAP's number for them. A model with no focal lengths here is refused. */
static const zt_camera_model models[] = {{"SIMPLE_PINHOLE", 1, 0, false},
                                         {"PINHOLE", 2, 0, false},
                                         {"SIMPLE_RADIAL", 1, 1, false},
                                         {"RADIAL", 1, 2, false},
                                         {"OPENCV", 2, 4, false},
                                         {"OPENCV_FISHEYE", 2, 4, true},
                                         {"FULL_OPENCV", 2, 8, false},
                                         {.name = "FOV"},
                                         {"SIMPLE_RADIAL_FISHEYE", 1, 1, true},
                                         {"RADIAL_FISHEYE", 1, 2, true},
                                         {.name = "THIN_PRISM_FISHEYE"},
                                         {.name = "RAD_TAN_THIN_PRISM_FISHEYE"},
                                         {.name = "SIMPLE_DIVISION"},
                                         {.name = "DIVISION"},
                                         {"SIMPLE_FISHEYE", 1, 0, true},
                                         {"FISHEYE", 2, 0, true},
                                         {.name = "EUCM"},
                                         {.name = "EQUIRECTANGULAR"}};

enum { MODEL_COUNT = sizeof models / sizeof *models };

const char *zt_camera_model_name(size_t number) {
    return number < MODEL_COUNT ? models[number].name : NULL;
}

zt_status zt_find_camera_model(const zt_camera_file *file, const char *name,
                               zt_camera_model *model) {
    for (size_t i = 0; i < MODEL_COUNT; i++)
        if (models[i].focal_lengths && !strcmp(name, models[i].name)) {
            *model = models[i];
            return ZT_OK;
        }
    return zt_camera_file_fail(file, ZT_ERROR_UNSUPPORTED,
                               "the camera model %.60s is not supported, only pinhole, radial and "
                               "OpenCV ones; COLMAP's image_undistorter gives PINHOLE",
                               name);
}
