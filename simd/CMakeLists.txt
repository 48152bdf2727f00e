# The kernels.
