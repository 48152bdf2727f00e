/* ztile-mpi: `render` for a scene whose parts are spread over the ranks of an MPI job. */
#include "mpi/composite.h"
#include "shared/messages.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

static void combine_by_maximum(double *values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

static void combine_by_sum(uint64_t *values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
}

static bool has_argument(int argc, char **argv, const char *word) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (!strcmp(argv[i], word))
            return true;
    return false;
}

int main(int argc, char **argv) {
    /* Help and the version need no job. */
    if (has_argument(argc, argv, "--help") || has_argument(argc, argv, "-h"))
        return render_in_team(2, (char *[]){argv[0], "--help", NULL}, &(render_team){.size = 1});
    if (has_argument(argc, argv, "--version")) {
        (void)puts("ztile-mpi " ZT_VERSION);
        return flush_standard_output();
    }
    /* MPI's own errors end the job by default, so its calls need no checking. */
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    handle_signals();
    compositor ranks = {
        .team = {.maxima = combine_by_maximum, .sums = combine_by_sum, .draw = draw_and_composite}};
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.team.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.team.size);
    int status = EXIT_BAD_USAGE;
    if (argc > 1 && !strcmp(argv[1], "render"))
        status = render_in_team(argc - 1, argv + 1, &ranks.team);
    else if (ranks.team.rank == 0)
        say("usage: mpirun -n N ztile-mpi render PART... [options]");
    release_compositor(&ranks);
    MPI_Finalize();
    return status;
}
