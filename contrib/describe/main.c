#include <stdio.h>

#include "base/parse.h"
#include "describe.h"

int main(int argc, char **argv)
{
    static const char names[] = "peertop.bash,_peertop,peertop.fish,peertop.1,peertop.ini.5";
    static void (*const printers[])(void) = {print_bash, print_zsh, print_fish, print_program_page,
                                             print_ini_page};
    int wanted = argc == 2 ? list_find(names, argv[1]) : -1;
    if (wanted < 0) {
        fprintf(stderr, "name one of %s\n", names);
        return 2;
    }
    printers[wanted]();
    return fflush(stdout) != 0;
}
