/* Prints the man pages and the shells' completions, from the tables that drive the program. */
#ifndef DESCRIBE_H
#define DESCRIBE_H

void print_bash(void);
void print_zsh(void);
void print_fish(void);
void print_program_page(void);
void print_ini_page(void);

#endif
