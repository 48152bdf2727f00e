/* The subcommands of ztile, which ztile.c lists. Each takes the arguments from its own name on, and
 * returns the exit status. Each has a folder, in which command.c holds its options, read_options,
 * the steps of its work, and last the function below. What several need is in shared/. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

int render_command(int argc, char **argv);
int view_command(int argc, char **argv);
int compare_command(int argc, char **argv);
int draw_command(int argc, char **argv);
int profile_command(int argc, char **argv);
int prepare_command(int argc, char **argv);
int info_command(int argc, char **argv);
int generate_command(int argc, char **argv);

#endif
