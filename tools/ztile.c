/* The ztile command: hands the arguments to a subcommand. */
#include "commands.h"
#include "shared/messages.h"
#include "shared/outputs.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"render", "draw models to colour, depth and id images", render_command},
    {"view", "move about models in a browser, and watch where the time goes", view_command},
    {"compare", "draw with all five hidden-surface methods, side by side", compare_command},
    {"draw", "make a vector drawing with hidden lines removed", draw_command},
    {"profile", "say where a frame's time goes", profile_command},
    {"prepare", "write a cache, from which a model opens at once", prepare_command},
    {"info", "describe a model, or this machine", info_command},
    {"generate", "make a seeded mesh of any size", generate_command},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_commands(FILE *stream) {
    (void)fputs("Usage: ztile COMMAND [arguments]\n\nA software rasterizer. Commands:\n", stream);
    for (int i = 0; i < COMMAND_COUNT; i++)
        (void)fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
    (void)fputs("\nStart with 'ztile render MODEL'. 'ztile COMMAND --help' lists a command's "
                "options,\nand 'ztile --version' prints the version.\n",
                stream);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_BAD_USAGE;
    }
    handle_signals();
    const char *word = argv[1];
    for (int i = 0; i < COMMAND_COUNT; i++) {
        if (!strcmp(word, commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
        if (!strcmp(word, "help") && argc > 2 && !strcmp(argv[2], commands[i].name))
            return commands[i].run(2, (char *[]){argv[2], (char[]){"--help"}, NULL});
    }
    if (!strcmp(word, "--version"))
        (void)puts("ztile " ZT_VERSION);
    else if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help"))
        print_commands(stdout);
    else
        return usage_error("unknown command '%s'; 'ztile --help' lists the commands", word);
    return flush_standard_output();
}
